package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/hbrun/hbrun/internal/commands/shellimport"
	"github.com/hbrun/hbrun/internal/report"
	"github.com/hbrun/hbrun/internal/support/progress"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/connect"
)

func newImportCommand(app *app) *cobra.Command {
	var targetName string
	command := &cobra.Command{
		Use:   "import FILE | --target TARGET TABLE...",
		Short: "Convert an hbase shell script, describe output or live tables to scenario tables",
		Example: "  hbrun import schema.rb > tables.yaml\n" +
			"  echo \"describe 'events'\" | hbase shell -n | hbrun import -\n" +
			"  hbrun import --target zk://localhost:2181 shop:orders events",
		RunE: func(command *cobra.Command, args []string) (err error) {
			var tables *shellimport.Tables
			isLive := command.Flags().Changed("target")
			switch {
			case isLive && len(args) > 0:
				tables, err = importLiveTables(command.Context(), app, targetName, args)
			case !isLive && len(args) == 1:
				tables, err = importFile(app, args[0])
			default:
				err = errors.New("import takes one file, - for standard input, or --target with table names")
			}
			if inputError, ok := errors.AsType[*shellimport.InputError](err); ok {
				report.NewTextWriter(app.stderr, report.TextOptions{Color: report.ShouldUseColor(app.stderr)}).WriteProblem(inputError.Problem)
				return convertStatusToError(inputError.Status)
			}
			if err != nil {
				return err
			}
			return markAborted(tables.WriteYAML(app.stdout))
		},
	}
	// --target does not default to HBRUN_TARGET, which would make a file name be read as a table name.
	command.Flags().StringVar(&targetName, "target", "", "read the named tables from this cluster")
	return command
}

func importFile(app *app, path string) (*shellimport.Tables, error) {
	input := shellimport.Input{Name: "standard input", Text: app.stdin, Open: func(name string) (io.ReadCloser, error) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(path), name)
		}
		return os.Open(name)
	}}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		input.Name, input.Text = path, file
	}
	return shellimport.ParseInput(input)
}

func importLiveTables(ctx context.Context, app *app, targetName string, names []string) (*shellimport.Tables, error) {
	for _, name := range names {
		if err := shellimport.ValidateTableName(name); err != nil {
			return nil, err
		}
	}
	var tables *shellimport.Tables
	err := useCluster(ctx, app, targetName, func(cluster target.Target) (err error) {
		tables, err = shellimport.ReadLiveTables(ctx, cluster, names)
		return err
	})
	return tables, err
}

// useCluster calls use with a target that has existing tables. An error after the validation of targetName
// has the exit status 3.
func useCluster(ctx context.Context, app *app, targetName string, use func(target.Target) error) error {
	if targetName == "" || targetName == connect.Embedded {
		return errors.New("the embedded engine has no tables to read; set --target to a running HBase")
	}
	if err := connect.ValidateTarget(targetName); err != nil {
		return err
	}
	bars := progress.NewBars(app.stderr)
	defer bars.Close()
	cluster, err := connect.OpenTarget(ctx, targetName, connect.Options{Progress: bars})
	if err != nil {
		return markAborted(err)
	}
	return markAborted(errors.Join(use(cluster), cluster.Close()))
}
