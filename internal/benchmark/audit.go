package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/target"
)

const auditedCopy = "audited_copy"

//go:embed files/audit/pom.xml
var jobRunnerPOM []byte

// A mapReduceRunner runs HBase's MapReduce tools in one JVM each, with Hadoop's local job runner.
type mapReduceRunner struct {
	runtime                   localhbase.Runtime
	site, logging, workingDir string
}

// A toolRun is one command of a MapReduce tool, and the job counter that must equal the number of rows.
type toolRun struct {
	class, counter string
	args           []string
}

// measureAudit compares each with RowCounter, and same_as with HashTable and SyncTable's dry run.
func (b *benchmark) measureAudit(ctx context.Context) error {
	s := b.scaleShape(tableShape{Table: "audited", Rows: 1_000_000, Columns: 3, Regions: 4})
	copyShape := s
	copyShape.Table = auditedCopy
	for _, name := range []string{"tables.yaml", "fill.yaml", "each.yaml", "same-as.yaml"} {
		if _, err := b.renderTemplate("audit/"+name, s, s.Table, name); err != nil {
			return err
		}
	}
	return b.runWithTable(ctx, s, func(target.Table) error {
		return b.runWithTable(ctx, copyShape, func(target.Table) error {
			if _, err := b.measureScenario(ctx, s, "fill.yaml"); err != nil {
				return err
			}
			return b.compareAudits(ctx, s)
		})
	})
}

func (b *benchmark) compareAudits(ctx context.Context, s tableShape) (err error) {
	tools := &mapReduceRunner{site: filepath.Join(b.server.GetConfDir(), "hbase-site.xml"), workingDir: filepath.Join(b.tempDirectory, "mapreduce")}
	tools.runtime, err = localhbase.FindRuntime(ctx, nil, localhbase.BenchmarkJars)
	if err != nil {
		return err
	}
	tools.runtime, err = tools.runtime.AddJars(ctx, jobRunnerPOM, "mapreduce")
	if err != nil {
		return err
	}
	tools.logging, err = b.renderTemplate("audit/log4j.properties", nil, s.Table, "log4j.properties")
	if err != nil {
		return err
	}
	hashes := filepath.Join(tools.workingDir, "hashes")
	var rows [][]string
	for _, audit := range []struct {
		name, file, peerName string
		peerRuns             []toolRun
	}{
		{"each", "each.yaml", "RowCounter", []toolRun{{"RowCounter", "ROWS", []string{s.Table}}}},
		{"same_as", "same-as.yaml", "HashTable and SyncTable", []toolRun{
			{"HashTable", "Map input records", []string{s.Table, hashes}},
			{"SyncTable", "Map input records", []string{"--dryrun=true", hashes, s.Table, auditedCopy}},
		}},
	} {
		if !b.isSelected(audit.name) {
			continue
		}
		runHbrun := b.wrapWithLogging(audit.name+", hbrun", func() (sample, error) { return b.measureScenario(ctx, s, audit.file) })
		newPeerRunFunc := func(setting peerSetting) runFunc {
			return b.wrapWithLogging(fmt.Sprintf("%s, peer (%s)", audit.name, setting), func() (sample, error) { return tools.runTools(ctx, s, setting, audit.peerRuns) })
		}
		if _, err := runHbrun(); err != nil { // warms up the server
			return err
		}
		// The first run of each tool also writes its class data sharing archive, so that setting is repeated.
		best, err := findFastestSetting(workload{settings: []peerSetting{{s.Regions, true, ""}, {s.Regions, true, ""}, {s.Regions, false, ""}, {1, true, ""}}}, newPeerRunFunc)
		if err != nil {
			return err
		}
		samples, err := measureMedians(b.rounds, runHbrun, newPeerRunFunc(best))
		if err != nil {
			return err
		}
		speedUp := fmt.Sprintf("%.2fx", computeRatio(samples[1].wall, samples[0].wall))
		rows = append(rows, []string{"`" + audit.name + "`", samples[0].String(), audit.peerName, samples[1].String(), speedUp, best.String()})
		b.addSummaryRow("`"+audit.name+"`", fmt.Sprintf("%s the speed of %s, in %s", speedUp, audit.peerName, formatMemory(samples[0].memory)))
	}
	title := fmt.Sprintf("Audits of %s rows of %d cells in %d regions", formatCount(s.Rows), s.Columns, len(s.ListSplits())+1)
	b.printTable(title, []string{"Check", "hbrun", "Peer", "Peer's time", "Speed-up", "Fastest setting"}, rows)
	return nil
}

// runTools returns the total time and the highest memory use of runs.
func (m *mapReduceRunner) runTools(ctx context.Context, s tableShape, setting peerSetting, runs []toolRun) (total sample, err error) {
	if err := errors.Join(os.RemoveAll(filepath.Join(m.workingDir, "hashes")), os.MkdirAll(m.workingDir, 0o755)); err != nil {
		return total, err
	}
	for _, run := range runs {
		jvm := []string{
			"-XX:+AutoCreateSharedArchive", useArchiveFlag + filepath.Join(m.workingDir, run.class+".jsa"),
			"-XX:+UseParallelGC", "-Xmn256m", "-Dlog4j.configuration=file:" + m.logging,
		}
		if setting.quickJIT {
			jvm = append(jvm, quickJITFlag)
		}
		// By default the client polls for the end of the job only every 5 s, and runs one map task at a time.
		properties := []string{
			"-conf", m.site, "-Dhadoop.tmp.dir=" + m.workingDir, "-Dmapreduce.jobtracker.staging.root.dir=" + m.workingDir,
			"-Dmapreduce.client.completion.pollinterval=20", "-Dmapreduce.client.progressmonitor.pollinterval=20",
			"-Dmapreduce.local.map.tasks.maximum=" + strconv.Itoa(setting.threads),
		}
		args := slices.Concat(jvm, []string{"org.apache.hadoop.hbase.mapreduce." + run.class}, properties, run.args)
		measured, err := measureCommand(m.runtime.BuildCommand(ctx, "", args...))
		if err != nil {
			return total, err
		}
		if !regexp.MustCompile(fmt.Sprintf(`\b%s=%d\b`, run.counter, s.Rows)).Match(measured.output) || regexp.MustCompile(`HASHES_NOT_MATCHED=[1-9]`).Match(measured.output) {
			return total, fmt.Errorf("%s did not find %d equal rows:\n%s", run.class, s.Rows, measured.output)
		}
		total.wall, total.cpu, total.memory = total.wall+measured.wall, total.cpu+measured.cpu, max(total.memory, measured.memory)
	}
	return total, nil
}
