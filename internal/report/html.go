package report

import (
	"embed"
	"html/template"
	"io"

	"github.com/hbrun/hbrun/internal/result"
)

//go:embed html
var htmlFiles embed.FS

// writePage renders html/layout.html with the templates "title" and "body" from html/<file>, which may
// call functions.
func writePage[Data any](w io.Writer, file string, functions template.FuncMap, data Data) error {
	shared := template.FuncMap{"escapeUnprintable": escapeUnprintable}
	page, err := template.New("layout.html").Funcs(shared).Funcs(functions).
		ParseFS(htmlFiles, "html/layout.html", "html/style.css", "html/"+file)
	if err != nil {
		return err
	}
	return page.Execute(w, data)
}

// WriteHTML writes run as a self-contained page without scripts.
func WriteHTML(w io.Writer, run *result.Run) error {
	return writePage(w, "run.html", template.FuncMap{
		"formatRunTitle": formatRunTitle, "formatRunTotals": formatRunTotals, "formatStatusCounts": formatStatusCounts,
		"formatStatus": formatStatus, "formatPosition": formatPosition, "formatScenarioName": formatScenarioName,
		"formatScenarioTotals": formatScenarioTotals, "shouldExpand": shouldExpand, "formatSideEffects": formatSideEffects,
		"formatRepeatCommand": formatRepeatCommand, "formatStepTotals": formatStepTotals, "labelProblems": labelProblems,
		"labelStepProblems": labelStepProblems, "formatOmittedProblems": formatOmittedProblems, "formatDiffTitle": formatDiffTitle,
		"formatKindLabel": formatKindLabel, "formatRowKey": formatRowKey, "formatDifferenceIndexes": formatDifferenceIndexes,
		"formatDifferenceDetails": formatDifferenceDetails, "formatOmittedDifferences": formatOmittedDifferences, "formatOmitted": formatOmitted,
		"formatWorkloadTotals": formatWorkloadTotals, "buildLatencyTable": buildLatencyTable, "newPlot": newPlot,
		"formatStageTitle": formatStageTitle, "formatHistory": formatHistory, "buildEventTable": buildEventTable, "newTimelines": newTimelines,
	}, run)
}

// shouldExpand reports whether a scenario's details element is initially open.
func shouldExpand(run *result.Run, scenario *result.Scenario) bool {
	for _, step := range scenario.Steps {
		if len(step.Workloads) > 0 || len(step.Warnings) > 0 || len(step.SkippedChecks) > 0 {
			return true
		}
	}
	return scenario.Status > result.Passed || len(scenario.Problems) > 0 || len(scenario.Updates) > 0 || len(run.Scenarios) == 1
}
