package action

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A readyOption is the readiness check of a background program. If neither is set, it is ready at once.
type readyOption struct {
	output expression.Setting[string]
	port   expression.Setting[int64]
}

// compileReady returns nil for a program that does not run in the background.
func compileReady(scope expression.Scope, node *spec.Exec) *readyOption {
	background := CompileSetting(scope, node.Background, false, value.Value.ToBool)
	isBackground, isConstant := background.GetConstant()
	switch {
	case node.HasErrors:
	case !isConstant:
		scope.ReportDiagnostic(node.Background.NewDiagnostic("background must be true or false before the scenario runs"))
	case !isBackground && node.Ready != nil:
		scope.ReportDiagnostic(node.Ready.NewDiagnostic("ready applies to a program with background: true"))
	case isBackground && node.Output != nil:
		scope.ReportDiagnostic(node.Output.NewDiagnostic("output needs the complete output, so it does not apply to a background program"))
	case node.Ready != nil && !node.Ready.HasErrors && (node.Ready.Output == nil) == (node.Ready.Port == nil):
		scope.ReportDiagnostic(node.Ready.NewDiagnostic("ready has either output or port"))
	}
	if !isBackground {
		return nil
	}
	ready := cmp.Or(node.Ready, &spec.Ready{})
	return &readyOption{
		output: CompileSetting(scope, ready.Output, "", value.Value.ToText),
		port:   CompileSetting(scope, ready.Port, 0, expression.NewIntRangeConverter("port", 1, math.MaxUint16)),
	}
}

// A backgroundProgram runs until its scenario ends.
type backgroundProgram struct {
	pos  spec.Pos
	kill context.CancelCauseFunc
	// err is valid once exited is closed.
	exited chan struct{}
	err    error
}

var errScenarioEnded = errors.New("the scenario has ended")

func (b *backgroundProgram) stopProgram() error {
	b.kill(errScenarioEnded)
	<-b.exited
	if errors.Is(b.err, errScenarioEnded) {
		return nil
	}
	return b.err
}

// StopBackgroundPrograms kills them, and calls report for each one that failed before that.
func (s *Session) StopBackgroundPrograms(report func(pos spec.Pos, err error)) {
	for _, program := range slices.Backward(s.backgroundPrograms) {
		if err := program.stopProgram(); err != nil {
			report(program.pos, err)
		}
	}
	s.backgroundPrograms = nil
}

func (a *execAction) startBackgroundProgram(r *Runtime) (value.Value, error) {
	text, textErr := a.ready.output.Eval(r.Env)
	port, portErr := a.ready.port.Eval(r.Env)
	p, invocationErr := a.prepareInvocation(r)
	if err := cmp.Or(textErr, portErr, invocationErr); err != nil {
		return value.Nil, err
	}
	name := p.arguments[0]
	if port > 0 && acceptsConnections(r.Env.Context, port) {
		return value.Nil, fmt.Errorf("port %d is already in use, so it cannot show that %s is ready", port, name)
	}
	defer r.trackAnyRowWrite()
	defer a.program.InvalidateFileCache()

	readyLines := make(chan []byte, 2) // each stream sends at most one
	var stdout, stderr outputBuffer
	if a.ready.output.IsSet() {
		stdout.onLine = func(line []byte) bool {
			isReady := bytes.Contains(line, []byte(text))
			if isReady {
				readyLines <- bytes.Clone(line)
			}
			return !isReady
		}
		stderr.onLine = stdout.onLine
	} else if port == 0 {
		readyLines <- nil
	}
	// The program outlives the step, whose context may be that of a worker.
	ctx, kill := context.WithCancelCause(context.WithoutCancel(r.Env.Context))
	program := &backgroundProgram{pos: a.node.Pos, kill: kill, exited: make(chan struct{})}
	finishRecording := r.recordRequests(a.usesRequests)
	go func() {
		defer close(program.exited)
		program.err = p.runUntilExit(ctx, &stdout, &stderr)
	}()

	line, err := program.waitUntilReady(r.Env.Context, readyLines, port, p.timeout)
	requests := finishRecording()
	switch {
	case errors.Is(err, errNotReady):
		err = newOutputError(fmt.Sprintf("%s was not ready after %s", name, p.timeout), &stdout, &stderr)
	case errors.Is(err, errExitedEarly):
		err = newOutputError(name+" exited before it was ready", &stdout, &stderr)
	}
	if err != nil {
		_ = program.stopProgram() // err describes the failure
		return value.Nil, err
	}
	r.backgroundMutex.Lock()
	defer r.backgroundMutex.Unlock()
	r.backgroundPrograms = append(r.backgroundPrograms, program)
	return a.newResult(execOutput{stdout: stdout.getBytes(), stderr: stderr.getBytes(), value: line}, requests), nil
}

var errNotReady, errExitedEarly = errors.New("not ready"), errors.New("exited early")

// waitUntilReady returns the first of readyLines, or nil as soon as port, if not 0, accepts connections.
func (b *backgroundProgram) waitUntilReady(ctx context.Context, readyLines <-chan []byte, port int64, timeout time.Duration) ([]byte, error) {
	const pollInterval = 10 * time.Millisecond
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errNotReady)
	defer cancel()
	for poll := time.Tick(pollInterval); ; {
		select {
		case line := <-readyLines:
			return line, nil
		case <-poll:
			if port > 0 && acceptsConnections(ctx, port) {
				return nil, nil
			}
		case <-b.exited:
			if b.err == nil && len(readyLines) > 0 {
				return <-readyLines, nil
			}
			return nil, cmp.Or(b.err, errExitedEarly)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func acceptsConnections(ctx context.Context, port int64) bool {
	return slices.ContainsFunc([]string{"127.0.0.1", "::1"}, func(host string) bool {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.FormatInt(port, 10)))
		if err == nil {
			_ = conn.Close() // nothing was sent
		}
		return err == nil
	})
}
