package hbase

import (
	"slices"
	"time"
)

// MutationKind is the operation of a Mutation.
type MutationKind int

// The mutation kinds.
const (
	Put MutationKind = iota
	Delete
	Increment
	Append
	// RowMutations applies Mutation.Parts together.
	RowMutations
)

// Durability specifies how a server writes a mutation to its write-ahead log. The values are HBase's.
type Durability int

// The durabilities.
const (
	DefaultDurability Durability = iota // the table's
	SkipWAL
	AsyncWAL
	SyncWAL
	FsyncWAL
)

// DurabilityNames has HBase's name of each Durability.
var DurabilityNames = []string{"USE_DEFAULT", "SKIP_WAL", "ASYNC_WAL", "SYNC_WAL", "FSYNC_WAL"}

// A Mutation is an atomic write to one row. Row must pass ValidateRow.
type Mutation struct {
	Kind MutationKind
	Row  []byte
	// Cells are in the order that the user specified. For a Delete they are delete markers:
	// TypeDeleteVersion at LatestTimestamp deletes the newest version, and an empty block deletes the
	// row. A Put may also contain delete markers. For an Increment each value is the 8-byte amount.
	Cells Block
	// Timestamp is the maximum timestamp that a row delete affects. Otherwise it is LatestTimestamp.
	Timestamp int64
	// TTL, if positive, is the time to live of the written cells. Otherwise the cells of an Increment or
	// Append inherit the TTL of the version that they read.
	TTL time.Duration
	// Check, if set, makes the mutation conditional.
	Check *Check
	// Parts replace Cells in a RowMutations. They have the same Row and Durability, and no Check. They get
	// the same server timestamp, and none sees the cells of another.
	Parts      []Mutation
	Durability Durability
	// TimeRange, if set, restricts the versions that an Increment or Append reads.
	TimeRange *TimeRange
	// OmitsResult makes an Increment or Append return no cells.
	OmitsResult bool
	// ReturnsTags appends its TTL tag to each cell that an Increment or Append returns.
	ReturnsTags bool
}

// ListParts returns the Parts of a RowMutations, or else a copy of m.
func (m *Mutation) ListParts() []Mutation {
	if m.Kind == RowMutations {
		return m.Parts
	}
	return []Mutation{*m}
}

// HasDelta reports whether m is, or has a part that is, an Increment or an Append.
func (m *Mutation) HasDelta() bool {
	return m.Kind.ReturnsCells() || slices.ContainsFunc(m.Parts, func(part Mutation) bool { return part.Kind.ReturnsCells() })
}

// ReturnsCells reports whether the result of this kind of mutation contains the written cells.
func (k MutationKind) ReturnsCells() bool { return k == Increment || k == Append }

// MutationResult is the response to a Mutation.
type MutationResult struct {
	// Applied is false only if the Check evaluated to false.
	Applied bool
	// Cells are the new cells of an Increment or Append, in HBase's order. For a RowMutations, they are
	// those of each part in turn.
	Cells Block
	// LostAttempts counts the earlier attempts that got no response, and may have been applied.
	LostAttempts int
	// Warning has the same meaning as ReadStats.Warning.
	Warning string
}
