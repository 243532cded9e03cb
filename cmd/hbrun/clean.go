package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/connect"
)

func newCleanCommand(app *app) *cobra.Command {
	var targetName string
	var options target.CleanOptions
	command := &cobra.Command{
		Use:   "clean",
		Short: "Drop the tables that finished runs left on a cluster",
		Long: "Drop the tables and namespaces that finished runs left on a cluster.\n" +
			"Anything that hbrun did not create is skipped, and so are the tables of runs that are still active on any machine.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			targetName = cmp.Or(targetName, os.Getenv("HBRUN_TARGET"), connect.Local)
			if err := connect.ValidateTarget(targetName); err != nil {
				return err
			}
			return markAborted(cleanTarget(command.Context(), targetName, options, app.stdout))
		},
	}
	flags := command.Flags()
	flags.StringVar(&targetName, "target", "", "the cluster to clean (default $HBRUN_TARGET, or else local)")
	flags.BoolVar(&options.DryRun, "dry-run", false, "list what would be removed, without removing it")
	flags.BoolVar(&options.Kept, "kept", false, "also remove the tables of finished runs that used --keep")
	flags.StringSliceVar(&options.EndedRuns, "ended", nil, "also remove the tables of this `run`, whose state clean cannot determine without ZooKeeper")
	return command
}

func cleanTarget(ctx context.Context, targetName string, options target.CleanOptions, out io.Writer) (err error) {
	switch {
	case targetName == connect.Embedded:
		fmt.Fprintln(out, "nothing to remove: the embedded engine's tables exist only while its process runs")
		return nil
	case connect.IsLocal(targetName):
		variant, err := connect.ParseLocalTarget(targetName)
		if err != nil {
			return err
		}
		if server, err := localhbase.FindServer(localhbase.Options{Variant: variant}); err != nil {
			return err
		} else if server == nil {
			fmt.Fprintln(out, "nothing to remove: no local HBase is running (select another cluster with --target)")
			return nil
		}
	}
	backend, err := connect.OpenTarget(ctx, targetName, connect.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, backend.Close()) }()
	cleaner, ok := backend.(target.Cleaner)
	if !ok {
		return &hbase.UnsupportedError{Target: targetName, Feature: "clean", Hint: "use the cluster's zk:// URL"}
	}
	hasRemoved := false
	err = cleaner.CleanResources(ctx, options, func(resource target.Resource) {
		hasRemoved = hasRemoved || resource.Status == target.Removed
		fmt.Fprintln(out, formatCleanupResult(resource, options.DryRun))
	})
	if err == nil && !hasRemoved {
		fmt.Fprintln(out, "nothing to remove")
	}
	return err
}

func formatCleanupResult(resource target.Resource, dryRun bool) string {
	label := "table " + resource.Name
	if resource.IsNamespace {
		label = "namespace " + resource.Name
	}
	switch {
	case resource.Status == target.InUse:
		return "skipped " + label + ": its run is still active"
	case resource.Status == target.Kept:
		return "skipped " + label + ": its run used --keep (--kept removes it)"
	case resource.Status == target.UnknownState:
		return "skipped " + label + ": without ZooKeeper, only the machine of its run can determine whether the run is active (if it has ended, --ended " + resource.RunID + " removes it)"
	case resource.Status == target.NotEmpty:
		return "skipped " + label + ": it contains a table that was not removed"
	case dryRun:
		return "would remove " + label
	}
	return "removed " + label
}
