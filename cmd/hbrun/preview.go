package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hbrun/hbrun/internal/commands/dryrun"
	"github.com/hbrun/hbrun/internal/commands/preview"
	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/report"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/connect"
)

func newPreviewCommand(app *app) *cobra.Command {
	var flags dryRunFlags
	var options preview.Options
	command := &cobra.Command{
		Use:   "preview FILE",
		Short: "Show the first rows of each table after a dry run",
		Long: "Show the first rows of each table after the scenario's last step.\n\n" +
			"The steps run on the embedded engine, without expectations, exec steps or files. With --target, the\n" +
			"command shows a sample of each existing table. It never writes to the target.",
		Example:           "  hbrun preview calllog.yaml\n  hbrun preview mblog.yaml --table tmblog --rows 20\n  hbrun preview orders.yaml --target zk://host:2181",
		Args:              requireFiles(1, "one scenario file"),
		ValidArgsFunction: completeScenarios,
		RunE: func(command *cobra.Command, paths []string) error {
			if options.MaxRows < 1 || options.MaxCells < 1 {
				return fmt.Errorf("--rows is %d and --cells is %d; both must be at least 1", options.MaxRows, options.MaxCells)
			}
			files, runOptions, err := flags.readForDryRun(command, paths, options.Tables)
			if err != nil {
				return err
			}
			var tablePreviews *analysis.Preview
			err = flags.useSource(command, app, func(source dryrun.Source) {
				tablePreviews = preview.BuildPreview(command.Context(), files[0], runOptions, source, options)
			})
			if err != nil {
				return err
			}
			report.NewTextWriter(app.stdout, report.TextOptions{Color: report.ShouldUseColor(app.stdout)}).WritePreview(tablePreviews)
			return convertStatusToError(tablePreviews.GetStatus())
		},
	}
	const defaultSampleRows = 1000
	flags.addDryRunFlags(command, defaultSampleRows)
	command.Flags().IntVarP(&options.MaxRows, "rows", "n", 5, "show at most `N` rows of each table")
	command.Flags().IntVar(&options.MaxCells, "cells", 10, "show at most `N` cells of each row")
	command.Flags().StringSliceVar(&options.Tables, "table", nil, "show only the table with this `NAME`")
	return command
}

// dryRunFlags are the flags that preview and analyze share.
type dryRunFlags struct {
	scenarioFlags
	target     string
	sampleRows int
}

func (f *dryRunFlags) addDryRunFlags(command *cobra.Command, defaultSampleRows int) {
	f.addFlags(command)
	// --target does not default to HBRUN_TARGET, because these commands usually need no server.
	command.Flags().StringVar(&f.target, "target", "", "sample the existing tables from this cluster, without writing to it")
	command.Flags().IntVar(&f.sampleRows, "sample", defaultSampleRows, "with --target, read at most `N` rows of each table")
}

// useSource calls use with the cluster of --target, or with no cluster.
func (f *dryRunFlags) useSource(command *cobra.Command, app *app, use func(dryrun.Source)) error {
	hasCluster := f.target != "" && f.target != connect.Embedded
	switch {
	case !hasCluster && command.Flags().Changed("sample"):
		return errors.New("--sample requires --target with a running HBase")
	case !hasCluster:
		use(dryrun.Source{})
		return nil
	case f.sampleRows < 1 || f.sampleRows > dryrun.MaxSampleRows:
		return fmt.Errorf("--sample is %d, expected 1 to %d", f.sampleRows, dryrun.MaxSampleRows)
	}
	return useCluster(command.Context(), app, f.target, func(cluster target.Target) error {
		use(dryrun.Source{Cluster: cluster, SampleRows: f.sampleRows})
		return nil
	})
}

func requireFiles(maxCount int, description string) cobra.PositionalArgs {
	return func(command *cobra.Command, paths []string) error {
		if len(paths) == 0 || len(paths) > maxCount {
			return fmt.Errorf("%s takes %s, for example: %s calllog.yaml", command.Name(), description, command.CommandPath())
		}
		return nil
	}
}

// readForDryRun parses the scenario files at paths. Each --var and each of tables must be declared in at least
// one file.
func (f *scenarioFlags) readForDryRun(command *cobra.Command, paths, tables []string) (files []executor.File, options executor.Options, err error) {
	options.Vars, options.Seed, err = f.parseFlags(command)
	if err == nil {
		files, err = dryrun.ReadFiles(paths, options.Vars, tables)
	}
	return files, options, err
}
