package report

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"time"

	"github.com/hbrun/hbrun/internal/result"
)

// jsonVersion is incremented when a member is removed or changes its meaning, but not when one is
// added.
const jsonVersion = 1

// WriteJSON writes run as the versioned JSON report.
func WriteJSON(w io.Writer, run *result.Run) error {
	encoder := jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.EscapeForJS(true))
	return json.MarshalEncode(encoder, jsonRun{
		Version: jsonVersion, Status: run.Status().String(), Target: jsonText(run.Target),
		ServerAddress: jsonText(run.ServerAddress), ServerVersion: jsonText(run.ServerVersion), Partitions: max(run.Partitions, 1),
		Started: run.Started.UTC().Format(time.RFC3339), Duration: int64(run.Duration),
		Scenarios: mapSlice(run.Scenarios, newJSONScenario), Warnings: mapSlice(run.Warnings, newJSONWarning),
	})
}

// jsonText encodes invalid UTF-8 as \xNN, because the encoder would reject it.
type jsonText string

func (t jsonText) MarshalText() ([]byte, error) {
	return []byte(escapeRunes(string(t), func(rune) bool { return true })), nil
}

func newJSONText(text string) jsonText { return jsonText(text) }

type jsonRun struct {
	Version       int            `json:"version"`
	Status        string         `json:"status"`
	Target        jsonText       `json:"target"`
	ServerAddress jsonText       `json:"server_address"`
	ServerVersion jsonText       `json:"server_version"`
	Partitions    int            `json:"partitions"`
	Started       string         `json:"started"`
	Duration      int64          `json:"duration_ns"`
	Scenarios     []jsonScenario `json:"scenarios"`
	Warnings      []jsonProblem  `json:"warnings"`
}

type jsonScenario struct {
	Name     jsonText      `json:"name"`
	File     jsonText      `json:"file"`
	Seed     int64         `json:"seed"`
	Status   string        `json:"status"`
	Duration int64         `json:"duration_ns"`
	Command  jsonText      `json:"command"`
	Kept     []jsonText    `json:"kept_tables"`
	Updated  int           `json:"updated_expectations"`
	Updates  []jsonUpdate  `json:"updates"`
	Problems []jsonProblem `json:"problems"`
	Steps    []jsonStep    `json:"steps"`
}

func newJSONScenario(s *result.Scenario) jsonScenario {
	return jsonScenario{
		Name: jsonText(s.Name), File: jsonText(s.File), Seed: s.Seed, Status: s.Status.String(),
		Duration: int64(s.Duration), Command: jsonText(s.Command), Kept: mapSlice(s.Kept, newJSONText), Updated: s.Updated,
		Updates: mapSlice(s.Updates, newJSONUpdate), Problems: mapSlice(s.Problems, newJSONProblem), Steps: mapSlice(s.Steps, newJSONStep),
	}
}

type jsonUpdate struct {
	Position jsonPosition `json:"position"`
	Key      string       `json:"key"`
	Old      jsonText     `json:"old"`
	New      jsonText     `json:"new"`
}

func newJSONUpdate(u result.Update) jsonUpdate {
	return jsonUpdate{Position: newJSONPosition(u.Position), Key: u.Key, Old: jsonText(u.Old), New: jsonText(u.New)}
}

type jsonStep struct {
	Name          jsonText       `json:"name"`
	Action        string         `json:"action"`
	Position      jsonPosition   `json:"position"`
	Status        string         `json:"status"`
	Duration      int64          `json:"duration_ns"`
	Checks        int64          `json:"checks"`
	Rows          int64          `json:"rows"`
	RowsCompared  int64          `json:"rows_compared"`
	Calls         *int64         `json:"calls"`
	RowsExamined  *int64         `json:"rows_examined"`
	RowsLoaded    *int64         `json:"rows_loaded"`
	HasRetried    bool           `json:"retried"`
	SkippedChecks []jsonProblem  `json:"skipped_checks"`
	Problems      []jsonProblem  `json:"problems"`
	MoreProblems  int64          `json:"more_problems"`
	Warnings      []jsonProblem  `json:"warnings"`
	Workloads     []jsonWorkload `json:"workloads"`
	Events        []jsonEvent    `json:"events"`
}

func newJSONStep(s *result.Step) jsonStep {
	return jsonStep{
		Name: jsonText(s.Name), Action: s.Action, Position: newJSONPosition(s.Position), Status: s.Status.String(),
		Duration: int64(s.Duration), Checks: s.Checks, Rows: s.Rows, RowsCompared: s.RowsCompared,
		Calls: newJSONCount(s.Calls), RowsExamined: newJSONCount(s.RowsExamined), RowsLoaded: newJSONCount(s.RowsLoaded), HasRetried: s.HasRetried,
		SkippedChecks: mapSlice(s.SkippedChecks, newJSONSkippedCheck),
		Problems:      mapSlice(s.Problems, newJSONProblem), MoreProblems: s.MoreProblems,
		Warnings: mapSlice(s.Warnings, newJSONWarning), Workloads: mapSlice(s.Workloads, newJSONWorkload), Events: mapSlice(s.Events, newJSONEvent),
	}
}

func newJSONCount(count int64) *int64 {
	if count == result.UnknownCount {
		return nil
	}
	return &count
}

type jsonPosition struct {
	File   jsonText `json:"file"`
	Line   int      `json:"line"`
	Column int      `json:"column"`
}

func newJSONPosition(p result.Position) jsonPosition {
	return jsonPosition{File: jsonText(p.File), Line: p.Line, Column: p.Column}
}
