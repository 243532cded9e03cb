package thrift_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/targettest"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func assertUnsupported(t *testing.T, err error, feature string) {
	t.Helper()
	if unsupported, ok := errors.AsType[*hbase.UnsupportedError](err); !ok || !strings.Contains(unsupported.Feature, feature) {
		t.Errorf("actual error is %v, expected an UnsupportedError for %s", err, feature)
	}
}

// The suite's load and scans are larger than a framed gateway's maximum frame.
func TestContract(t *testing.T) {
	runOnGateways(t, allGateways, func(t *testing.T, options thriftconfig.Options) {
		targettest.RunContractTests(t, func(t *testing.T) target.Target { return dialGateway(t, hbasetest.GetSharedGateway(t, options)) })
	})
}

func TestGetSplitsRequestsLargerThanMaxFrameSize(t *testing.T) {
	var rows hbase.Block
	var keys [][]byte
	for i := range 6000 {
		keys = append(keys, fmt.Appendf(nil, "%01000d", i))
		rows = append(rows, newCell(string(keys[i]), fmt.Sprint(i))...)
	}
	runOnGateways(t, []thriftconfig.Options{v1Framed, v2Framed}, func(t *testing.T, options thriftconfig.Options) {
		table := openTable(t, openGatewaySession(t, options), "t", hbase.Private)
		requireNoError(t, table.Load(t.Context(), iterateBlocks(rows), target.LoadOptions{}))
		actual, _, err := table.Get(t.Context(), keys, newestVersionQuery)
		requireNoError(t, err)
		if formatBlocks(slices.Concat(actual...)) != formatBlocks(rows) {
			t.Error("the rows that Get returned differ from the loaded rows")
		}
	})
}

func TestCellsExpireAfterTTL(t *testing.T) {
	runOnGateways(t, allGateways, func(t *testing.T, options thriftconfig.Options) {
		table := openTable(t, openGatewaySession(t, options), "t", hbase.Private)
		for row, ttl := range map[string]time.Duration{"expired": time.Millisecond, "live": time.Hour} {
			put := newMutation(hbase.Put, newCell(row, "v"))
			put.TTL = ttl
			requireValue(table.Mutate(t.Context(), put))(t)
		}
		time.Sleep(5 * time.Millisecond)
		assertTableContent(t, table, newCell("live", "v"))
	})
}

func TestSchemaIsAppliedExactlyOrUnsupported(t *testing.T) {
	v1Family := hbase.NewFamily("f")
	v1Family.Versions, v1Family.TTLSeconds, v1Family.Compression, v1Family.BloomFilter, v1Family.InMemory = 5, 3600, "GZ", "ROWCOL", true
	v2Family := v1Family
	v2Family.MinVersions, v2Family.KeepDeletedCells, v2Family.DataBlockEncoding, v2Family.BlockSize = 2, "TTL", "ROW_INDEX_V1", 8192
	configFamily := hbase.NewFamily("f")
	configFamily.Config = map[string]string{"BLOCKCACHE": "false"}
	runOnGateways(t, allGateways, func(t *testing.T, options thriftconfig.Options) {
		session, nativeSession := openGatewaySession(t, options), openNativeSession(t)
		for i, test := range []struct {
			family        hbase.Family
			splits        [][]byte
			isUnsupported bool
			feature       string
		}{
			{family: hbase.NewFamily("f")},
			{family: v1Family},
			{family: v2Family, isUnsupported: !options.Version2, feature: "BLOCKSIZE"},
			{family: configFamily, isUnsupported: options != v2Buffered, feature: "BLOCKCACHE"},
			{family: v1Family, splits: [][]byte{{'m'}}, isUnsupported: options != v2Buffered, feature: "splits"},
		} {
			table, err := session.OpenTable(t.Context(), hbase.Schema{Name: fmt.Sprint("t", i), Families: []hbase.Family{test.family}, Splits: test.splits})
			if test.isUnsupported {
				assertUnsupported(t, err, test.feature)
				continue
			}
			requireNoError(t, err)
			expected := hbase.Description{Families: []hbase.Family{test.family}, Regions: []hbase.Region{{}}}
			if test.splits != nil {
				expected.Regions = []hbase.Region{{Stop: test.splits[0]}, {Start: test.splits[0]}}
			}
			for _, view := range []target.Table{table, openTable(t, nativeSession, table.GetName(), hbase.Existing)} {
				actual := requireValue(view.Describe(t.Context()))(t)
				if _, hasTag := actual.Families[0].Config["hbrun.thrift.run"]; hasTag && view == table {
					t.Errorf("table %d: Describe exposes the ownership tag", i)
				}
				// The gateway stores additional attributes with their default values.
				maps.DeleteFunc(actual.Families[0].Config, func(name, _ string) bool { return test.family.Config[name] == "" })
				if diff := cmp.Diff(expected, actual, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(actual, "Attributes"), cmpopts.IgnoreFields(test.family, "IsConfiguration")); diff != "" {
					t.Errorf("table %d (-expected +actual):\n%s", i, diff)
				}
			}
		}
	})
}

func TestExistingTableMustBeEnabled(t *testing.T) {
	runOnGateways(t, bufferedGateways, func(t *testing.T, options thriftconfig.Options) {
		backend := dialGateway(t, hbasetest.GetSharedGateway(t, options))
		session := openSession(t, backend)
		name := openTable(t, session, "t", hbase.Private).GetName()
		requireNoError(t, backend.DisableTable(t.Context(), name))
		_, err := session.OpenTable(t.Context(), newSchema(name, hbase.Existing))
		errtest.AssertErrorContains(t, err, "is disabled")

		requireNoError(t, session.Close(t.Context())) // drops the table although it is disabled
		assertTableAbsent(t, backend, name)
	})
}

func TestThrift1RejectsFiltersThatHBaseCannotParse(t *testing.T) {
	table := openTable(t, openGatewaySession(t, v1Buffered), "t", hbase.Private)
	for filterText, feature := range map[string]string{
		"KeyOnlyFilter() AND FuzzyRowFilter('a', '\x00')": "FuzzyRowFilter",
		"SKIP ValueFilter(=, 'long:1')":                   "long",
	} {
		query := newestVersionQuery
		query.Filter = requireValue(filter.ParseFilter(filterText))(t)
		_, err := scanRows(t.Context(), table, hbase.Scan{Query: query})
		assertUnsupported(t, err, feature)
	}
}
