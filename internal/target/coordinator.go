package target

import (
	"context"
	"errors"

	"github.com/hbrun/hbrun/internal/hbase"
)

// A Coordinator is a Target on which several processes can execute one run together.
type Coordinator interface {
	// GetEphemeralStore returns a *hbase.UnsupportedError if the target has no ZooKeeper.
	GetEphemeralStore() (EphemeralStore, error)
	// DropAbandonedTables drops each of the tables, and then its namespace, if a run created it and
	// has ended without removing it.
	DropAbandonedTables(context.Context, []hbase.TableName) error
}

// EntrySizeLimit is the maximum size of an entry. ZooKeeper rejects a request of 1 MiB.
const EntrySizeLimit = 512 << 10

// ErrEntryExists is the error of CreateEntry if the entry exists with other data.
var ErrEntryExists = errors.New("the entry exists")

// An EphemeralStore has immutable entries that all clients of a cluster can read. The cluster deletes
// an entry when the process that created it has ended or cannot be reached. It is safe for concurrent use.
type EphemeralStore interface {
	CreateEntry(ctx context.Context, name string, data []byte) error
	// DeleteEntry ignores errors, because the entry also ends with the process.
	DeleteEntry(ctx context.Context, name string)
	// ListEntries returns the names that start with prefix.
	ListEntries(ctx context.Context, prefix string) ([]string, error)
	// WaitForEntry returns the entry's data as soon as the entry exists.
	WaitForEntry(ctx context.Context, name string) ([]byte, error)
	// WaitForDeletion returns as soon as the entry does not exist.
	WaitForDeletion(ctx context.Context, name string) error
}
