package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hbrun/hbrun/internal/report"
	"github.com/hbrun/hbrun/internal/result/regression"
	"github.com/hbrun/hbrun/internal/support/progress"
	"github.com/hbrun/hbrun/internal/target/connect"
	"github.com/hbrun/hbrun/runner"
)

type runFlags struct {
	scenarioFlags
	comparison                     comparisonFlags
	options                        runner.Options
	shard, partition, baselinePath string
	// baseline is nil without --baseline.
	baseline *runner.Result
	verbose  bool
	reports  []*runReport
}

// A runReport is a report format and its flag.
type runReport struct {
	reportFile
	description string
	write       func(io.Writer, *runner.Result) error
}

func newRunCommand(app *app) *cobra.Command {
	f := &runFlags{reports: []*runReport{
		{reportFile{flag: "junit"}, "JUnit XML", runner.WriteJUnit},
		{reportFile{flag: "json"}, "a JSON report", runner.WriteJSON},
		{reportFile{flag: "html"}, "an HTML report", runner.WriteHTML},
	}}
	command := &cobra.Command{
		Use:   "run PATH...",
		Short: "Run scenario files, and the YAML files in directories",
		Long: "Run scenario files, and the YAML files in directories.\n\n" +
			"Exit status: 0 all passed; 1 an expectation or an action failed, a regression, or a warning with --strict;\n" +
			"2 an error in a scenario or the command line; 3 the run was aborted. The highest status is returned.",
		Example:           "  hbrun run scenarios/\n  hbrun run calllog.yaml --target local --var subscribers=1000",
		Args:              requirePaths,
		ValidArgsFunction: completeScenarios,
		RunE: func(command *cobra.Command, paths []string) error {
			if err := f.parseRunFlags(command); err != nil {
				return err
			}
			return f.runScenarios(command.Context(), app, paths)
		},
	}
	f.addFlags(command)
	flags, o := command.Flags(), &f.options
	addValidationFlags(command, o)
	flags.StringVar(&o.Target, "target", "", "embedded, local, zk://HOST:PORT, hbase+rpc://HOST:PORT, thrift://HOST:PORT or an hbase-site.xml (default $HBRUN_TARGET, or else embedded)")
	flags.StringSliceVar(&o.Tags, "tags", nil, "run only scenarios with any of these tags; !TAG excludes scenarios with TAG")
	flags.IntVarP(&o.Jobs, "jobs", "j", 0, "maximum number of concurrent scenarios (default: the number of cores)")
	flags.StringVar(&f.shard, "shard", "", "run shard `I/N` of the suite's files, from 1/N to N/N")
	flags.StringVar(&f.partition, "partition", "", "be process `I/N` of N that run each scenario together, from 1/N to N/N")
	flags.StringVar(&o.RunID, "run-id", "", "the `ID` that the processes of --partition share")
	flags.DurationVar(&o.JoinTimeout, "join-timeout", 0, "abort if a process of --partition has not started after this duration (default 2m)")
	flags.StringVar(&f.baselinePath, "baseline", "", "fail if the run is slower or does more work than in the JSON report `FILE`")
	f.comparison.addFlags(command)
	flags.DurationVar(&o.Timeout, "timeout", 0, "abort a scenario after this duration, such as 5m")
	flags.BoolVar(&o.Keep, "keep", false, "do not drop the tables after the run")
	flags.StringVar(&o.Namespace, "namespace", "", "create tables in this existing namespace")
	flags.BoolVar(&o.AllowExec, "allow-exec", false, "allow scenarios to run programs")
	flags.BoolVar(&o.AllowWrites, "allow-writes", false, "allow scenarios to write to existing tables")
	flags.BoolVar(&o.Shadow, "shadow", false, "also run every step on the embedded engine, and fail if the results differ")
	flags.BoolVar(&o.Update, "update", false, "write actual results into expectations that are empty, or literal and failing")
	flags.BoolVar(&o.UpdateEmpty, "update-empty", false, "like --update, but also write results that are nil or have no rows")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "show every step")
	for _, file := range f.reports {
		flags.StringVar(&file.path, file.flag, "", "write "+file.description+" to `FILE`, or to standard output for -")
	}
	_ = command.RegisterFlagCompletionFunc("target", cobra.FixedCompletions([]string{"embedded", "local", "zk://", "hbase+rpc://", "thrift://"}, cobra.ShellCompDirectiveDefault))
	return command
}

func (f *runFlags) parseRunFlags(command *cobra.Command) (err error) {
	o := &f.options
	o.Target = cmp.Or(o.Target, os.Getenv("HBRUN_TARGET"))
	o.Vars, o.Seed, err = f.parseFlags(command)
	if err != nil {
		return err
	}
	if command.Flags().Changed("jobs") && o.Jobs < 1 {
		return fmt.Errorf("--jobs must be at least 1, not %d", o.Jobs)
	}
	var shardErr, partitionErr error
	o.Shard, o.Shards, shardErr = parseIndexAndCount(command, "shard", f.shard)
	o.Partition, o.Partitions, partitionErr = parseIndexAndCount(command, "partition", f.partition)
	if err := cmp.Or(shardErr, partitionErr); err != nil {
		return err
	}
	files := f.listReportFiles()
	for i, file := range files {
		for _, previous := range files[:i] {
			if file.path != "" && filepath.Clean(file.path) == filepath.Clean(previous.path) {
				return fmt.Errorf("--%s and --%s both write to %s", previous.flag, file.flag, file.path)
			}
		}
		if err := file.validatePath(); err != nil {
			return err
		}
	}
	return f.readBaseline(command)
}

// parseIndexAndCount returns zeros if the flag is not set.
func parseIndexAndCount(command *cobra.Command, flag, text string) (index, count int, _ error) {
	indexText, countText, _ := strings.Cut(text, "/")
	index, _ = strconv.Atoi(indexText)
	count, _ = strconv.Atoi(countText)
	if command.Flags().Changed(flag) && (index < 1 || index > count) {
		return 0, 0, fmt.Errorf("--%s takes I/N, from 1/N to N/N, not %q", flag, text)
	}
	return index, count, nil
}

func (f *runFlags) listReportFiles() (files []*reportFile) {
	for _, file := range f.reports {
		files = append(files, &file.reportFile)
	}
	return append(files, &f.comparison.markdown)
}

// readBaseline runs before the scenarios, so that an unusable baseline does not waste a run.
func (f *runFlags) readBaseline(command *cobra.Command) (err error) {
	if !command.Flags().Changed("baseline") {
		if index := slices.IndexFunc(comparisonFlagNames, command.Flags().Changed); index >= 0 {
			return fmt.Errorf("--%s applies to the comparison with a baseline, so it needs --baseline FILE", comparisonFlagNames[index])
		}
		return nil
	}
	for _, file := range f.listReportFiles() {
		if err := file.protectInput(f.baselinePath); err != nil && file.flag != "json" {
			return err
		}
	}
	f.baseline, err = readReport(f.baselinePath)
	if err != nil {
		return err
	}
	return regression.CheckEnvironment(f.baseline, &runner.Result{Target: cmp.Or(f.options.Target, connect.Embedded), Partitions: f.options.Partitions})
}

func (f *runFlags) runScenarios(ctx context.Context, app *app, paths []string) error {
	out := app.stdout
	if slices.ContainsFunc(f.listReportFiles(), func(file *reportFile) bool { return file.path == "-" }) {
		out = app.stderr
	}
	bars := progress.NewBars(app.stderr)
	text := report.NewTextWriter(bars.WrapWriter(out), report.TextOptions{Color: report.ShouldUseColor(out), Verbose: f.verbose})
	f.options.Progress = bars
	f.options.Finished = func(scenario *runner.Scenario) {
		if f.options.Partition > 1 && scenario.Status == runner.Passed {
			return // the leader prints the same text
		}
		text.WriteScenario(scenario)
		if isGitHubActions() {
			report.WriteAnnotations(bars.WrapWriter(out), scenario)
		}
	}
	run, err := runner.Run(ctx, f.options, paths...)
	if err == nil && !run.IsSecondary {
		if isGitHubActions() {
			report.WriteRunAnnotations(bars.WrapWriter(out), run)
		}
		text.WriteSummary(run)
	}
	bars.Close()
	if err != nil {
		return err
	}
	if run.IsSecondary {
		fmt.Fprintf(out, "partition %s of %s: %s; this process writes no report\n", f.partition, f.options.RunID, run.Status())
		return convertStatusToError(run.Status())
	}
	return f.finishRun(app, text, run)
}

// finishRun compares run with the baseline, and writes the report files.
func (f *runFlags) finishRun(app *app, text *report.TextWriter, run *runner.Result) (err error) {
	verdict := convertStatusToError(run.Status())
	if f.baseline != nil {
		verdict = f.comparison.compareRuns(app, text, f.baseline, run)
	}
	for _, file := range f.reports {
		// Otherwise a regression would become the baseline, and a second attempt would pass.
		if verdict != nil && file.isSameFile(f.baselinePath) {
			fmt.Fprintf(app.stderr, "hbrun: --%s %s is the baseline, and was not replaced because the run did not pass\n", file.flag, file.path)
			continue
		}
		err = errors.Join(err, file.writeReport(app.stdout, func(w io.Writer) error { return file.write(w, run) }))
	}
	return cmp.Or(markAborted(err), verdict)
}
