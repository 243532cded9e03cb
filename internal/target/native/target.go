// Package native implements the target that uses HBase's RPC protocol.
//
// It uses gohbase's generated messages but not its client, which retries increments after a lost
// connection, retries on a disabled table until its timeout, exits the process on an empty znode, and
// has no batch call. The layers below this package are cluster (locations, retries and the master),
// rpc (connections) and protocol (messages).
package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/protocol/urloption"
	"github.com/hbrun/hbrun/internal/security/kerberos"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
)

// A Target is a connection to a cluster.
type Target struct {
	config   Config
	cluster  *cluster.Cluster
	kerberos *kerberos.Client // nil with simple authentication
	// version is that of the master.
	version       hbase.Version
	versionText   string
	checkBulkLoad func() error

	mu               sync.Mutex
	temporaryConfDir string // created on demand if config.ConfDir is empty
}

var (
	_ target.Target  = (*Target)(nil)
	_ target.Cleaner = (*Target)(nil)
)

// Dial connects to a cluster. It returns after the master and a region server have responded.
func Dial(ctx context.Context, config Config) (*Target, error) {
	if len(config.Quorum)+len(config.BootstrapServers) == 0 {
		return nil, errors.New("the ZooKeeper quorum and the bootstrap servers are empty; expected at least one host:port")
	}
	config.ZNode, config.Timeout = cmp.Or(config.ZNode, defaultZNode), cmp.Or(config.Timeout, urloption.DefaultTimeout)
	if config.Dial == nil {
		config.Dial = rpc.DialTCP
	}
	t := &Target{config: config}
	t.checkBulkLoad = sync.OnceValue(t.findBulkLoadRestriction)
	options, err := t.buildPoolOptions(ctx)
	if err == nil {
		err = t.connectCluster(ctx, options)
	}
	if err == nil {
		err = t.fetchVersion(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// connectCluster prefers ZooKeeper, which has leases. It clears config.Quorum if it does not use it.
func (t *Target) connectCluster(ctx context.Context, options rpc.PoolOptions) (err error) {
	var zooKeeperErr error
	if len(t.config.Quorum) > 0 {
		t.cluster, zooKeeperErr = cluster.Connect(ctx, t.config.Quorum, t.config.ZNode, options)
		if len(t.config.BootstrapServers) == 0 || !cluster.IsZooKeeperError(zooKeeperErr) {
			return zooKeeperErr
		}
	}
	t.config.Quorum = nil
	t.cluster, err = cluster.ConnectWithoutZooKeeper(ctx, t.config.BootstrapServers, options)
	if err != nil && zooKeeperErr != nil {
		return fmt.Errorf("%w, and %w", zooKeeperErr, err)
	}
	return err
}

// Close closes all connections. It does not drop tables.
func (t *Target) Close() error {
	if t.cluster != nil {
		t.cluster.Close()
	}
	if t.kerberos != nil {
		t.kerberos.Close()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return os.RemoveAll(t.temporaryConfDir)
}

func (t *Target) getEnvironment() ([]string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.config.ConfDir == "" && t.temporaryConfDir == "" {
		directory, err := writeTemporaryConfDir(t.config)
		if err != nil {
			return nil, err
		}
		t.temporaryConfDir = directory
	}
	var environment []string
	if len(t.config.Quorum) > 0 {
		environment = append(environment, "HBRUN_ZK="+strings.Join(t.config.Quorum, ","))
	}
	return append(environment, "HBASE_CONF_DIR="+cmp.Or(t.config.ConfDir, t.temporaryConfDir)), nil
}
