package protocol

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"encoding/hex"
	"fmt"

	"github.com/hbrun/hbrun/internal/hbase"
)

// MetaEncodedName is the encoded name of MetaRegionName, which predates MD5 suffixes.
const MetaEncodedName = "1588230740"

// The system tables.
var (
	MetaTable      = hbase.TableName{Namespace: "hbase", Qualifier: "meta"}
	NamespaceTable = hbase.TableName{Namespace: "hbase", Qualifier: "namespace"}
)

// FormatRegionName returns the region's name, table,startkey,id.MD5., and its encoded name, which is
// the MD5. Java clients derive both from the RegionInfo, so the format is fixed.
func FormatRegionName(table hbase.TableName, region hbase.RegionInfo) (name []byte, encodedName string) {
	if table == MetaTable {
		return []byte(MetaRegionName), MetaEncodedName
	}
	name = fmt.Appendf(nil, "%s,%s,%d", table, region.Start, region.ID)
	digest := md5.Sum(name)
	encodedName = hex.EncodeToString(digest[:])
	return fmt.Appendf(name, ".%s.", encodedName), encodedName
}

// CompareMetaKeys implements the row order of hbase:meta: by the part before the first comma, then by
// the part before the last comma, then by the remainder. A key with fewer parts sorts first.
func CompareMetaKeys(a, b []byte) int {
	tableA, restA, hasRestA := bytes.Cut(a, []byte(","))
	tableB, restB, hasRestB := bytes.Cut(b, []byte(","))
	startA, idA, hasIDA := bytes.CutLast(restA, []byte(","))
	startB, idB, hasIDB := bytes.CutLast(restB, []byte(","))
	return cmp.Or(bytes.Compare(tableA, tableB), compareBools(hasRestA, hasRestB),
		bytes.Compare(startA, startB), compareBools(hasIDA, hasIDB), bytes.Compare(idA, idB))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
