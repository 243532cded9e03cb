package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/suites/serveprocess"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/connect"
)

// measureServe compares `hbrun serve` with the servers that it replaces, under the same Java clients.
func (b *benchmark) measureServe(ctx context.Context) error {
	if err := b.measureServeStart(ctx); err != nil {
		return err
	}
	if err := b.measureJUnitClass(ctx); err != nil {
		return err
	}
	return b.measureServeThroughput(ctx)
}

func (b *benchmark) measureServeStart(ctx context.Context) error {
	const name, startsPerRound = "`hbrun serve`, from process start to accepting clients", 7
	if !b.isSelected(name) {
		return nil
	}
	medianSamples, err := measureMedians(startsPerRound*b.rounds, func() (_ sample, err error) {
		started := time.Now()
		server, err := serveprocess.StartServer(ctx, b.binary, b.log)
		if err != nil {
			return sample{}, err
		}
		defer func() { err = errors.Join(err, server.StopServer()) }()
		for _, address := range []string{server.ZK, server.RPC, server.Thrift} {
			connection, err := net.Dial("tcp", address)
			if err != nil {
				return sample{}, err
			}
			_ = connection.Close()
		}
		wall := time.Since(started)
		// The exit status would report the peak memory of this process, which a child inherits.
		memory, err := (&process.Process{Pid: int32(server.GetPID())}).MemoryInfoWithContext(ctx)
		if err != nil {
			return sample{}, err
		}
		return sample{wall: wall, memory: int64(memory.RSS)}, nil
	})
	if err == nil {
		b.addSummaryRow(name, formatDuration(medianSamples[0].wall)+", "+formatMemory(medianSamples[0].memory))
	}
	return err
}

// measureJUnitClass measures whole processes, which have the same class path and JVM flags.
func (b *benchmark) measureJUnitClass(ctx context.Context) error {
	const maxRounds = 2 // a run on the mini cluster takes over 30 s
	testCount := b.scaleCount(20)
	name := fmt.Sprintf("A JUnit class of %d tests, each with its own table", testCount)
	if !b.isSelected(name) {
		return nil
	}
	pom, err := files.ReadFile("files/junit/pom.xml")
	if err != nil {
		return err
	}
	runtime, err := localhbase.FindJDK17Runtime(ctx, pom, "junit")
	if err != nil {
		return err
	}
	source, sourceErr := b.renderTemplate("junit/OrdersTest.java", make([]struct{}, testCount), "junit", "OrdersTest.java")
	_, loggingErr := b.renderTemplate("log4j.properties", nil, "junit", "log4j.properties")
	if err := errors.Join(sourceErr, loggingErr); err != nil {
		return err
	}
	directory := filepath.Dir(source)
	if err := runtime.CompileSources(ctx, directory, source); err != nil {
		return err
	}
	newRunFunc := func(label string, useMiniCluster bool, wrapper ...string) runFunc {
		java := runtime.BuildCommand(ctx, directory, quickJITFlag, "-Djava.io.tmpdir="+b.tempDirectory,
			fmt.Sprint("-DuseMiniCluster=", useMiniCluster), "org.junit.runner.JUnitCore", "OrdersTest")
		args := slices.Concat(wrapper, java.Args)
		return b.wrapWithLogging("JUnit, "+label, func() (sample, error) {
			command := exec.CommandContext(ctx, args[0], args[1:]...)
			command.Dir = b.tempDirectory
			measured, err := measureCommand(command)
			if err == nil && !bytes.Contains(measured.output, fmt.Appendf(nil, "OK (%d test", testCount)) {
				err = fmt.Errorf("JUnit did not pass %d tests:\n%s", testCount, measured.output)
			}
			return measured, err
		})
	}
	runWithServe := newRunFunc("hbrun serve", false, b.binary, "serve", "--")
	if _, err := runWithServe(); err != nil { // reads the jars into the page cache
		return err
	}
	medianSamples, err := measureMedians(min(b.rounds, maxRounds), runWithServe, newRunFunc("mini cluster", true))
	if err == nil {
		b.addSummaryRow(name, formatServeRatio("HBaseTestingUtility", medianSamples[0].wall, medianSamples[1].wall))
	}
	return err
}

func formatServeRatio(referenceName string, serve, reference time.Duration) string {
	return fmt.Sprintf("%.2fx the speed on %s: %s with `hbrun serve`, against %s",
		computeRatio(reference, serve), referenceName, formatDuration(serve), formatDuration(reference))
}

// A peerServer is a server that the peer runs against.
type peerServer struct {
	name, address string
	client        target.Target
	peer          peer
	pid           int
}

// runPeer adds the server's CPU time to the sample, which shows whether the peer itself is the bottleneck.
func (server peerServer) runPeer(ctx context.Context, s tableShape, w workload) (sample, error) {
	serverProcess := &process.Process{Pid: int32(server.pid)}
	before, beforeErr := serverProcess.TimesWithContext(ctx)
	measured, runErr := server.peer.runCommand(ctx, useArchiveFlag, s, w, w.settings[0])
	after, afterErr := serverProcess.TimesWithContext(ctx)
	if err := errors.Join(beforeErr, runErr, afterErr); err != nil {
		return sample{}, err
	}
	measured.serverCPU = time.Duration((after.User + after.System - before.User - before.System) * float64(time.Second))
	return measured, nil
}

// measureServeThroughput compares the times that the peer reports for the two servers.
func (b *benchmark) measureServeThroughput(ctx context.Context) (err error) {
	s := b.scaleShape(tableShape{Table: "serve", Rows: 400_000, Columns: 1, ValueSize: 100, Regions: 4})
	formatName := func(w workload) string { return "PerformanceEvaluation, " + formatCount(s.Rows) + " rows: " + w.name }
	workloads := slices.DeleteFunc([]workload{loadWorkload, scanWorkload, batchGetWorkload, singleGetWorkload},
		func(w workload) bool { return !b.isSelected(formatName(w)) })
	if len(workloads) == 0 {
		return nil
	}
	if err := b.writeScenarios(s); err != nil {
		return err
	}
	if err := b.runWithTable(ctx, s, func(target.Table) error { return b.ensurePeer(ctx, s) }); err != nil {
		return err
	}
	server, err := serveprocess.StartServer(ctx, b.binary, b.log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.StopServer()) }()
	serve := peerServer{name: "hbrun serve", address: "zk://" + server.ZK, peer: *b.peer, pid: server.GetPID()}
	serve.peer.site = filepath.Join(server.ConfDirectory, siteconfig.FileName)
	serve.client, err = connect.OpenTarget(ctx, serve.address, connect.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, serve.client.Close()) }()
	local := peerServer{name: "HBase", address: "zk://" + b.server.ZK, client: b.client, peer: *b.peer, pid: b.server.GetPID()}

	compareServers := func(w workload, runOnce func(peerServer, workload) (sample, error)) error {
		var runFuncs []runFunc
		for _, compared := range []peerServer{serve, local} {
			runFuncs = append(runFuncs, b.wrapWithLogging(w.name+", "+compared.name, func() (sample, error) { return runOnce(compared, w) }))
		}
		if _, err := measureMedians(1, runFuncs...); err != nil { // warms up HBase's JIT compiler and block cache
			return err
		}
		medianSamples, err := measureMedians(b.rounds, runFuncs...)
		if err == nil {
			onServe, onHBase := medianSamples[0], medianSamples[1]
			b.addSummaryRow(formatName(w), fmt.Sprintf("%s. Server CPU: %s against %s", formatServeRatio("HBase", onServe.selfReported, onHBase.selfReported),
				formatDuration(onServe.serverCPU), formatDuration(onHBase.serverCPU)))
		}
		return err
	}
	runPeer := func(compared peerServer, w workload) (sample, error) { return compared.runPeer(ctx, s, w) }
	runLoad := func(compared peerServer, w workload) (measured sample, err error) {
		err = runWithClientTable(ctx, compared.client, s, func(table target.Table) error {
			measured, err = runPeer(compared, w)
			if err != nil {
				return err
			}
			return checkPeerRows(ctx, s, table)
		})
		return measured, err
	}
	if workloads[0].name == loadWorkload.name {
		if err := compareServers(loadWorkload, runLoad); err != nil || len(workloads) == 1 {
			return err
		}
		workloads = workloads[1:]
	}
	return b.runWithFilledTable(ctx, serve, s, func() error {
		return b.runWithFilledTable(ctx, local, s, func() error {
			for _, w := range workloads {
				if err := compareServers(w, runPeer); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// runWithFilledTable calls use while server has a table with every row of s.
func (b *benchmark) runWithFilledTable(ctx context.Context, server peerServer, s tableShape, use func() error) error {
	return runWithClientTable(ctx, server.client, s, func(target.Table) error {
		for _, file := range []string{"fill.yaml", scanWorkload.file} {
			if _, err := b.measureRun(ctx, server.address, "--allow-writes", filepath.Join(b.workDirectory, s.Table, file)); err != nil {
				return err
			}
		}
		return use()
	})
}
