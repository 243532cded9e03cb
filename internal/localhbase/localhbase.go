// Package localhbase runs a real HBase on this machine's loopback interface.
//
// Processes that use the same directory share one server. Two file locks in that directory
// synchronize them: an exclusive lock for each state change, and a shared lock for each lease.
package localhbase

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/support/progress"
)

// Options identify a server and specify how to start it if it is not running.
type Options struct {
	// Dir is the state directory. It defaults to $HBRUN_HBASE_DIR, then to a directory in the user's
	// cache.
	Dir string
	// Settings override the defaults in hbase-site.xml.
	Settings map[string]string
	// Variant selects a subdirectory of Dir, unless it is the default.
	Variant
	// Gateways are the Thrift gateways to start, even if the server is already running.
	Gateways []thriftconfig.Options
	// ExtraServices are further principals SERVICE/localhost for the KDC, each with a credential file SERVICE.keytab.
	ExtraServices []string
	// Plan, if set, replaces the single process of a standalone server.
	Plan     func(*Server) (Plan, error)
	Progress progress.Reporter // may be nil
}

// A stateDir is the directory that contains the lock files and at most one server.
type stateDir string

func (o Options) resolveStateDir() (stateDir, error) {
	if o.Dir != "" {
		dir, err := filepath.Abs(o.Dir)
		return o.getStateDir(dir), err
	}
	dir, err := resolveCacheDir(DirVariable, "hbase")
	return o.getStateDir(dir), err
}

// getServerDir returns a path that is deleted recursively, so its name must not collide with a user's
// directory.
func (directory stateDir) getServerDir() string {
	return filepath.Join(string(directory), "hbrun-server")
}

func (directory stateDir) newLeaseLock() *flock.Flock {
	return flock.New(filepath.Join(string(directory), "users.lock"))
}

// withExclusiveLock loads the server's record and calls action while holding the exclusive lock.
func (directory stateDir) withExclusiveLock(ctx context.Context, action func(*Server) error) error {
	unlock, err := acquireLock(ctx, filepath.Join(string(directory), "change.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	server, err := loadRecord(directory.getServerDir())
	if err != nil {
		return err
	}
	return action(server)
}

// hasLeases reports whether any process holds a lease. The caller must hold the exclusive lock.
func (directory stateDir) hasLeases() (bool, error) {
	leaseLock := directory.newLeaseLock()
	isUnlocked, err := leaseLock.TryLock()
	return !isUnlocked, errors.Join(err, leaseLock.Unlock())
}

// ensureServer starts the server and its gateways if necessary, then calls retainServer before
// releasing the exclusive lock.
func ensureServer(ctx context.Context, options Options, retainServer func(stateDir, *Server) error) (*Server, error) {
	directory, err := options.resolveStateDir()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(string(directory), 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the local HBase directory (set %s to change it): %w", DirVariable, err)
	}
	var server *Server
	err = directory.withExclusiveLock(ctx, func(existing *Server) error {
		server = existing
		if existing.isRunning() {
			err = existing.addGateways(ctx, options)
		} else {
			if err := existing.killAndDelete(); err != nil {
				return err
			}
			server, err = bootstrapServer(ctx, directory, options)
		}
		if err != nil {
			return err
		}
		return retainServer(directory, server)
	})
	if err != nil {
		return nil, err
	}
	return server, nil
}

// StartServer returns the server, starting it if necessary. The server then runs until StopServer.
func StartServer(ctx context.Context, options Options) (*Server, error) {
	return ensureServer(ctx, options, func(_ stateDir, server *Server) error { return server.setPersistent() })
}

func (s *Server) setPersistent() error {
	s.Persistent = true
	return s.saveRecord()
}

// FindServer returns the server, or nil if it is not running. It does not wait for a server that is
// starting.
func FindServer(options Options) (*Server, error) {
	directory, err := options.resolveStateDir()
	if err != nil {
		return nil, err
	}
	return directory.findServer()
}

func (directory stateDir) findServer() (*Server, error) {
	server, err := loadRecord(directory.getServerDir())
	if err != nil || !server.isRunning() {
		return nil, err
	}
	return server, nil
}

// StopServer kills the server, even if it has leases, and deletes its data.
func StopServer(ctx context.Context, options Options) (wasRunning bool, err error) {
	directory, err := options.resolveStateDir()
	if err != nil {
		return false, err
	}
	return directory.stopServer(ctx)
}

func (directory stateDir) stopServer(ctx context.Context) (wasRunning bool, err error) {
	err = directory.withExclusiveLock(ctx, func(server *Server) error {
		wasRunning = server.isRunning()
		return server.killAndDelete()
	})
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return wasRunning, err
}

// A Lease keeps a server running until the lease is released or its process exits.
type Lease struct {
	*Server
	directory stateDir
	leaseLock *flock.Flock
}

// AcquireLease leases the server, starting it if necessary. Unless the server is persistent, it stops
// when its last lease is released.
func AcquireLease(ctx context.Context, options Options) (*Lease, error) {
	lease := &Lease{}
	_, err := ensureServer(ctx, options, func(directory stateDir, server *Server) error {
		*lease = Lease{Server: server, directory: directory, leaseLock: directory.newLeaseLock()}
		return lease.leaseLock.RLock()
	})
	if err != nil {
		return nil, err
	}
	return lease, nil
}

// Release ends the lease, and stops the server if it is not persistent and has no other lease.
func (l *Lease) Release() error {
	if err := l.leaseLock.Unlock(); err != nil || l.Persistent {
		return err
	}
	return l.directory.withExclusiveLock(context.Background(), func(server *Server) error {
		if server.ID != l.ID || server.Persistent {
			return nil
		}
		if inUse, err := l.directory.hasLeases(); inUse || err != nil {
			return err
		}
		return server.killAndDelete()
	})
}

// KeepServer makes the server persistent, as StartServer does.
func (l *Lease) KeepServer(ctx context.Context) error {
	return l.directory.withExclusiveLock(ctx, func(server *Server) error {
		if server.ID != l.ID {
			return errors.New("the local HBase has been stopped")
		}
		return server.setPersistent()
	})
}
