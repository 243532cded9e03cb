package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/hbrun/hbrun/internal/result"
)

// app is the process state that commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

// exitError carries an exit status. If cause is nil, the command has already reported the problem.
type exitError struct {
	status result.Status
	cause  error
}

func (e *exitError) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit status %d", int(e.status))
	}
	return e.cause.Error()
}

// markAborted gives err the exit status 3. An error without a status is a usage error, with status 2.
func markAborted(err error) error {
	if err == nil {
		return nil
	}
	return &exitError{status: result.Aborted, cause: err}
}

// convertStatusToError returns an error that sets the exit status and prints nothing.
func convertStatusToError(status result.Status) error {
	if status == result.Passed {
		return nil
	}
	return &exitError{status: status}
}

func executeCommand(ctx context.Context, app *app, args []string) int {
	root := &cobra.Command{
		Use:           "hbrun",
		Short:         "Test HBase schemas and workloads from YAML scenarios",
		Version:       formatVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		newRunCommand(app), newCompareCommand(app), newCheckCommand(app), newPreviewCommand(app), newAnalyzeCommand(app),
		newServeCommand(app), newInitCommand(app), newImportCommand(app), newDDLCommand(app), newDiffCommand(app),
		newHBaseCommand(app), newConformCommand(app), newCleanCommand(app), newSchemaCommand(app), newVersionCommand(app))
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetFlagErrorFunc(explainFlagError)
	root.SetArgs(args)
	root.SetIn(app.stdin)
	root.SetOut(app.stdout)
	root.SetErr(app.stderr)

	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	exit := &exitError{status: result.Invalid, cause: err}
	errors.As(err, &exit)
	if exit.cause != nil {
		fmt.Fprintln(app.stderr, "hbrun:", exit.cause)
	}
	return int(exit.status)
}
