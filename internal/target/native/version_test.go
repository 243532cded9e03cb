package native

import (
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func TestFeaturesFollowServer(t *testing.T) {
	quorum := []string{hbasetest.GetSharedServer(t).ZK}
	connected, err := Dial(t.Context(), Config{Quorum: quorum, RootDir: "s3a://bucket/hbase"})
	requireNoError(t, err)
	defer func() { requireNoError(t, connected.Close()) }()
	if server := connected.GetServerInfo(); !strings.HasPrefix(server.Version, "2.6.4") || server.Address != quorum[0]+"/hbase" {
		t.Errorf("actual %+v, expected version 2.6.4 at %s/hbase", server, quorum[0])
	}
	errtest.AssertErrorContains(t, connected.CheckFeature(target.BulkLoad), "s3a://bucket/hbase")

	scan := &hbase.Scan{Reversed: true, Query: hbase.Query{Filter: &filter.ColumnPrefix{Prefix: []byte("b")}}}
	requireNoError(t, connected.checkScanTerminates(scan))
	requireNoError(t, connected.CheckFeature(target.FilterCheck))
	removed := &filter.Skip{Filter: &filter.FirstKeyValueMatchingQualifiers{}}
	requireNoError(t, connected.checkFilterExists(removed))
	connected.version = hbase.Version{Major: 3}
	errtest.AssertErrorContains(t, connected.checkFilterExists(removed), "HBase 3 removed it")
	errtest.AssertErrorContains(t, connected.checkScanTerminates(scan), "ColumnPrefixFilter in a reversed scan")
	connected.version = hbase.Version{Major: 2, Minor: 2, Patch: 7}
	errtest.AssertErrorContains(t, connected.CheckFeature(target.FilterCheck), "requires HBase 2.3.0")
}
