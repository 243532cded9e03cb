package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

const (
	entryZNodePrefix = "hbrun-run-"
	// watchProbeInterval bounds the time to notice that ZooKeeper is unreachable, which fires no watch.
	watchProbeInterval = 5 * time.Second
)

// An ephemeralStore stores each entry in an ephemeral child of HBase's parent znode. It has no
// directory of its own, because a persistent znode would remain after a killed run.
type ephemeralStore struct{ *Cluster }

// GetEphemeralStore implements target.Coordinator.
func (c *Cluster) GetEphemeralStore() (target.EphemeralStore, error) {
	if c.zooKeeper == nil {
		return nil, &hbase.UnsupportedError{Target: "a target without ZooKeeper", Feature: "--partition", Hint: "use a zk:// target"}
	}
	return ephemeralStore{c}, nil
}

func (s ephemeralStore) getZNode(name string) string {
	return path.Join(s.parentZNode, entryZNodePrefix+name)
}

func (s ephemeralStore) CreateEntry(ctx context.Context, name string, data []byte) error {
	z, znode := s.zooKeeper, s.getZNode(name)
	return s.RunWithRetries(ctx, func() error {
		_, err := z.executeRequest(ctx, func() (string, *zk.Stat, error) {
			created, err := z.conn.Create(znode, data, zk.FlagEphemeral, zk.WorldACL(zk.PermRead))
			return created, nil, err
		})
		if errors.Is(err, zk.ErrNoAuth) {
			return fmt.Errorf("ZooKeeper denies permission to create the znode %s, which --partition requires", znode)
		}
		if !errors.Is(err, zk.ErrNodeExists) {
			return err
		}
		// An earlier attempt, whose response was lost, may have created it.
		existing, err := z.getData(ctx, znode)
		if errors.Is(err, zk.ErrNoNode) || err == nil && !bytes.Equal(existing, data) {
			return target.ErrEntryExists
		}
		return err
	})
}

func (s ephemeralStore) DeleteEntry(ctx context.Context, name string) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout/5)
	defer cancel()
	s.zooKeeper.deleteEphemeralZNode(ctx, s.getZNode(name))
}

func (s ephemeralStore) ListEntries(ctx context.Context, prefix string) (names []string, err error) {
	var children []string
	err = s.RunWithRetries(ctx, func() error {
		children, err = s.zooKeeper.listChildren(ctx, s.parentZNode)
		return err
	})
	for _, child := range children {
		if strings.HasPrefix(child, entryZNodePrefix+prefix) {
			names = append(names, strings.TrimPrefix(child, entryZNodePrefix))
		}
	}
	return names, err
}

func (s ephemeralStore) WaitForEntry(ctx context.Context, name string) (data []byte, err error) {
	for {
		if err := s.waitForExistence(ctx, s.getZNode(name), true); err != nil {
			return nil, err
		}
		err = s.RunWithRetries(ctx, func() error {
			data, err = s.zooKeeper.getData(ctx, s.getZNode(name))
			return err
		})
		if !errors.Is(err, zk.ErrNoNode) {
			return data, err
		}
	}
}

func (s ephemeralStore) WaitForDeletion(ctx context.Context, name string) error {
	return s.waitForExistence(ctx, s.getZNode(name), false)
}

func (s ephemeralStore) waitForExistence(ctx context.Context, znode string, shouldExist bool) error {
	type existence struct {
		exists bool
		events <-chan zk.Event
	}
	z := s.zooKeeper
	var state existence
	for {
		err := s.RunWithRetries(ctx, func() (err error) {
			if state.events != nil { // the library retains each watch until it fires
				state.exists, err = z.hasZNode(ctx, znode)
				return err
			}
			state, err = z.executeRequest(ctx, func() (existence, *zk.Stat, error) {
				exists, stat, events, err := z.conn.ExistsW(znode)
				return existence{exists, events}, stat, err
			})
			return err
		})
		if err != nil || state.exists == shouldExist {
			return err
		}
		select {
		case event := <-state.events:
			if event.Type == zk.EventNodeDeleted && !shouldExist {
				return nil // even if another process has created the znode again
			}
			state.events = nil
		case <-time.After(watchProbeInterval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
