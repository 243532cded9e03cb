package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/localhbase"
)

// A peer runs HBase's PerformanceEvaluation.
type peer struct {
	runtime          localhbase.Runtime
	site, logging    string // paths
	classDataArchive string
	securityFlags    []string
}

// A peerSetting is one configuration of the peer.
type peerSetting struct {
	threads int
	// quickJIT restricts the JVM to the C1 compiler, which is faster for short runs or few cores.
	quickJIT bool
	// options are the client's -D properties, followed by the peer's options.
	options string
}

const (
	quickJITFlag   = "-XX:TieredStopAtLevel=1"
	useArchiveFlag = "-XX:SharedArchiveFile="
)

func (s peerSetting) String() string {
	options := strings.Fields(s.options)
	if s.quickJIT {
		options = append(options, quickJITFlag)
	}
	if len(options) == 0 {
		return fmt.Sprintf("threads: %d", s.threads)
	}
	return fmt.Sprintf("threads: %d, `%s`", s.threads, strings.Join(options, " "))
}

// runPeer measures one peer command on an existing table.
func (b *benchmark) runPeer(ctx context.Context, s tableShape, w workload, candidate peerSetting) (sample, error) {
	if err := b.ensurePeer(ctx, s); err != nil {
		return sample{}, err
	}
	return b.peer.runCommand(ctx, useArchiveFlag, s, w, candidate)
}

// ensurePeer creates a class data sharing archive from a short run on the existing table of s, which
// reduces the peer's startup time.
func (b *benchmark) ensurePeer(ctx context.Context, s tableShape) (err error) {
	if b.peer != nil {
		return nil
	}
	p := &peer{
		site: filepath.Join(b.server.GetClientConfDir(), "hbase-site.xml"), classDataArchive: filepath.Join(b.tempDirectory, "peer.jsa"),
		securityFlags: b.server.GetSecurityFlags(),
	}
	p.runtime, err = localhbase.FindRuntime(ctx, nil, localhbase.BenchmarkJars)
	if err != nil {
		return err
	}
	if b.variant.Security.Kerberos { // Hadoop reads core-site.xml only from the class path
		p.runtime.ClassPath = append(p.runtime.ClassPath, b.server.GetClientConfDir())
	}
	p.logging, err = b.renderTemplate("log4j.properties", nil, "log4j.properties")
	if err != nil {
		return err
	}
	s.Rows = 1000
	b.peer = p
	_, err = p.runCommand(ctx, "-XX:ArchiveClassesAtExit=", s, workload{command: "randomRead"}, peerSetting{threads: 1, options: "--multiGet=10"})
	return err
}

func (p *peer) runCommand(ctx context.Context, archiveFlag string, s tableShape, w workload, candidate peerSetting) (sample, error) {
	jvm := []string{
		"-XX:+IgnoreUnrecognizedVMOptions", // a JDK before 13 cannot make the archive
		archiveFlag + p.classDataArchive, "-XX:+UseParallelGC", "-Xmn256m", "-Dlog4j.configuration=file:" + p.logging,
	}
	if candidate.quickJIT {
		jvm = append(jvm, quickJITFlag)
	}
	args := slices.Concat(jvm, p.securityFlags,
		[]string{"org.apache.hadoop.hbase.PerformanceEvaluation", "-conf", p.site},
		strings.Fields(candidate.options), strings.Fields(w.options),
		[]string{
			"--nomapred", "--table=" + s.Table, fmt.Sprint("--rows=", s.Rows/candidate.threads),
			fmt.Sprint("--columns=", s.Columns), fmt.Sprint("--valueSize=", s.ValueSize),
			"--addColumns=false", // complete rows, as hbrun requests them
			"--period=" + strconv.Itoa(s.Rows), w.command, strconv.Itoa(candidate.threads),
		})
	measured, err := measureCommand(p.runtime.BuildCommand(ctx, "", args...))
	if err != nil {
		return measured, err
	}
	// The peer truncates 1/sampleRate in single precision, so verify the interval that it used.
	if expectedMessage := fmt.Sprintf("Sampling 1 every %d out", rowsPerGet); strings.Contains(w.options, sampleRateFlag) && !bytes.Contains(measured.output, []byte(expectedMessage)) {
		return measured, fmt.Errorf("PerformanceEvaluation did not send %d gets:\n%s", s.CountGets(), measured.output)
	}
	measured.selfReported, err = parseReportedTime(measured.output)
	return measured, err
}

// parseReportedTime returns the duration of the slowest thread, which excludes JVM startup and connection setup.
func parseReportedTime(output []byte) (time.Duration, error) {
	match := regexp.MustCompile(`duration \]\s+Min: \d+ms\s+Max: (\d+ms)`).FindSubmatch(output)
	if match == nil {
		return 0, errors.New("PerformanceEvaluation printed no timing:\n" + string(output))
	}
	return time.ParseDuration(string(match[1]))
}
