package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"

	"github.com/hbrun/hbrun/internal/commands/scaffold"
	"github.com/hbrun/hbrun/scenarios"
)

func newInitCommand(app *app) *cobra.Command {
	var shouldList bool
	command := &cobra.Command{
		Use:               "init [NAME]",
		Short:             "Write a starter scenario, or a bundled one, to the current directory",
		Example:           "  hbrun init\n  hbrun init calllog\n  hbrun init pitfalls",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeBundledNames,
		RunE: func(_ *cobra.Command, args []string) error {
			bundle, err := scaffold.ReadBundle(scenarios.Files)
			switch {
			case err != nil:
				return markAborted(err)
			case shouldList && len(args) > 0:
				return fmt.Errorf("--list takes no NAME argument, but %q was specified", args[0])
			case shouldList:
				fmt.Fprintln(app.stdout, formatBundledScenarios(bundle))
				return nil
			case len(args) == 0:
				return writeBundledScenario(app.stdout, bundle, scaffold.Starter)
			}
			return writeBundledScenario(app.stdout, bundle, args[0])
		},
	}
	command.Flags().BoolVar(&shouldList, "list", false, "list the bundled scenarios")
	return command
}

func completeBundledNames(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	bundle, err := scaffold.ReadBundle(scenarios.Files)
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return bundle.ListNames(), cobra.ShellCompDirectiveNoFileComp
}

func formatBundledScenarios(bundle *scaffold.Bundle) string {
	const descriptionWidth = 80
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, scenario := range bundle.Scenarios {
		description := strings.Join(strings.Fields(scenario.Description), " ")
		fmt.Fprintf(table, "%s\t%s\n", scenario.Name, runewidth.Truncate(description, descriptionWidth, "…"))
	}
	_ = table.Flush() // Writing to a strings.Builder cannot fail.
	return text.String() + "\nA directory name selects all the scenarios in that directory."
}

func writeBundledScenario(out io.Writer, bundle *scaffold.Bundle, name string) error {
	runPath, files := bundle.SelectFiles(name)
	if runPath == "" {
		hint := ""
		if nearest := bundle.FindNearestName(name); nearest != "" {
			hint = fmt.Sprintf("; did you mean %q?", nearest)
		}
		return fmt.Errorf("no bundled scenario is named %q%s\n\n%s", name, hint, formatBundledScenarios(bundle))
	}
	writtenPaths, err := scaffold.WriteFiles(files)
	for _, path := range writtenPaths {
		fmt.Fprintln(out, "wrote", path)
	}
	switch {
	case errors.Is(err, scaffold.ErrFileExists):
		return err
	case err != nil:
		return markAborted(err)
	case len(writtenPaths) == 0:
		fmt.Fprintln(out, runPath, "already exists and is unchanged")
	}
	fmt.Fprintln(out, "next: hbrun run", runPath)
	return nil
}
