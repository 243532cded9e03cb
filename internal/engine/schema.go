package engine

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
)

// maxCellSize is the default of hbase.CellSizeLimitAttribute.
const maxCellSize = 10 << 20

// A tableSchema is an immutable, validated table descriptor.
type tableSchema struct {
	descriptor    hbase.Schema // without Splits
	families      []*family    // in the order of descriptor.Families
	allFamilies   []familySelection
	cellSizeLimit int
	isReadOnly    bool
}

func newTableSchema(name hbase.TableName, schema hbase.Schema) (*tableSchema, error) {
	schema = schema.CloneSchema()
	schema.Name, schema.Ownership, schema.Splits = name.String(), hbase.Exact, nil
	if err := cmp.Or(hbase.ValidateSchema(schema), checkAttributesSupported(&schema)); err != nil {
		return nil, err
	}
	s := &tableSchema{descriptor: schema, isReadOnly: schema.GetBoolAttribute("READONLY", false), cellSizeLimit: math.MaxInt32}
	if limit := schema.GetIntAttribute(hbase.CellSizeLimitAttribute, maxCellSize); limit > 0 {
		s.cellSizeLimit = int(min(limit, math.MaxInt32))
	}
	for i, descriptor := range schema.Families {
		if i > 0 && descriptor.Name == schema.Families[i-1].Name {
			return nil, hbase.NewRequestError(hbase.IllegalArgument, "table %s declares family %s twice", name, descriptor.Name)
		}
		s.families, s.allFamilies = append(s.families, newFamily(descriptor)), append(s.allFamilies, familySelection{familyIndex: i})
	}
	return s, nil
}

func (s *tableSchema) findFamilyIndex(name []byte) (int, error) {
	for i, f := range s.families {
		if bytes.Equal(f.name, name) {
			return i, nil
		}
	}
	return 0, newNoSuchFamilyError(name, s.descriptor.Name)
}

// checkAttributesSupported rejects the attributes that affect results and are not implemented.
// Like HBase, it ignores unknown attributes.
func checkAttributesSupported(schema *hbase.Schema) error {
	checkAttributes := func(owner string, attributes map[string]string) error {
		for _, name := range slices.Sorted(maps.Keys(attributes)) {
			if value := attributes[name]; affectsResults(name, value) {
				return NewUnsupportedError(fmt.Sprintf("%s=%s in %s", name, value, owner))
			}
		}
		return nil
	}
	err := checkAttributes("table "+schema.Name, schema.Attributes)
	for _, descriptor := range schema.Families {
		err = cmp.Or(err, checkAttributes("family "+descriptor.Name, descriptor.Config))
	}
	return err
}

// acceptedSettingPrefixes match the server settings that are implemented, or that only control how
// files are stored and when a server flushes, compacts, splits or moves a region.
var acceptedSettingPrefixes = []string{
	hbase.CellSizeLimitAttribute, "hbase.table.sanity.checks", "hbase.normalizer.", "hbase.rsgroup.", "hbase.store.file-tracker.",
	"hbase.hstore.compaction", "hbase.hstore.blocking", "hbase.hstore.flush", "hbase.hstore.block.storage.policy",
	"hbase.hregion.majorcompaction", "hbase.hregion.max.filesize", "hbase.hregion.memstore.", "hbase.hregion.percolumnfamilyflush.",
	"hbase.regionserver.region.split", "hbase.regionserver.optionalcacheflushinterval", "hbase.regionserver.thread.compaction.",
	"hbase.increasing.policy.", "hbase.busy.policy.", "hbase.block.data.", "hbase.rs.cache", "hbase.rs.evict", "hbase.rs.prefetch",
	"hbase.io.compress.",
}

func affectsResults(name, value string) bool {
	switch upperValue := strings.ToUpper(value); name {
	case "NEW_VERSION_BEHAVIOR", "IS_MOB":
		return upperValue != "FALSE"
	case "IN_MEMORY_COMPACTION", "hbase.hregion.compacting.memstore.type":
		return upperValue != "NONE" && upperValue != "BASIC"
	case "ENCRYPTION": // a server rejects it unless it has a key provider
		return value != ""
	case hbase.RegionReplicationAttribute:
		return value != "1"
	case "SPLIT_POLICY", "FLUSH_POLICY": // a server rejects a class that it cannot load
		return !strings.HasPrefix(value, "org.apache.hadoop.hbase.regionserver.")
	}
	if strings.HasPrefix(strings.ToLower(name), "coprocessor$") {
		return true
	}
	// A table or a family can override any server setting.
	return strings.HasPrefix(name, "hbase.") &&
		!slices.ContainsFunc(acceptedSettingPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
