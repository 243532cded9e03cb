package report

import "github.com/hbrun/hbrun/internal/result"

type jsonProblem struct {
	Status   string       `json:"status"`
	Message  jsonText     `json:"message"`
	Position jsonPosition `json:"position"`
	Source   jsonText     `json:"source"`
	Hint     jsonText     `json:"hint"`
	Trail    []jsonFrame  `json:"trail"`
	Values   []jsonNamed  `json:"values"`
	Diff     *jsonDiff    `json:"diff"`
}

func newJSONProblem(p result.Problem) jsonProblem {
	if p.Status == result.Passed {
		return newJSONWarning(p)
	}
	return newJSONProblemWithStatus(p, p.Status.String())
}

func newJSONWarning(p result.Problem) jsonProblem { return newJSONProblemWithStatus(p, "warning") }

func newJSONSkippedCheck(p result.Problem) jsonProblem { return newJSONProblemWithStatus(p, "skipped") }

func newJSONProblemWithStatus(p result.Problem, status string) jsonProblem {
	return jsonProblem{
		Status: status, Message: jsonText(p.Message), Position: newJSONPosition(p.Position),
		Source: jsonText(p.Source), Hint: jsonText(p.Hint),
		Trail: mapSlice(p.Trail, newJSONFrame), Values: mapSlice(p.Values, newJSONNamed), Diff: newJSONDiff(p.Diff),
	}
}

type jsonFrame struct {
	Step     jsonText     `json:"step"`
	Position jsonPosition `json:"position"`
	Bindings []jsonNamed  `json:"bindings"`
}

func newJSONFrame(f result.Frame) jsonFrame {
	return jsonFrame{Step: jsonText(f.Step), Position: newJSONPosition(f.Position), Bindings: mapSlice(f.Bindings, newJSONNamed)}
}

type jsonNamed struct {
	Name  jsonText `json:"name"`
	Value jsonText `json:"value"`
}

func newJSONNamed(n result.Named) jsonNamed {
	return jsonNamed{Name: jsonText(n.Name), Value: jsonText(n.Value)}
}

type jsonDiff struct {
	Unit        string           `json:"unit"`
	Expected    int64            `json:"expected"`
	Actual      int64            `json:"actual"`
	Missing     int64            `json:"missing"`
	Extra       int64            `json:"extra"`
	Changed     int64            `json:"changed"`
	Misplaced   int64            `json:"misplaced"`
	Differences []jsonDifference `json:"differences"`
}

func newJSONDiff(d *result.Diff) *jsonDiff {
	if d == nil {
		return nil
	}
	return &jsonDiff{
		Unit: getDiffUnit(d), Expected: d.Expected, Actual: d.Actual,
		Missing: d.Counts[result.Missing], Extra: d.Counts[result.Extra],
		Changed: d.Counts[result.Changed], Misplaced: d.Counts[result.Misplaced],
		Differences: mapSlice(d.Differences, newJSONDifference),
	}
}

type jsonDifference struct {
	Kind       string      `json:"kind"`
	Key        jsonText    `json:"key"`
	Fields     []jsonNamed `json:"fields,omitempty"`
	ExpectedAt int64       `json:"expected_at"`
	ActualAt   int64       `json:"actual_at"`
	Cells      []jsonCell  `json:"cells"`
	MoreCells  int         `json:"more_cells"`
	Records    []jsonText  `json:"records"`
}

func newJSONDifference(d result.Difference) jsonDifference {
	return jsonDifference{
		Kind: d.Kind.String(), Key: jsonText(d.Key), Fields: mapSlice(d.Fields, newJSONNamed), ExpectedAt: d.ExpectedAt, ActualAt: d.ActualAt,
		Cells: mapSlice(d.Cells, newJSONCell), MoreCells: d.MoreCells, Records: mapSlice(d.Records, newJSONText),
	}
}

type jsonCell struct {
	Column   jsonText  `json:"column"`
	Expected *jsonText `json:"expected"`
	Actual   *jsonText `json:"actual"`
}

func newJSONCell(c result.CellDifference) jsonCell {
	return jsonCell{Column: jsonText(c.Column), Expected: (*jsonText)(c.Expected), Actual: (*jsonText)(c.Actual)}
}
