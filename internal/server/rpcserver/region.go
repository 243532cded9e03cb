package rpcserver

import (
	"sync"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
)

// A region is the destination of a data request.
type region struct {
	hbase.RegionInfo
	tableName hbase.TableName
	table     *engine.Table // nil for a system table
}

// checkOnline returns a NotServingRegionException if the region was closed or replaced.
func (r *region) checkOnline() error {
	if r.table == nil {
		return nil
	}
	return r.table.CheckRow(r.ID, r.Start)
}

// A regionCache avoids parsing and hashing the region name in each request.
type regionCache struct {
	mutex  sync.RWMutex
	byName map[string]*region
}

// findRegion returns an online region.
func (s *Server) findRegion(specifier protocol.RegionSpecifier) (*region, error) {
	const maxCachedRegions = 10_000
	cache := &s.regions
	cache.mutex.RLock()
	found := cache.byName[string(specifier.Name)]
	cache.mutex.RUnlock()
	if found != nil && found.checkOnline() == nil {
		return found, nil
	}
	if found = findSystemRegion(specifier); found == nil {
		table, info, err := s.backend.FindRegion(specifier)
		if err != nil {
			return nil, err
		}
		found = &region{RegionInfo: info, tableName: table.GetName(), table: table}
	}
	cache.mutex.Lock()
	defer cache.mutex.Unlock()
	if cache.byName == nil || len(cache.byName) >= maxCachedRegions {
		cache.byName = map[string]*region{}
	}
	cache.byName[string(specifier.Name)] = found
	return found, found.checkOnline()
}

func findSystemRegion(specifier protocol.RegionSpecifier) *region {
	for _, tableName := range []hbase.TableName{protocol.MetaTable, protocol.NamespaceTable} {
		name, encodedName := protocol.FormatRegionName(tableName, protocol.SystemRegion)
		if string(specifier.Name) == string(name) || string(specifier.Name) == encodedName {
			return &region{RegionInfo: protocol.SystemRegion, tableName: tableName}
		}
	}
	return nil
}

// checkWritable rejects a write to a system table, whose rows are derived from the engine's catalog.
func (r *region) checkWritable() error {
	if r.table == nil {
		return newUnsupportedError("writing to " + r.tableName.String())
	}
	return nil
}
