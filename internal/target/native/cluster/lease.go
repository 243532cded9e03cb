package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/gofrs/flock"
)

// localRunPrefix starts the ID of a run that has no ZooKeeper. Earlier releases of hbrun do not accept
// such an ID, so their cleanup cannot mistake the missing znode for the end of the run.
const localRunPrefix = "local-"

// ErrUnknownRunState means that a run holds its lease, if at all, where this process cannot read it.
var ErrUnknownRunState = errors.New("the state of the run is unknown")

// A Lease indicates that a run is active. It consists of an ephemeral znode, which all machines can
// read, and a local file lock, which is released immediately if the process is killed.
type Lease struct {
	cluster *Cluster
	lock    *flock.Flock
	// RunID is random, and valid in a file name.
	RunID string
	// IsZNodeDenied is true if ZooKeeper denied permission to create the znode.
	IsZNodeDenied bool
}

// IsValidRunID reports whether runID has the form of Lease.RunID.
func IsValidRunID(runID string) bool {
	return runID != "" && strings.Trim(strings.TrimPrefix(runID, localRunPrefix), "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

func (c *Cluster) getLeaseZNode(runID string) string { return path.Join(c.parentZNode, "hbrun-"+runID) }

func getLeaseFile(runID string) string { return filepath.Join(os.TempDir(), "hbrun-"+runID+".lease") }

// AcquireLease starts the lease of a new run.
func (c *Cluster) AcquireLease(ctx context.Context) (*Lease, error) {
	runID := strings.ToLower(rand.Text())
	if !c.HasZooKeeper() {
		runID = localRunPrefix + runID
	}
	lease := &Lease{cluster: c, RunID: runID, lock: flock.New(getLeaseFile(runID))}
	if lease.lock.Lock() != nil {
		// The file is optional, but an unlocked one would indicate that the run has ended.
		_ = os.Remove(getLeaseFile(runID))
	}
	if !c.HasZooKeeper() {
		return lease, nil
	}
	err := c.RunWithRetries(ctx, func() error { return c.zooKeeper.registerEphemeralZNode(ctx, c.getLeaseZNode(runID)) })
	if err != nil && !errors.Is(err, zk.ErrNoAuth) {
		return nil, errors.Join(err, os.RemoveAll(getLeaseFile(runID)), lease.lock.Close())
	}
	lease.IsZNodeDenied = err != nil
	return lease, nil
}

// GetClusterTime returns ZooKeeper's time, or the local time if the lease znode is unavailable. No RPC
// returns a region server's time, and ZooKeeper's clock is more likely to match it than the local one.
func (l *Lease) GetClusterTime(ctx context.Context) time.Time {
	if !l.cluster.HasZooKeeper() {
		return time.Now()
	}
	ctx, cancel := context.WithTimeout(ctx, l.cluster.timeout/5)
	defer cancel()
	now, err := l.cluster.zooKeeper.updateModificationTime(ctx, l.cluster.getLeaseZNode(l.RunID))
	if err != nil {
		return time.Now()
	}
	return now
}

// Release ends the lease. If a run without ZooKeeper still has resources, its unlocked file remains as
// the only evidence that it has ended.
func (l *Lease) Release(ctx context.Context, hasResources bool) {
	if l.cluster.HasZooKeeper() || !hasResources {
		l.cluster.DeleteLease(ctx, l.RunID)
	}
	_ = l.lock.Close() // the lock also ends with the process
}

// DeleteLease deletes the znode and the file of a run that has ended.
func (c *Cluster) DeleteLease(ctx context.Context, runID string) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout/10) // short, because the znode also expires with its session
	defer cancel()
	if c.HasZooKeeper() {
		c.zooKeeper.deleteEphemeralZNode(ctx, c.getLeaseZNode(runID))
	}
	_ = os.Remove(getLeaseFile(runID)) // exists only on the run's machine
}

// IsRunActive reports whether a run still holds its lease, or returns ErrUnknownRunState.
func (c *Cluster) IsRunActive(ctx context.Context, runID string) (isActive bool, err error) {
	lock := flock.New(getLeaseFile(runID), flock.SetFlag(os.O_RDONLY))
	if wasUnlocked, err := lock.TryRLock(); err == nil {
		return !wasUnlocked, lock.Close()
	}
	if !c.HasZooKeeper() || strings.HasPrefix(runID, localRunPrefix) {
		return false, ErrUnknownRunState
	}
	err = c.RunWithRetries(ctx, func() error {
		isActive, err = c.zooKeeper.hasZNode(ctx, c.getLeaseZNode(runID))
		return err
	})
	return isActive, err
}
