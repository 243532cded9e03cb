// Package runner is the stable Go API of hbrun. Run executes scenario files as a suite, Test
// executes them as subtests, and Check validates them without executing them.
package runner

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/report"
	"github.com/hbrun/hbrun/internal/target/connect"
)

// Options correspond to the flags of hbrun run. The zero value runs every scenario on the embedded engine.
type Options struct {
	// Target is embedded, local, a zk://, hbase+rpc:// or thrift:// URL, or the path of an hbase-site.xml.
	Target string
	// Vars override the scenarios' vars. Each value is parsed as an unquoted YAML scalar.
	Vars map[string]string
	// Seed, if not nil, overrides the scenarios' seeds.
	Seed *int64
	// Tags selects the scenarios that have any of the tags. A tag with the prefix ! excludes scenarios.
	Tags []string
	// Shard, from 1 to Shards, selects one of Shards equal parts of the suite.
	Shard, Shards int
	// Partition, from 1 to Partitions, makes this call one of Partitions that execute each scenario
	// together. They find each other by RunID, and wait up to JoinTimeout (default 2 minutes) for that.
	Partition, Partitions int
	RunID                 string
	JoinTimeout           time.Duration
	// Jobs is the maximum number of concurrent scenarios. The default is GOMAXPROCS.
	Jobs int
	// Timeout, if above 0, limits the duration of each scenario.
	Timeout time.Duration
	// Keep disables the removal of tables and run.dir.
	Keep bool
	// Namespace is an existing namespace for the tables. By default each scenario creates its own.
	Namespace string
	// AllowExec permits exec steps, and AllowWrites permits writes to existing tables.
	AllowExec, AllowWrites bool
	// AllowExport lists directories that export may write to, in addition to the scenario's
	// directory and run.dir.
	AllowExport []string
	// Shadow also executes every step on the embedded engine, and fails a step if the results differ.
	Shadow bool
	// Strict turns warnings into failures.
	Strict bool
	// Update writes actual results into expectations that are empty, or literal and failing.
	Update bool
	// UpdateEmpty implies Update, and also permits it to write nil or an empty result.
	UpdateEmpty bool

	// Finished, if not nil, is called with each scenario's result, in suite order and never concurrently.
	Finished func(*Scenario)
	// Progress, if not nil, receives the progress of loads, scans and workloads.
	Progress ProgressReporter
}

func (o *Options) validate() error {
	switch {
	case o.Jobs < 0:
		return fmt.Errorf("jobs must be at least 1, not %d", o.Jobs)
	case o.Timeout < 0:
		return fmt.Errorf("the timeout %s is negative", o.Timeout)
	case o.Shards < 0 || o.Shard < min(o.Shards, 1) || o.Shard > o.Shards:
		return fmt.Errorf("invalid shard %d of %d: expected a shard from 1 to the shard count", o.Shard, o.Shards)
	case o.Shadow && o.isEmbedded():
		return errors.New("--shadow compares a real HBase with the embedded engine, so it needs a --target such as local")
	}
	return cmp.Or(connect.ValidateTarget(o.Target), o.validatePartition())
}

func (o *Options) isEmbedded() bool { return o.Target == "" || o.Target == connect.Embedded }

func (o *Options) toExecutorOptions() executor.Options {
	return executor.Options{
		Seed: o.Seed, Vars: o.Vars, Keep: o.Keep, Namespace: o.Namespace, Progress: o.Progress,
		AllowExec: o.AllowExec, AllowWrites: o.AllowWrites, ExportDirectories: o.AllowExport, AllowUnchecked: o.Shadow,
		Update: o.Update || o.UpdateEmpty, UpdateEmpty: o.UpdateEmpty, ParseTarget: o.parseOtherTarget,
	}
}

// WriteText writes a scenario's result in the format of hbrun run.
func WriteText(w io.Writer, scenario *Scenario) {
	report.NewTextWriter(w, report.TextOptions{}).WriteScenario(scenario)
}

// WriteJUnit writes JUnit XML, with a test case for each step.
func WriteJUnit(w io.Writer, run *Result) error { return report.WriteJUnit(w, run) }

// WriteJSON writes the versioned JSON report.
func WriteJSON(w io.Writer, run *Result) error { return report.WriteJSON(w, run) }

// WriteHTML writes a self-contained HTML page.
func WriteHTML(w io.Writer, run *Result) error { return report.WriteHTML(w, run) }
