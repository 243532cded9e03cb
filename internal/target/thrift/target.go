// Package thrift is the target for clusters that expose only HBase's Thrift 1 or Thrift 2 gateway.
// An operation that the gateway does not offer is emulated if the result is identical, and
// otherwise returns a *hbase.UnsupportedError.
//
// A table validates and batches requests, a service converts them to calls of one Thrift version,
// and the client sends those over a pool of connections, with retries and timeouts.
package thrift

import (
	"context"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/target"
)

// A Target is a client of one gateway.
type Target struct {
	client  *client
	service service
}

// Dial connects to a gateway. If the gateway was started with other options than endpoint.Options,
// the error contains the correct URL.
func Dial(ctx context.Context, endpoint thriftconfig.Endpoint) (*Target, error) {
	c, err := dialClient(ctx, endpoint)
	if err != nil {
		return nil, err
	}
	if endpoint.Version2 {
		return &Target{client: c, service: serviceV2{c}}, nil
	}
	return &Target{client: c, service: serviceV1{c}}, nil
}

// CheckFeature implements target.Target.
func (t *Target) CheckFeature(feature target.Feature) error { return t.client.checkFeature(feature) }

// GetServerInfo implements target.Target. Neither Thrift interface has a call for the version.
func (t *Target) GetServerInfo() target.ServerInfo {
	return target.ServerInfo{Address: t.client.endpoint.Address}
}

// Close closes all connections.
func (t *Target) Close() error {
	t.client.Close()
	return nil
}

const (
	useNativeHint  = "use a zk:// target"
	useThrift2Hint = "use a Thrift 2 gateway or a zk:// target"
)

func (c *client) checkFeature(feature target.Feature) error {
	switch feature {
	case target.Flush, target.Compact, target.BulkLoad, target.ScanMetrics, target.FilterCheck,
		target.CheckedDelta, target.AtomicDelta, target.Split, target.Move, target.Merge:
		return c.newUnsupportedError(string(feature), useNativeHint)
	case target.Requests:
		return c.newUnsupportedError(string(feature), target.RequestsHint)
	case target.DeleteVersion, target.CheckedDelete, target.RawRead, target.Durability, target.DeltaTTL, target.RowMutations, target.Alter:
		if !c.endpoint.Version2 {
			return c.newUnsupportedError(string(feature), useThrift2Hint)
		}
		if feature == target.Alter && c.endpoint.Framed {
			return c.newUnsupportedError(string(feature), "it corrupts attributes with the framed transport; use an unframed gateway or a zk:// target")
		}
	}
	return nil
}

func (c *client) newUnsupportedError(feature, hint string) error {
	targetName := "the Thrift 1 gateway"
	if c.endpoint.Version2 {
		targetName = "the Thrift 2 gateway"
	}
	return &hbase.UnsupportedError{Target: targetName, Feature: feature, Hint: hint}
}
