package main

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/hbrun/hbrun/internal/report"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/runner"
)

type serveFlags struct {
	scenarioFlags
	options runner.ServerOptions
	json    bool
}

func newServeCommand(app *app) *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use:   "serve [FILE...] [-- COMMAND...]",
		Short: "Serve the embedded engine to HBase clients",
		Long: "Serve the embedded engine over ZooKeeper, HBase RPC, Thrift 1 and Thrift 2, without Java.\n\n" +
			"Each FILE is a fixture: its tables are created under their declared names, and its steps run.\n" +
			"With a COMMAND, serve runs it with HBRUN_ZK, HBRUN_THRIFT and HBASE_CONF_DIR set, and exits with its\n" +
			"status. Without one, serve prints its addresses and runs until it is interrupted.",
		Example:           "  hbrun serve schema.yaml -- mvn test\n  hbrun serve --zk-port 2181 --thrift-port 9090",
		ValidArgsFunction: completeScenarios,
		RunE:              func(command *cobra.Command, args []string) error { return f.runServer(command, app, args) },
	}
	f.addFlags(command)
	flags, o := command.Flags(), &f.options
	flags.BoolVar(&f.json, "json", false, "print the addresses as one line of JSON")
	flags.StringVar(&o.Bind, "bind", "127.0.0.1", "listen on this IP `ADDRESS`; the server has no authentication, and any but a loopback address disables bulk load")
	flags.StringVar(&o.Advertise, "advertise", "", "tell clients to connect to this `HOST` (default: the address at which each client connected)")
	flags.IntVar(&o.ZKPort, "zk-port", 0, "the ZooKeeper port (default: a free one)")
	flags.IntVar(&o.RPCPort, "rpc-port", 0, "the port of the master and the region server (default: a free one)")
	flags.IntVar(&o.ThriftPort, "thrift-port", 0, "the Thrift 1 port (default: a free one)")
	flags.IntVar(&o.Thrift2Port, "thrift2-port", 0, "the Thrift 2 port (default: a free one)")
	flags.BoolVar(&o.AllowExec, "allow-exec", false, "allow the fixtures to run programs")
	addExportFlag(command, &o.AllowExport)
	return command
}

func (f *serveFlags) runServer(command *cobra.Command, app *app, args []string) (err error) {
	paths, program := args, []string(nil)
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		paths, program = args[:dash], args[dash:]
		if len(program) == 0 {
			return errors.New("-- must be followed by a command, as in: hbrun serve -- mvn test")
		}
		if f.json {
			return errors.New("--json cannot be combined with a command, which gets the addresses in its environment")
		}
	}
	f.options.Vars, f.options.Seed, err = f.parseFlags(command)
	if err != nil {
		return err
	}
	f.options.Log = func(message string) { fmt.Fprintln(app.stderr, "hbrun serve:", message) }
	server, err := runner.StartServer(command.Context(), f.options, paths...)
	if fixtureErr, ok := errors.AsType[*runner.FixtureError](err); ok {
		report.NewTextWriter(app.stderr, report.TextOptions{Color: report.ShouldUseColor(app.stderr)}).WriteScenario(fixtureErr.Scenario)
		return convertStatusToError(fixtureErr.Scenario.Status)
	} else if _, isListenError := errors.AsType[*os.SyscallError](err); isListenError {
		return markAborted(err)
	} else if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, markAborted(server.Close())) }()
	if program != nil {
		return runProgram(command.Context(), app, program, server.GetEnvironment())
	}
	if err := f.printAddresses(app.stdout, server); err != nil {
		return markAborted(err)
	}
	<-command.Context().Done()
	return nil
}

func (f *serveFlags) printAddresses(out io.Writer, server *runner.Server) error {
	if !f.json {
		_, err := fmt.Fprintf(out, "serving until interrupted\n  zk       %s\n  rpc      %s\n  thrift   %s\n  thrift2  %s\n  conf     %s\n",
			server.ZK, server.RPC, server.Thrift, server.Thrift2, server.ConfDir)
		return err
	}
	line, err := json.Marshal(struct {
		ZK      string `json:"zk"`
		RPC     string `json:"rpc"`
		Thrift  string `json:"thrift"`
		Thrift2 string `json:"thrift2"`
		ConfDir string `json:"conf_dir"`
		PID     int    `json:"pid"`
	}{server.ZK, server.RPC, server.Thrift, server.Thrift2, server.ConfDir, os.Getpid()})
	if err == nil {
		_, err = out.Write(append(line, '\n'))
	}
	return err
}

// runProgram returns the program's exit status, with a shell's values for a signal and a failure to start.
func runProgram(ctx context.Context, app *app, arguments, environment []string) error {
	const notExecutableStatus, notFoundStatus, signalStatusBase = 126, 127, 128
	program := exec.CommandContext(ctx, arguments[0], arguments[1:]...)
	program.Env, program.Stdin, program.Stdout, program.Stderr = append(os.Environ(), environment...), app.stdin, app.stdout, app.stderr
	// After an interrupt, the program may still use the server while it shuts down.
	program.Cancel, program.WaitDelay = func() error { return program.Process.Signal(syscall.SIGTERM) }, 10*time.Second
	err := program.Run()
	switch {
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return &exitError{status: notFoundStatus, cause: err}
	case program.ProcessState == nil:
		return &exitError{status: notExecutableStatus, cause: err}
	}
	if status, ok := program.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return &exitError{status: signalStatusBase + result.Status(status.Signal())}
	}
	return convertStatusToError(result.Status(program.ProcessState.ExitCode()))
}
