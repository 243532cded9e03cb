package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/commands/shellddl"
	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/report"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
)

// tableFlags are the flags of the commands that use only the tables of a scenario.
type tableFlags struct {
	scenarioFlags
	tables []string
}

func (f *tableFlags) configureCommand(command *cobra.Command) *cobra.Command {
	command.Args, command.ValidArgsFunction = requireFiles(1, "one scenario file"), completeScenarios
	f.addFlags(command)
	command.Flags().StringSliceVar(&f.tables, "table", nil, "use only the table with this `NAME`")
	return command
}

// compileTables returns the selected tables of the file in paths, with the names that they have on a server.
func (f *tableFlags) compileTables(command *cobra.Command, app *app, paths []string) ([]*generators.Table, error) {
	files, options, err := f.readForDryRun(command, paths, f.tables)
	if err != nil {
		return nil, err
	}
	options.AllowExec, options.AllowWrites = true, true // No step runs.
	options.Policy = executor.Policy{SkipChecks: true, IsolateHost: true, ExactNames: true}
	plan, problems := files[0].CompilePlan(command.Context(), options)
	status, text := result.Passed, report.NewTextWriter(app.stderr, report.TextOptions{Color: report.ShouldUseColor(app.stderr)})
	for _, problem := range problems {
		text.WriteProblem(problem)
		status = max(status, problem.Status)
	}
	if len(problems) > 0 {
		return nil, convertStatusToError(status)
	}
	var tables []*generators.Table
	declaredNames := map[hbase.TableName]string{}
	for _, table := range plan.Program.Tables {
		if len(f.tables) > 0 && !slices.Contains(f.tables, table.Name.Text) {
			continue
		}
		name := hbase.ParseTableName(table.Schema.Name)
		if other, isRepeated := declaredNames[name]; isRepeated {
			return nil, fmt.Errorf("the tables %s and %s both have the name %s; select one with --table", other, table.Name.Text, name)
		}
		tables, declaredNames[name] = append(tables, table), table.Name.Text
	}
	if !slices.ContainsFunc(tables, func(table *generators.Table) bool { return len(table.Schema.Families) > 0 || hasTableSettings(table) }) {
		return nil, fmt.Errorf("%s declares no table with families; hbrun import --target reads them from a cluster", paths[0])
	}
	return tables, nil
}

func hasTableSettings(table *generators.Table) bool {
	return table.Spec.Splits != nil || len(table.Schema.Attributes) > 0
}

func newDDLCommand(app *app) *cobra.Command {
	var flags tableFlags
	return flags.configureCommand(&cobra.Command{
		Use:     "ddl FILE",
		Short:   "Print the hbase shell commands that create a scenario's tables",
		Example: "  hbrun ddl tables.yaml > create.rb\n  hbrun ddl tables.yaml --var env=staging | hbase shell -n",
		RunE: func(command *cobra.Command, paths []string) error {
			tables, err := flags.compileTables(command, app, paths)
			if err != nil {
				return err
			}
			script, err := shellddl.FormatCreateScript(tables)
			if err != nil {
				return err
			}
			_, err = io.WriteString(app.stdout, script)
			return markAborted(err)
		},
	})
}

func newDiffCommand(app *app) *cobra.Command {
	var flags tableFlags
	var options shellddl.DiffOptions
	var targetName string
	command := flags.configureCommand(&cobra.Command{
		Use:   "diff FILE --target TARGET",
		Short: "Compare a scenario's tables with the tables of a cluster",
		Long: "Compare a scenario's tables with the tables of a cluster, and print the hbase shell commands that\n" +
			"remove the differences. The command does not change the cluster.\n\n" +
			"Exit status: 0 no difference; 1 a table differs; 2 an error in the file or the command line;\n" +
			"3 the target is unreachable, or does not report a setting.",
		Example: "  hbrun diff tables.yaml --target zk://host:2181 > alter.rb",
		RunE: func(command *cobra.Command, paths []string) error {
			tables, err := flags.compileTables(command, app, paths)
			if err != nil {
				return err
			}
			var script string
			var status result.Status
			err = useCluster(command.Context(), app, cmp.Or(targetName, os.Getenv("HBRUN_TARGET")), func(cluster target.Target) (err error) {
				script, status, err = shellddl.DiffTables(command.Context(), cluster, tables, options)
				return err
			})
			if err != nil {
				return err
			}
			_, err = io.WriteString(app.stdout, script)
			return cmp.Or(markAborted(err), convertStatusToError(status))
		},
	})
	command.Flags().StringVar(&targetName, "target", "", "the cluster to compare with (default $HBRUN_TARGET)")
	command.Flags().BoolVar(&options.AllowDestructive, "allow-destructive", false, "print the commands that delete data as commands, not as comments")
	command.Flags().BoolVar(&options.IgnoreExtraSplits, "ignore-extra-splits", false, "accept region boundaries in addition to the declared splits")
	return command
}
