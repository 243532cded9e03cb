package runner

import (
	"context"
	"strings"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/connect"
)

// ServerOptions correspond to the flags of hbrun serve. The zero value listens on free loopback ports.
type ServerOptions struct {
	// Bind is the IP address to listen on. Any but a loopback address disables bulk load.
	Bind string
	// Advertise is the host that clients are told to connect to. The default is the address at which
	// each client reached the server.
	Advertise string
	// A port of 0 selects a free one.
	ZKPort, RPCPort, ThriftPort, Thrift2Port int
	// Vars, Seed, AllowExec and AllowExport apply to the fixtures, and are as in Options.
	Vars        map[string]string
	Seed        *int64
	AllowExec   bool
	AllowExport []string
	// Log, if not nil, is called once for each distinct request that the server cannot support.
	Log func(message string)
}

// A Server serves the embedded engine over ZooKeeper, HBase RPC, Thrift 1 and Thrift 2.
type Server struct {
	// ZK, RPC, Thrift and Thrift2 are host:port addresses.
	ZK, RPC, Thrift, Thrift2 string
	// ConfDir is a directory with the hbase-site.xml of a client.
	ConfDir string

	server *connect.Server
}

// A FixtureError is a fixture file that is invalid, or whose steps did not pass.
type FixtureError struct{ Scenario *Scenario }

func (e *FixtureError) Error() string {
	var text strings.Builder
	WriteText(&text, e.Scenario)
	return strings.TrimSpace(text.String())
}

// StartServer runs the scenario files in paths, in order, as fixtures: their tables are created under
// their declared names and remain. It then accepts clients until Close. ctx applies only to the fixtures.
func StartServer(ctx context.Context, options ServerOptions, paths ...string) (*Server, error) {
	files, err := readFiles(paths)
	if err != nil {
		return nil, err
	}
	if err := executor.CheckVars(files, options.Vars); err != nil {
		return nil, err
	}
	rejectMalformedLibraries(files)
	listenOptions := connect.ListenOptions{
		BindAddress: options.Bind, AdvertisedHost: options.Advertise,
		ZKPort: options.ZKPort, RPCPort: options.RPCPort, ThriftPort: options.ThriftPort, Thrift2Port: options.Thrift2Port,
	}
	started, err := connect.ServeEngine(listenOptions, options.Log, func(fixtures target.Target) error {
		for _, file := range files {
			if scenario := options.loadFixture(ctx, file, fixtures); scenario.Status != Passed {
				return &FixtureError{scenario}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &Server{ZK: started.ZK, RPC: started.RPC, Thrift: started.Thrift, Thrift2: started.Thrift2, ConfDir: started.ConfDir, server: started}, nil
}

func (o *ServerOptions) loadFixture(ctx context.Context, file executor.File, fixtures target.Target) *Scenario {
	plan, problems := file.CompilePlan(ctx, executor.Options{
		Vars: o.Vars, Seed: o.Seed, AllowExec: o.AllowExec, ExportDirectories: o.AllowExport, AllowWrites: true, AllowUnchecked: true,
		Policy: executor.Policy{ExactNames: true},
	})
	if len(problems) > 0 {
		return addProblems(&Scenario{Name: file.GetName(), File: file.Path}, problems...)
	}
	return plan.ExecutePlan(ctx, fixtures)
}

// GetEnvironment returns HBRUN_ZK, HBRUN_THRIFT and HBASE_CONF_DIR as NAME=value pairs, for exec.Cmd.Env.
func (s *Server) GetEnvironment() []string { return s.server.GetEnvironment() }

// Close ends all connections, discards the tables and removes ConfDir.
func (s *Server) Close() error { return s.server.Close() }
