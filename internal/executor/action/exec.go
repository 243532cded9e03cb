package action

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// The default timeouts of an exec step: for its program to exit, and for a background program to become ready.
const (
	DefaultExecTimeout  = 10 * time.Minute
	DefaultReadyTimeout = time.Minute
)

var (
	execResultShape       = value.NewShape("exit", "stdout", "stderr", "value", "requests")
	parsedExecResultShape = value.NewShape("exit", "stdout", "stderr", "values", "value", "count", "requests")
)

type execAction struct {
	node    *spec.Exec
	program *generators.Program
	command expression.Setting[[]string]
	env     []expression.Setting[string]
	timeout expression.Setting[time.Duration]
	stdin   *generators.Source
	output  expression.Setting[outputParser]
	ready   *readyOption
	// usesRequests is true if an expression may read result.requests.
	usesRequests bool
}

func (c *Compiler) compileExec(scope expression.Scope, node *spec.Exec) Action {
	c.Requirements.writesFiles = true
	c.RequireFeature(target.Exec, node.Pos)
	if !c.Options.AllowExec {
		scope.ReportDiagnostic(node.NewDiagnostic("exec runs a program, which needs --allow-exec").WithHint("read the command before you allow it"))
	}
	checkTableVariables(scope, c.Program.Tables)
	a := &execAction{
		node: node, program: c.Program, stdin: c.Program.CompileSource(scope, node.Stdin), ready: compileReady(scope, node),
		command: scope.NewSetting(scope.CompileValue(node.Command), nil, convertCommand),
		output:  CompileSetting(scope, node.Output, nil, convertOutputFormat),
	}
	defaultTimeout, execute := DefaultExecTimeout, a.runProgram
	if a.ready != nil {
		defaultTimeout, execute = DefaultReadyTimeout, a.startBackgroundProgram
	}
	a.timeout = CompileSetting(scope, node.Timeout, defaultTimeout, ConvertDuration)
	if a.stdin != nil {
		c.MarkAsInput(a.stdin)
	}
	for _, entry := range node.Env {
		a.env = append(a.env, CompileSetting(scope, entry.Value, "", func(v value.Value) (string, error) {
			text, err := v.ToText()
			return entry.Name.Text + "=" + text, err
		}))
	}
	if c.Options.IsolateHost {
		execute = func(*Runtime) (value.Value, error) { return a.newResult(execOutput{}, value.NewList(nil)), nil }
	}
	return Action{ResultType: c.newExecResultType(a), Execute: execute}
}

func (c *Compiler) newExecResultType(a *execAction) *expression.Type {
	resultType := expression.NewMappingType(execResultShape.Names...)
	if a.output.IsSet() {
		resultType = expression.NewMappingType(parsedExecResultShape.Names...)
	}
	resultType.Members[len(resultType.Members)-1].Type = &expression.Type{Item: expression.NewMappingType(requestShape.Names...)}
	resultType.OnUse = func(member string) {
		if !c.finished && (member == "requests" || member == "") {
			a.usesRequests = true
		}
		if member == "requests" {
			c.RequireFeature(target.Requests, a.node.Pos)
		}
	}
	return resultType
}

// execOutput is what a program has printed, with the parts of the result that are derived from it.
type execOutput struct {
	stdout, stderr, value []byte
	values                []value.Value
}

func (a *execAction) newResult(output execOutput, requests value.Value) value.Value {
	exit, stdout, stderr := value.NewInt(0), value.NewBytes(output.stdout), value.NewBytes(output.stderr)
	if !a.output.IsSet() {
		return execResultShape.NewMapping(exit, stdout, stderr, value.NewBytes(output.value), requests)
	}
	return parsedExecResultShape.NewMapping(exit, stdout, stderr, value.NewList(output.values), stdout, value.NewInt(len(output.values)), requests)
}

func convertCommand(v value.Value) (arguments []string, err error) {
	if v.GetKind() != value.ListKind || v.GetLength() == 0 {
		return nil, v.NewTypeError("a list of the program and its arguments, since no shell parses the command")
	}
	arguments = make([]string, v.GetLength())
	for i := 0; err == nil && i < len(arguments); i++ {
		arguments[i], err = v.GetItem(i).ToText()
	}
	return arguments, err
}

// An invocation is the program of one execution of an exec step.
type invocation struct {
	arguments, environment []string
	directory              string
	timeout                time.Duration
	stdin                  []byte
}

// prepareInvocation evaluates the options, and waits until the program's writes will follow earlier ones.
func (a *execAction) prepareInvocation(r *Runtime) (*invocation, error) {
	arguments, argumentsErr := a.command.Eval(r.Env)
	timeout, timeoutErr := a.timeout.Eval(r.Env)
	environment, environmentErr := a.buildEnvironment(r)
	stdin, stdinErr := encodeStdin(r.Env, a.stdin)
	if err := cmp.Or(argumentsErr, timeoutErr, environmentErr, stdinErr); err != nil {
		return nil, err
	}
	return &invocation{arguments, environment, filepath.Dir(a.node.File.Path), timeout, stdin}, r.waitForTables(slices.Collect(maps.Values(r.Tables))...)
}

// runUntilExit returns the context's cause if the program was killed, and an *Error for a non-zero exit status.
func (p *invocation) runUntilExit(ctx context.Context, stdout, stderr *outputBuffer) error {
	name := p.arguments[0]
	command := exec.CommandContext(ctx, name, p.arguments[1:]...)
	command.Dir, command.Stdout, command.Stderr = p.directory, stdout, stderr
	command.Env = append(command.Environ(), p.environment...)
	if p.stdin != nil {
		command.Stdin = bytes.NewReader(p.stdin)
	}
	command.WaitDelay = time.Second // a child process that keeps the pipes open must not block the scenario
	err := runWithChildren(command)
	exitErr, hasExited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case hasExited:
		return newOutputError(fmt.Sprintf("%s failed: %s", name, exitErr.ProcessState), stdout, stderr)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return fmt.Errorf("cannot run %s: %w", name, err)
	}
	return nil
}

func (a *execAction) runProgram(r *Runtime) (value.Value, error) {
	parseOutput, err := a.output.Eval(r.Env)
	if err != nil {
		return value.Nil, err
	}
	p, err := a.prepareInvocation(r)
	if err != nil {
		return value.Nil, err
	}
	defer r.trackAnyRowWrite()
	defer a.program.InvalidateFileCache()
	name := p.arguments[0]
	ctx, cancel := context.WithTimeoutCause(r.Env.Context, p.timeout, fmt.Errorf("%s exceeded its timeout of %s, and was killed with its child processes", name, p.timeout))
	defer cancel()

	var stdout, stderr outputBuffer
	finishRecording := r.recordRequests(a.usesRequests)
	err = p.runUntilExit(ctx, &stdout, &stderr)
	requests := finishRecording()
	if err != nil {
		return value.Nil, err
	}
	if stdout.isTruncated || stderr.isTruncated {
		return value.Nil, fmt.Errorf("%s printed more than the limit of %d MiB", name, value.MaxTextLength>>20)
	}
	output := execOutput{stdout: stdout.bytes, stderr: stderr.bytes, value: stdout.bytes}
	if parseOutput != nil {
		output.values, err = parseOutput(stdout.bytes)
		if err != nil {
			return value.Nil, newOutputError(fmt.Sprintf("cannot parse the output of %s: %v", name, err), &stdout, &stderr)
		}
	}
	return a.newResult(output, requests), nil
}
