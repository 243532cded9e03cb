package connect

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func TestValidateTargetChecksLocalOptions(t *testing.T) {
	requireNoError(t, ValidateTarget("local?version=3.0&region_servers=2"))
	const expected = `invalid target "local?version=1.7": version is "1.7"`
	if err := ValidateTarget("local?version=1.7"); err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("actual error %v, expected %q", err, expected)
	}
}

func newCompressedSchema(codec string) hbase.Schema {
	family := hbase.NewFamily("f")
	family.Compression = codec
	return hbase.Schema{Name: codec, Families: []hbase.Family{family}}
}

// The server is private, because it reports the first failure of a codec differently from later ones.
func TestLocalServerCodecs(t *testing.T) {
	server := hbasetest.StartPrivateServer(t, hbasetest.Options{Gateways: []thriftconfig.Options{{}}})
	assertCodecUnsupported(t, server.GetURL(), "LZO")
	assertCodecUnsupported(t, server.ListGateways()[0].FormatURL(), "BZIP2")
	_, session := openSession(t, server.GetURL())
	for _, codec := range []string{"LZ4", "ZSTD"} {
		table, err := session.OpenTable(t.Context(), newCompressedSchema(codec))
		requireNoError(t, err)
		// Each cell fills a block, and HBase reuses one compression stream for all blocks.
		var expected, actual hbase.Block
		for _, qualifier := range []string{"a", "b", "c"} {
			expected = expected.AppendKeyValue([]byte("r"), []byte("f"), []byte(qualifier), 1, hbase.TypePut, []byte(strings.Repeat(qualifier+"value", 60_000)))
		}
		_, err = table.Mutate(t.Context(), hbase.Mutation{Kind: hbase.Put, Row: []byte("r"), Timestamp: hbase.LatestTimestamp, Cells: expected})
		requireNoError(t, errors.Join(err, table.Flush(t.Context())))
		_, err = table.Scan(t.Context(), hbase.Scan{Versions: 1, TimeRange: hbase.AllTime, IncludeStart: true}, func(rows hbase.Block) error {
			actual = append(actual, rows...)
			return nil
		})
		if err != nil || !slices.Equal(actual, expected) {
			t.Errorf("%s: read %d bytes with error %v, expected the %d written bytes", codec, len(actual), err, len(expected))
		}
	}
}

func assertCodecUnsupported(t *testing.T, targetName, codec string) {
	t.Helper()
	_, session := openSession(t, targetName)
	_, err := session.OpenTable(t.Context(), newCompressedSchema(codec))
	if unsupported, ok := errors.AsType[*hbase.UnsupportedError](err); !ok || unsupported.Feature != "the compression "+codec {
		t.Errorf("%s: actual error %v, expected an UnsupportedError for %s", targetName, err, codec)
	}
}
