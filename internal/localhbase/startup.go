package localhbase

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/support/progress"
)

// Loopback is the only address on which a server listens.
const Loopback = "127.0.0.1"

const maxHeapFlag = "-Xmx3g"

// A Plan specifies the processes and settings of a server.
type Plan struct {
	Settings map[string]string // override the defaults
	Stages   [][]Daemon        // each stage starts when the previous stage is ready
}

// NewMasterDaemon returns the HBase master daemon with additional JVM flags.
func NewMasterDaemon(flags ...string) Daemon {
	return Daemon{
		Name:      Master,
		Args:      slices.Concat(flags, []string{"org.apache.hadoop.hbase.master.HMaster", "start"}),
		ReadyText: "Master has completed initialization",
	}
}

// buildStandalonePlan leaves the optimizing JIT compiler enabled; without it, loads and gets use twice
// the CPU time. The parallel collector uses less CPU time than G1.
func (v Variant) buildStandalonePlan(server *Server) (Plan, error) {
	flags := []string{
		"-Xms1g", maxHeapFlag, "-XX:+UseParallelGC", "-XX:+ExitOnOutOfMemoryError",
		"-Djava.io.tmpdir=" + server.Dir,
		// Some jars contain a log4j.properties, and may precede the configuration directory on the class path.
		"-Dlog4j.configuration=file:" + filepath.Base(server.GetConfDir()) + "/log4j.properties",
	}
	flags = append(flags, strings.Fields(os.Getenv(JVMFlagsVariable))...)
	return Plan{Settings: v.buildStandaloneSettings(), Stages: [][]Daemon{{NewMasterDaemon(flags...)}}}, nil
}

// FindFreePorts returns count distinct unused loopback ports.
func FindFreePorts(count int) ([]string, error) {
	ports := make([]string, count)
	for i := range ports {
		listener, err := net.Listen("tcp", Loopback+":0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }()
		ports[i] = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}

// retryOnPortConflict calls run up to 3 times while it fails with errPortInUse.
func retryOnPortConflict(run func() error) error {
	err := run()
	for retries := 2; retries > 0 && errors.Is(err, errPortInUse); retries-- {
		err = run()
	}
	return err
}

// bootstrapServer starts a server in a directory that has none. On failure it removes the server's
// processes and files.
func bootstrapServer(ctx context.Context, directory stateDir, options Options) (server *Server, err error) {
	if err := checkLoopbackOnly(options.Version); err != nil {
		return nil, err
	}
	runtime, err := FindServerRuntime(ctx, options.Progress, options.Version)
	if err != nil {
		return nil, err
	}
	err = retryOnPortConflict(func() error {
		server = &Server{Dir: directory.getServerDir(), ID: rand.Text(), Variant: options.FormatQuery()}
		err := startWatchdog(directory, server.ID)
		if err == nil {
			err = server.startDaemons(ctx, runtime, options)
		}
		if err == nil {
			err = server.addGateways(ctx, options)
		}
		if err != nil {
			return errors.Join(err, server.killAndDelete())
		}
		runtime.createCDSArchive(ctx, server, options)
		server.Ready = true
		return server.saveRecord()
	})
	return server, err
}

func (o Options) getReporter() progress.Reporter {
	return cmp.Or[progress.Reporter](o.Progress, progress.None{})
}

func (o Options) startTask(label string) progress.Task { return o.getReporter().Start(label, 0, "") }

func (s *Server) startDaemons(ctx context.Context, runtime Runtime, options Options) error {
	defer options.startTask("starting HBase").Done()
	settings, err := buildDefaultSettings(s.Dir)
	if err != nil {
		return err
	}
	maps.Copy(settings, getCodecSettings(options.Version))
	maps.Copy(settings, options.Settings)
	s.ZK = net.JoinHostPort(Loopback, settings[siteconfig.ZooKeeperClientPort])
	if err := os.MkdirAll(s.Dir, 0o755); err != nil {
		return err
	}
	clientSettings, err := s.setUpSecurity(ctx, runtime, options, settings)
	if err != nil {
		return err
	}
	buildPlan := options.Plan
	if buildPlan == nil {
		buildPlan = options.buildStandalonePlan
	}
	plan, err := buildPlan(s)
	if err != nil {
		return err
	}
	maps.Copy(settings, plan.Settings)
	maps.Copy(settings, options.Settings)
	s.RegionServer = net.JoinHostPort(settings[regionServerHostSetting], settings[regionServerPortSetting])
	s.RootDir = settings[siteconfig.RootDir]
	if err := errors.Join(writeConfiguration(s.GetConfDir(), settings), s.writeClientConfiguration(settings, clientSettings)); err != nil {
		return err
	}
	for _, stage := range plan.Stages {
		if err := s.launchDaemons(ctx, runtime, stage...); err != nil {
			return err
		}
	}
	return nil
}
