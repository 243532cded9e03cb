package backend

import (
	"bytes"
	"net"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// GetServerName returns the name of the master and of the only region server, for a client that
// reached the server at localAddress.
func (b *Backend) GetServerName(localAddress net.Addr) protocol.ServerName {
	return protocol.ServerName{Address: b.GetRPCAddress(localAddress), StartCode: uint64(b.StartCode)}
}

// FindRegion returns the region of a user table that specifier identifies, or a
// NotServingRegionException. The table may be disabled.
func (b *Backend) FindRegion(specifier protocol.RegionSpecifier) (*engine.Table, hbase.RegionInfo, error) {
	if specifier.IsEncoded {
		for _, tableName := range b.Engine.ListTables() {
			if table, err := b.Engine.OpenTable(tableName); err == nil {
				for _, region := range table.ListRegions() {
					if _, encodedName := protocol.FormatRegionName(tableName, region); encodedName == string(specifier.Name) {
						return table, region, nil
					}
				}
			}
		}
	} else {
		tableName, rest, _ := bytes.Cut(specifier.Name, []byte(","))
		start, _, _ := bytes.CutLast(rest, []byte(","))
		if table, err := b.Engine.OpenTable(hbase.ParseTableName(string(tableName))); err == nil {
			region := table.FindStartRegion(&hbase.Scan{Start: start})
			if name, _ := protocol.FormatRegionName(table.GetName(), region); bytes.Equal(name, specifier.Name) {
				return table, region, nil
			}
		}
	}
	return nil, hbase.RegionInfo{}, &hbase.RequestError{Class: hbase.NotServingRegion, Message: escape.FormatBinary(specifier.Name) + " is not online"}
}
