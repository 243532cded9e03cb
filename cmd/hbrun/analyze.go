package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hbrun/hbrun/internal/commands/analyze"
	"github.com/hbrun/hbrun/internal/commands/dryrun"
	"github.com/hbrun/hbrun/internal/report"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/analysis"
)

type analyzeFlags struct {
	dryRunFlags
	html      string
	ignore    []string
	allowExec bool
}

func newAnalyzeCommand(app *app) *cobra.Command {
	var f analyzeFlags
	command := &cobra.Command{
		Use:     "analyze FILE [OTHER]",
		Aliases: []string{"analyse"},
		Short:   "Analyze a scenario's row keys, or compare two designs",
		Long: "Analyze a scenario's row keys from the writes and reads of its steps, or compare two designs.\n\n" +
			"The command needs no server. It does not evaluate expectations. With --allow-exec it also runs\n" +
			"exec steps, and analyzes the requests of their programs. With --target it also analyzes a sample of\n" +
			"each existing table, and never writes to the target.\n" +
			"Exit status: 0 no findings; 1 at least one finding; 2 an error in a scenario or the command line, or\n" +
			"no data to analyze; 3 the target cannot be read.",
		Example:           "  hbrun analyze calllog.yaml\n  hbrun analyze by-time.yaml by-user.yaml --html keys.html",
		Args:              requireFiles(2, "one scenario file, or two to compare"),
		ValidArgsFunction: completeScenarios,
		RunE:              func(command *cobra.Command, paths []string) error { return f.analyzeScenarios(command, app, paths) },
	}
	const defaultSampleRows = 10_000
	f.addDryRunFlags(command, defaultSampleRows)
	command.Flags().StringVar(&f.html, "html", "", "write an HTML report to `FILE`, or to standard output for -")
	command.Flags().StringSliceVar(&f.ignore, "ignore", nil, "ignore the findings of `KIND`, or of KIND:TABLE. Kinds: "+strings.Join(analysis.ListKinds(), ", "))
	command.Flags().BoolVar(&f.allowExec, "allow-exec", false, "run exec steps, and analyze the requests of their programs")
	return command
}

func (f *analyzeFlags) analyzeScenarios(command *cobra.Command, app *app, paths []string) error {
	htmlFile := reportFile{flag: "html", path: f.html}
	if err := htmlFile.validatePath(); err != nil {
		return err
	}
	ignoreRules, tables, err := analyze.ParseIgnoreRules(f.ignore)
	if err != nil {
		return fmt.Errorf("--ignore: %w", err)
	}
	files, runOptions, err := f.readForDryRun(command, paths, tables)
	if err != nil {
		return err
	}
	runOptions.AllowExec = f.allowExec
	var reports []*analysis.Report
	status := result.Passed
	err = f.useSource(command, app, func(source dryrun.Source) {
		for _, file := range files {
			scenarioReport := analyze.BuildReport(command.Context(), file, runOptions, source, ignoreRules)
			reports, status = append(reports, scenarioReport), max(status, scenarioReport.GetStatus())
		}
	})
	if err != nil {
		return err
	}
	out := app.stdout
	if f.html == "-" {
		out = app.stderr
	}
	report.NewTextWriter(out, report.TextOptions{Color: report.ShouldUseColor(out)}).WriteAnalyses(reports)
	if isGitHubActions() {
		for _, scenarioReport := range reports {
			report.WriteAnalysisAnnotations(out, scenarioReport)
		}
	}
	err = htmlFile.writeReport(app.stdout, func(w io.Writer) error { return report.WriteAnalysesHTML(w, reports) })
	return cmp.Or(markAborted(err), convertStatusToError(status))
}
