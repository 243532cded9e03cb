package thriftserver

import (
	"context"
	"net"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/server/adminserver"
	"github.com/hbrun/hbrun/internal/server/backend"
)

// A gateway executes the requests of one connection.
type gateway struct {
	backend      *backend.Backend
	master       *adminserver.Handler
	scanners     *scannerRegistry
	localAddress net.Addr
}

// handlerV1 implements thrift1.Gateway.
type handlerV1 struct{ *gateway }

// handlerV2 implements thrift2.Gateway.
type handlerV2 struct{ *gateway }

func (handlerV1) GetThriftServerType(context.Context) (int32, error) { return 1, nil }
func (handlerV2) GetThriftServerType(context.Context) (int32, error) { return 2, nil }

//nolint:revive,staticcheck // the generated Thrift interface determines the name
func (g *gateway) GetClusterId(context.Context) (string, error) { return g.backend.ClusterID, nil }

// parseTableName fails as TableName.valueOf does.
func parseTableName(text string) (hbase.TableName, error) {
	return hbase.ParseTableName(text), hbase.ValidateSchema(hbase.Schema{Name: text, Ownership: hbase.Existing})
}

func isSystemTable(name hbase.TableName) bool {
	return name == protocol.MetaTable || name == protocol.NamespaceTable
}

// openTable returns a table for data requests, which may be disabled.
func (g *gateway) openTable(name hbase.TableName) (*engine.Table, error) {
	if isSystemTable(name) {
		return nil, newUnsupportedError("access to the system table " + name.String() + " through Thrift")
	}
	table, err := g.backend.Engine.OpenTable(name)
	return table, g.convertTableError(name, err)
}

// listRegions returns no regions for a table that does not exist.
func (g *gateway) listRegions(tableText string) (hbase.TableName, []hbase.RegionInfo, error) {
	name, err := parseTableName(tableText)
	if err != nil {
		return name, nil, err
	}
	table, err := g.openTable(name)
	if err == nil {
		return name, table.ListRegions(), nil
	}
	if g.convertToException(err).class == hbase.TableNotFound {
		err = nil
	}
	return name, nil, err
}

// getServerAddress returns the address of the region server.
func (g *gateway) getServerAddress() (host string, port int32) {
	host, _, _ = net.SplitHostPort(g.backend.GetRPCAddress(g.localAddress))
	return host, int32(g.backend.RPCPort)
}

func mapSlice[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// mapSliceOrFail stops at the first error.
func mapSliceOrFail[From, To any](items []From, convert func(From) (To, error)) (_ []To, err error) {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i], err = convert(item)
		if err != nil {
			return nil, err
		}
	}
	return converted, nil
}
