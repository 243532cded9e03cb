// Package target defines the interfaces that every HBase backend implements. Package targettest
// checks an implementation against them.
//
// Methods return three kinds of error: a *hbase.RequestError if HBase rejected the request, a
// *hbase.UnsupportedError if the target cannot execute it, and any other error if the call failed.
package target

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
)

// ErrUnknownOutcome is wrapped by the error of a write whose response was lost and that cannot
// safely be retried. The write may or may not have been applied.
var ErrUnknownOutcome = errors.New("the outcome is unknown")

// A Target is an HBase backend that scenarios run against. It is safe for concurrent use.
type Target interface {
	// CheckFeature returns a *hbase.UnsupportedError if the feature is unsupported, or else nil.
	CheckFeature(Feature) error
	GetServerInfo() ServerInfo
	// OpenSession starts the session of one scenario.
	OpenSession(context.Context, SessionOptions) (Session, error)
	// Close releases the target's connections. It drops no table.
	Close() error
}

// ServerInfo identifies what a target is connected to. It is empty for the embedded engine.
type ServerInfo struct {
	// Address is a ZooKeeper quorum with its znode, or a gateway's host:port.
	Address string
	// Version is HBase's version, or "" if the protocol cannot report it.
	Version string
}

// SessionOptions determine the names and the lifetime of a session's tables.
type SessionOptions struct {
	// ID is unique to one run of one scenario, and consists of lowercase letters and digits.
	ID string
	// Namespace, if set, is an existing namespace to use instead of creating one.
	Namespace string
	// Keep retains the tables when the session closes.
	Keep bool
	// ReadOnly promises that the session opens only existing tables and never writes, so that it needs no lease.
	ReadOnly bool
}

// A Session owns the tables of one scenario. It is safe for concurrent use.
type Session interface {
	// OpenTable creates a table, or opens it if the schema's Ownership is hbase.Existing.
	OpenTable(context.Context, hbase.Schema) (Table, error)
	GetClock() Clock
	// GetEnvironment returns the NAME=value pairs that a subprocess needs to connect to the cluster.
	GetEnvironment() ([]string, error)
	// Close drops the tables and namespaces that the session created, even if the context is
	// already canceled. A second call does nothing.
	Close(context.Context) error
}

// A Table is safe for concurrent use. The caller owns the blocks that it returns, and it never
// modifies the blocks that it receives.
type Table interface {
	// GetName returns the table's name on the server, qualified by any non-default namespace.
	GetName() string
	RowReader
	RowWriter
	TableAdmin
}

// A RowReader reads the rows of one table.
type RowReader interface {
	// Get returns one block per key, which is empty if the row does not exist.
	Get(ctx context.Context, keys [][]byte, query hbase.Query) ([]hbase.Block, hbase.ReadStats, error)
	// Scan calls emit with batches of complete rows, and returns the first error from emit.
	// It holds no lock while emit runs.
	Scan(ctx context.Context, scan hbase.Scan, emit func(rows hbase.Block) error) (hbase.ReadStats, error)
}

// A RowWriter writes the rows of one table.
type RowWriter interface {
	Mutate(context.Context, hbase.Mutation) (hbase.MutationResult, error)
	// Load writes blocks of puts, which it may retain, and returns the first error from blocks.
	// A row's cells may arrive in any order and in several blocks. If two cells have the same row,
	// column and timestamp, either may be stored.
	Load(ctx context.Context, blocks iter.Seq2[hbase.Block, error], options LoadOptions) error
}

// A TableAdmin administers one table. Each method returns when the operation has completed.
type TableAdmin interface {
	Flush(context.Context) error
	// Compact runs a major compaction.
	Compact(context.Context) error
	// Truncate deletes all rows and preserves the region boundaries. It fails for a table that the
	// session did not create.
	Truncate(context.Context) error
	Describe(context.Context) (hbase.Description, error)
	// Alter changes families and attributes, and flushes the table.
	Alter(context.Context, hbase.Alteration) error
	RegionAdmin
}

// A RegionAdmin changes the regions of one table. Each method flushes the regions that it closes, and
// concurrent reads and writes only wait for them. Split and Merge also compact the new regions, as
// HBase does in the background.
type RegionAdmin interface {
	// Split divides a region at row, or as PlanSplit selects if row is empty. It returns the new boundary.
	Split(ctx context.Context, row []byte) (boundary []byte, _ error)
	// Merge joins the two regions that PlanMerge selects, and returns the boundary that was between them.
	Merge(ctx context.Context, row []byte) (boundary []byte, _ error)
	// Move closes the region that contains row, or each region if row is empty, and opens it on another
	// server. If there is none, it opens it on the same server.
	Move(ctx context.Context, row []byte) error
}

// LoadOptions select how RowWriter.Load writes.
type LoadOptions struct {
	// Bulk writes HFiles and bulk-loads them.
	Bulk bool
	// Durability and TTL are those of each put, as in hbase.Mutation. A bulk load must have neither.
	Durability hbase.Durability
	TTL        time.Duration
}
