package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hbrun/hbrun/internal/report"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/regression"
)

// comparisonFlags are the flags that compare and run --baseline share.
type comparisonFlags struct {
	options  regression.Options
	markdown reportFile
}

var comparisonFlagNames = []string{"tolerance", "count-tolerance", "markdown"}

func (f *comparisonFlags) addFlags(command *cobra.Command) {
	f.options.Tolerance, f.markdown.flag = regression.DefaultTolerance, "markdown"
	flags := command.Flags()
	flags.Var((*percentValue)(&f.options.Tolerance), "tolerance", "accept latency and throughput that are this much worse than the baseline")
	flags.Var((*percentValue)(&f.options.CountTolerance), "count-tolerance", "accept this many more calls and rows examined than in the baseline")
	flags.StringVar(&f.markdown.path, "markdown", "", "write the table of changes as Markdown to `FILE`, or to standard output for -")
}

// A percentValue is a fraction whose flag has the form 10%. The sign is required, because 0.1 would be ambiguous.
type percentValue float64

func (p *percentValue) Type() string   { return "PERCENT" }
func (p *percentValue) String() string { return fmt.Sprintf("%g%%", 100*float64(*p)) }

func (p *percentValue) Set(text string) error {
	digits, hasSign := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(digits, 64)
	if err != nil || !hasSign && percent != 0 || percent < 0 || math.IsNaN(percent) || math.IsInf(percent, 0) {
		return errors.New("expected a percentage of at least 0, such as 10%")
	}
	*p = percentValue(percent / 100)
	return nil
}

func newCompareCommand(app *app) *cobra.Command {
	f := &comparisonFlags{}
	command := &cobra.Command{
		Use:   "compare OLD.json NEW.json",
		Short: "Compare the counts, latency and throughput of two JSON reports",
		Long: "Compare the counts, latency and throughput of two reports of hbrun run --json.\n\n" +
			"Exit status: 0 no regression; 1 a regression; 2 the reports cannot be compared.\n" +
			"If the new run did not pass, the status is at least its own.",
		Example: "  hbrun compare main.json branch.json --markdown changes.md",
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) != 2 {
				return fmt.Errorf("compare takes 2 reports, not %d, as in: hbrun compare OLD.json NEW.json", len(paths))
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              func(_ *cobra.Command, paths []string) error { return f.compareFiles(app, paths[0], paths[1]) },
	}
	f.addFlags(command)
	return command
}

func (f *comparisonFlags) compareFiles(app *app, oldPath, newPath string) error {
	baseline, oldErr := readReport(oldPath)
	current, newErr := readReport(newPath)
	if err := cmp.Or(oldErr, newErr, f.markdown.validatePath(), f.markdown.protectInput(oldPath), f.markdown.protectInput(newPath)); err != nil {
		return err
	}
	out := app.stdout
	if f.markdown.path == "-" {
		out = app.stderr
	}
	return f.compareRuns(app, report.NewTextWriter(out, report.TextOptions{Color: report.ShouldUseColor(out)}), baseline, current)
}

// compareRuns writes the comparison. It returns nil only if the comparison passes.
func (f *comparisonFlags) compareRuns(app *app, text *report.TextWriter, baseline, current *result.Run) error {
	comparison, err := regression.CompareRuns(baseline, current, f.options)
	if err != nil {
		return &exitError{status: max(result.Invalid, current.Status()), cause: err}
	}
	text.WriteComparison(comparison)
	err = f.markdown.writeReport(app.stdout, func(w io.Writer) error { return report.WriteComparisonMarkdown(w, comparison) })
	return cmp.Or(markAborted(err), convertStatusToError(comparison.Status))
}

func readReport(path string) (*result.Run, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the report %s: %w", path, errors.Unwrap(err))
	}
	defer func() { _ = file.Close() }() // it was only read
	run, err := report.ReadMeasurements(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the report %s: %w", path, err)
	}
	return run, nil
}
