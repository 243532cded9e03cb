package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/runner"
)

// scenarioFlags are the flags of every command that compiles scenarios.
type scenarioFlags struct {
	vars []string
	seed int64
}

func (f *scenarioFlags) addFlags(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.vars, "var", nil, "override a var, as `NAME=VALUE`")
	command.Flags().Int64Var(&f.seed, "seed", 0, "override the scenarios' seeds")
}

func (f *scenarioFlags) parseFlags(command *cobra.Command) (vars map[string]string, seed *int64, err error) {
	vars = map[string]string{}
	for _, pair := range f.vars {
		name, text, found := strings.Cut(pair, "=")
		if !found || name == "" {
			return nil, nil, fmt.Errorf("--var takes NAME=VALUE, not %q", pair)
		}
		vars[name] = text
	}
	if command.Flags().Changed("seed") {
		seed = &f.seed
	}
	return vars, seed, nil
}

// addValidationFlags adds the flags that run and check share.
func addValidationFlags(command *cobra.Command, options *runner.Options) {
	addExportFlag(command, &options.AllowExport)
	command.Flags().BoolVar(&options.Strict, "strict", false, "treat warnings as failures")
}

func addExportFlag(command *cobra.Command, directories *[]string) {
	command.Flags().StringArrayVar(directories, "allow-export", nil, "also allow export to write below `DIRECTORY`")
}

func requirePaths(command *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return fmt.Errorf("%s needs a scenario file or a directory, as in: %s scenarios/", command.Name(), command.CommandPath())
	}
	return nil
}

func completeScenarios(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt
}

// explainFlagError adds the nearest valid flag, or a pointer to --help, to a flag parsing error.
func explainFlagError(command *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		if nearest := suggest.FindNearest(unknown.GetSpecifiedName(), names); nearest != "" {
			return fmt.Errorf("%w; did you mean --%s?", err, nearest)
		}
	}
	return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
}
