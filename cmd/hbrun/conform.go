package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/hbrun/hbrun/internal/commands/conform"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/atomicfile"
	"github.com/hbrun/hbrun/internal/support/progress"
	"github.com/hbrun/hbrun/internal/target/connect"
)

type conformFlags struct {
	conform.Options
	candidateName, referenceName, outputDirectory string
}

func newConformCommand(app *app) *cobra.Command {
	var f conformFlags
	command := &cobra.Command{
		Use:   "conform",
		Short: "Compare two targets on random scenarios",
		Long: "Run seeded random scenarios on two targets and compare every result.\n" +
			"Each difference is reduced to a minimal scenario file that expects the reference's results.",
		Example: "  hbrun conform\n  hbrun conform --reference zk://staging:2181 --reads 50000",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if f.MinReadCount < 1 || f.JobCount < 1 || f.MaxDifferences < 1 {
				return fmt.Errorf("--reads is %d, --jobs is %d and --max-differences is %d; each must be at least 1", f.MinReadCount, f.JobCount, f.MaxDifferences)
			}
			if err := errors.Join(connect.ValidateTarget(f.candidateName), connect.ValidateTarget(f.referenceName)); err != nil {
				return err
			}
			bars := progress.NewBars(app.stderr)
			report, err := f.compareTargets(command.Context(), bars)
			bars.Close()
			if err := errors.Join(err, f.writeReport(app.stdout, report)); err != nil {
				return markAborted(err)
			}
			if len(report.Differences) > 0 {
				return convertStatusToError(result.Failed)
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.candidateName, "target", connect.Embedded, "the target under test")
	flags.StringVar(&f.referenceName, "reference", connect.Local, "the target whose results are assumed to be correct")
	flags.StringVar(&f.Namespace, "namespace", "", "an existing namespace for the tables")
	flags.Int64Var(&f.Seed, "seed", 1, "the seed of the random scenarios")
	flags.Int64Var(&f.MinReadCount, "reads", 10_000, "the minimum number of gets and scans to compare")
	flags.IntVar(&f.JobCount, "jobs", 4, "the number of scenarios to run concurrently")
	flags.IntVar(&f.MaxDifferences, "max-differences", 3, "stop after this number of differences")
	flags.BoolVar(&f.IgnoreScanned, "ignore-scanned", false, "do not compare the number of scanned rows")
	flags.StringVar(&f.outputDirectory, "out", "differences", "the directory for the scenarios that reproduce differences")
	return command
}

func (f *conformFlags) compareTargets(ctx context.Context, bars progress.Reporter) (_ conform.Report, err error) {
	f.Candidate, err = connect.OpenTarget(ctx, f.candidateName, connect.Options{Progress: bars})
	if err != nil {
		return conform.Report{}, err
	}
	defer func() { err = errors.Join(err, f.Candidate.Close()) }()
	f.Reference, err = connect.OpenTarget(ctx, f.referenceName, connect.Options{Progress: bars})
	if err != nil {
		return conform.Report{}, err
	}
	defer func() { err = errors.Join(err, f.Reference.Close()) }()
	task := bars.Start("compare", f.MinReadCount, "reads")
	defer task.Done()
	f.ReportProgress = task.Add
	return conform.CompareTargets(ctx, f.Options)
}

func (f *conformFlags) writeReport(out io.Writer, report conform.Report) error {
	for _, d := range report.Differences {
		file := filepath.Join(f.outputDirectory, d.Name+".yaml")
		if err := atomicfile.WriteFile(file, d.Scenario); err != nil {
			return fmt.Errorf("cannot write %s: %w", file, err)
		}
		arguments := []string{"hbrun", "run", file, "--target", f.candidateName}
		if f.Namespace != "" {
			arguments = append(arguments, "--namespace", f.Namespace)
		}
		fmt.Fprintf(out, "the targets differ on\n  %s\n  %s: %s\n  %s: %s\nreproduce it with\n  %s\n\n",
			d.LastStep, f.referenceName, d.ReferenceResult, f.candidateName, d.CandidateResult, shellescape.QuoteCommand(arguments))
	}
	if report.ScenarioCount > 0 {
		fmt.Fprintf(out, "%s against %s, seed %d: %s reads and %s other steps compared in %s scenarios, %s skipped, %d different\n",
			f.candidateName, f.referenceName, f.Seed, humanize.Comma(report.ReadCount), humanize.Comma(report.OtherStepCount),
			humanize.Comma(int64(report.ScenarioCount)), humanize.Comma(report.SkippedStepCount), len(report.Differences))
	}
	return nil
}
