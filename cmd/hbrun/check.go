package main

import (
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/hbrun/hbrun/internal/report"
	"github.com/hbrun/hbrun/runner"
)

func newCheckCommand(app *app) *cobra.Command {
	var flags scenarioFlags
	var options runner.Options
	command := &cobra.Command{
		Use:   "check PATH...",
		Short: "Validate scenario files without running them",
		Long: "Validate scenario files, and the YAML files in directories, without running them.\n\n" +
			"Exit status: 0 no errors; 1 a warning with --strict; 2 an error in a file or the command line.",
		Args:              requirePaths,
		ValidArgsFunction: completeScenarios,
		RunE: func(command *cobra.Command, paths []string) (err error) {
			options.Vars, options.Seed, err = flags.parseFlags(command)
			if err != nil {
				return err
			}
			files, err := runner.Check(command.Context(), options, paths...)
			if err != nil {
				return err
			}
			return writeCheckResults(app, files)
		},
	}
	flags.addFlags(command)
	addValidationFlags(command, &options)
	return command
}

func writeCheckResults(app *app, files []runner.Checked) error {
	text := report.NewTextWriter(app.stdout, report.TextOptions{Color: report.ShouldUseColor(app.stdout)})
	errorCount, warningCount, status := 0, 0, runner.Passed
	for _, file := range files {
		for _, problem := range file.Problems {
			text.WriteProblem(problem)
			status = max(status, problem.Status)
			if problem.Status == runner.Passed {
				warningCount++
			} else {
				errorCount++
			}
		}
		if isGitHubActions() {
			report.WriteAnnotations(app.stdout, &runner.Scenario{Name: file.File, File: file.File, Problems: file.Problems})
		}
	}
	totals := "no errors"
	if errorCount > 0 {
		totals = english.Plural(errorCount, "error", "")
	}
	if warningCount > 0 {
		totals += ", " + english.Plural(warningCount, "warning", "")
	}
	if errorCount+warningCount > 0 {
		fmt.Fprintln(app.stdout)
	}
	fmt.Fprintf(app.stdout, "%s checked, %s\n", english.Plural(len(files), "file", ""), totals)
	return convertStatusToError(status)
}
