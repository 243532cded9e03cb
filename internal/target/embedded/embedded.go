// Package embedded implements target.Target on an in-process engine.Engine.
package embedded

import (
	"context"
	"sync"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

// Options configure a Target. The zero value selects the defaults.
type Options struct {
	// NewClock creates the clock of each session. The default is a target.VirtualClock.
	NewClock func() target.Clock
	// MemoryLimit is engine.Options.MemoryLimit.
	MemoryLimit int64
	// EnableServer gives each session a network server, which starts on first use, so that other
	// programs can access its tables.
	EnableServer bool
	// LoadsFixtures also creates existing tables, and retains all tables when the session closes.
	// Sessions that declare the same table share it.
	LoadsFixtures bool
}

// A Target owns one engine. The tables that its sessions open have the type *Table.
type Target struct {
	engine  *engine.Engine
	options Options
	// catalogMutex prevents one session from deleting an empty namespace while another one is
	// creating a table in it. It also guards session.tableNames.
	catalogMutex sync.Mutex
	// fixtureSchemas has the first declaration of each table, under Options.LoadsFixtures.
	fixtureSchemas map[hbase.TableName]hbase.Schema
}

// NewTarget returns a target without tables.
func NewTarget(options Options) *Target {
	if options.NewClock == nil {
		options.NewClock = func() target.Clock { return &target.VirtualClock{} }
	}
	return &Target{engine: engine.NewEngine(engine.Options{MemoryLimit: options.MemoryLimit}), options: options, fixtureSchemas: map[hbase.TableName]hbase.Schema{}}
}

var unsupportedFeatureHints = map[target.Feature]string{
	target.Exec:          "use --target local",
	target.Requests:      "run without --shadow",
	target.ExistingTable: "specify their cluster with --target",
	target.Latency:       "measure on a real HBase with --target local",
}

// CheckFeature implements target.Target.
func (t *Target) CheckFeature(feature target.Feature) error {
	hint, isUnsupported := unsupportedFeatureHints[feature]
	isEnabled := t.options.EnableServer && (feature == target.Exec || feature == target.Requests) || t.options.LoadsFixtures && feature == target.ExistingTable
	if !isUnsupported || isEnabled {
		return nil
	}
	err := engine.NewUnsupportedError(string(feature))
	err.Hint = hint
	return err
}

// GetServerInfo implements target.Target.
func (*Target) GetServerInfo() target.ServerInfo { return target.ServerInfo{} }

// OpenSession implements target.Target.
func (t *Target) OpenSession(_ context.Context, options target.SessionOptions) (target.Session, error) {
	return &session{target: t, options: options, clock: t.options.NewClock()}, nil
}

// GetEngine returns the engine that stores the tables of all sessions.
func (t *Target) GetEngine() *engine.Engine { return t.engine }

// Close implements target.Target.
func (t *Target) Close() error { return nil }
