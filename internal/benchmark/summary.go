package main

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/connect"
)

func (b *benchmark) getScenarioPath(name string) string {
	return filepath.Join(b.moduleDirectory, "scenarios", name+".yaml")
}

func (b *benchmark) buildCalllogArgs(users, callsEach int) []string {
	return []string{b.getScenarioPath("calllog"), "--var", fmt.Sprint("subscribers=", users), "--var", fmt.Sprint("calls_each=", callsEach)}
}

func (b *benchmark) measureEmbedded(ctx context.Context) error {
	small := filepath.Join(b.workDirectory, "small")
	if err := os.RemoveAll(small); err != nil { // a -keep directory may have more files from another -scale
		return err
	}
	for i := range b.scaleCount(200) {
		if _, err := b.renderTemplate("small.yaml", i, "small", fmt.Sprintf("%03d.yaml", i)); err != nil {
			return err
		}
	}
	for _, t := range []struct {
		name string
		args []string
	}{
		{"The four data models", []string{b.getScenarioPath("mblog"), b.getScenarioPath("calllog"), b.getScenarioPath("invertindex"), b.getScenarioPath("webpages")}},
		{formatCount(b.scaleCount(200)) + " small scenarios", []string{small}},
		{"calllog with " + formatCount(b.scaleCount(1000)*1000) + " calls", b.buildCalllogArgs(b.scaleCount(1000), 1000)},
	} {
		if err := b.measureSummaryRow(t.name+", embedded", func() (sample, error) { return b.measureRun(ctx, connect.Embedded, t.args...) }); err != nil {
			return err
		}
	}
	return b.measureRepeatedQuery(ctx, "embedded", connect.Embedded)
}

// measureSummaryRow adds the median of runOnce to the summary, after one warm-up run.
func (b *benchmark) measureSummaryRow(name string, runOnce runFunc) error {
	if !b.isSelected(name) {
		return nil
	}
	if _, err := runOnce(); err != nil {
		return err
	}
	medianSamples, err := measureMedians(b.rounds, runOnce)
	if err == nil {
		b.addSummaryRow(name, medianSamples[0].String())
	}
	return err
}

func (b *benchmark) measureServerStart(ctx context.Context) error {
	dir := filepath.Join(b.tempDirectory, "started")
	return b.measureSummaryRow("`hbrun hbase start`, with the jars cached", func() (sample, error) {
		start := exec.CommandContext(ctx, b.binary, "hbase", "start")
		start.Env = append(os.Environ(), localhbase.DirVariable+"="+dir)
		measured, err := measureCommand(start)
		_, stopErr := localhbase.StopServer(context.WithoutCancel(ctx), localhbase.Options{Dir: dir})
		return sample{wall: measured.wall}, errors.Join(err, stopErr) // the command's CPU and memory exclude the server's
	})
}

// A timedStep is a step of hbrun's JSON report.
type timedStep struct {
	Name     string `json:"name"`
	Action   string `json:"action"`
	Duration int64  `json:"duration_ns"`
}

// measureRepeatedQuery compares the duration of calllog's per-user query with that of its load.
func (b *benchmark) measureRepeatedQuery(ctx context.Context, targetLabel, targetName string) error {
	const callsEach, query = 100, "March, newest first"
	users := b.scaleCount(10_000)
	name := fmt.Sprintf("A query for each of %s users over %s records, %s", formatCount(users), formatCount(users*callsEach), targetLabel)
	if !b.isSelected(name) {
		return nil
	}
	type times struct{ load, query time.Duration }
	rounds := make([]times, b.rounds)
	for i := range rounds {
		steps, err := b.timeSteps(ctx, targetName, b.buildCalllogArgs(users, callsEach))
		if err != nil {
			return err
		}
		for _, step := range steps {
			if step.Action == "load" {
				rounds[i].load += time.Duration(step.Duration)
			} else if step.Name == query {
				rounds[i].query = time.Duration(step.Duration)
			}
		}
		if rounds[i].load == 0 || rounds[i].query == 0 {
			return fmt.Errorf("calllog has no load or no step named %q", query)
		}
	}
	load, queries := computeMedian(rounds, func(t times) time.Duration { return t.load }), computeMedian(rounds, func(t times) time.Duration { return t.query })
	b.addSummaryRow(name, fmt.Sprintf("%.2fx the load time: %s after %s", computeRatio(queries, load), formatDuration(queries), formatDuration(load)))
	return nil
}

func (b *benchmark) timeSteps(ctx context.Context, targetName string, args []string) ([]timedStep, error) {
	path := filepath.Join(b.tempDirectory, "report.json")
	if _, err := b.measureRun(ctx, targetName, append(args, "--json", path)...); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var report struct {
		Scenarios [1]struct {
			Steps []timedStep `json:"steps"`
		} `json:"scenarios"`
	}
	err = json.Unmarshal(text, &report)
	return report.Scenarios[0].Steps, err
}

func (b *benchmark) measureScaling(ctx context.Context) error {
	address, err := b.ensureServer(ctx)
	if err != nil {
		return err
	}
	if err := b.measureRepeatedQuery(ctx, "HBase", address); err != nil {
		return err
	}
	return b.measureTenMillionRows(ctx)
}

// measureTenMillionRows loads and verifies ten million rows once, and compares the time per row with that for one
// million.
func (b *benchmark) measureTenMillionRows(ctx context.Context) error {
	smallShape := b.scaleShape(tableShape{Table: "million", Rows: 1_000_000, Columns: 1, ValueSize: 100, Regions: 4})
	largeShape := smallShape
	largeShape.Table, largeShape.Rows = "ten_million", 10*smallShape.Rows
	name := formatCount(largeShape.Rows) + " rows loaded and verified, HBase"
	if !b.isSelected(name) {
		return nil
	}
	if err := errors.Join(b.writeScenarios(smallShape), b.writeScenarios(largeShape)); err != nil {
		return err
	}
	roundTrip := func(s tableShape) runFunc {
		return b.wrapWithLogging(s.String(), func() (measured sample, err error) {
			err = b.runWithTable(ctx, s, func(target.Table) error {
				measured, err = b.measureScenario(ctx, s, "round-trip.yaml")
				return err
			})
			return measured, err
		})
	}
	runs, err := measureMedians(1, roundTrip(smallShape), roundTrip(smallShape), roundTrip(largeShape)) // the first run warms up the server
	if err != nil {
		return err
	}
	slowdown := computeRatio(runs[2].wall, 10*runs[1].wall)
	b.addSummaryRow(name, fmt.Sprintf("%s; %.2fx the time per row of a tenth as many", runs[2], slowdown))
	return nil
}
