// Package serveprocess builds hbrun and runs `hbrun serve` as a child process, for the suites and the
// benchmark.
package serveprocess

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

const startTimeout, stopTimeout = 30 * time.Second, 10 * time.Second

// BuildBinary builds hbrun, from the module of the working directory, to the path binary.
func BuildBinary(ctx context.Context, binary string) error {
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/hbrun/hbrun/cmd/hbrun").CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build hbrun (run this in a checkout, with go on PATH): %w\n%s", err, output)
	}
	return nil
}

// Addresses is the output of `hbrun serve --json`. Each address is host:port.
type Addresses struct {
	ZK            string `json:"zk"`
	RPC           string `json:"rpc"`
	Thrift        string `json:"thrift"`
	ConfDirectory string `json:"conf_dir"`
}

// A Process is a running server.
type Process struct {
	Addresses
	command   *exec.Cmd
	interrupt context.CancelFunc
}

// StartServer returns when the server has printed its addresses. The server's standard error goes to
// log. The caller must call StopServer.
func StartServer(ctx context.Context, binary string, log io.Writer) (*Process, error) {
	ctx, interrupt := context.WithCancel(ctx)
	command := exec.CommandContext(ctx, binary, "serve", "--json")
	command.Stderr = log
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = stopTimeout
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		interrupt()
		return nil, fmt.Errorf("cannot start hbrun serve: %w", err)
	}
	p := &Process{command: command, interrupt: interrupt}
	defer time.AfterFunc(startTimeout, interrupt).Stop()
	if err := json.UnmarshalDecode(jsontext.NewDecoder(output), &p.Addresses); err != nil {
		_ = p.StopServer()
		return nil, fmt.Errorf("hbrun serve printed no addresses (%s): %w", command.ProcessState, err)
	}
	if p.ZK == "" || p.RPC == "" || p.Thrift == "" || p.ConfDirectory == "" {
		_ = p.StopServer()
		return nil, fmt.Errorf("hbrun serve printed incomplete addresses: %+v", p.Addresses)
	}
	return p, nil
}

// GetPID returns the process ID.
func (p *Process) GetPID() int { return p.command.Process.Pid }

// StopServer interrupts the server and waits for it. It returns an error if the server had crashed or
// had to be killed.
func (p *Process) StopServer() error {
	const interruptedStatus = 130
	p.interrupt()
	_ = p.command.Wait() // always an error after the interrupt
	if status := p.command.ProcessState.ExitCode(); status != 0 && status != interruptedStatus {
		return fmt.Errorf("hbrun serve ended with %s", p.command.ProcessState)
	}
	return nil
}
