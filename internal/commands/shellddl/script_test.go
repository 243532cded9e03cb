package shellddl_test

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/commands/shellddl"
	"github.com/hbrun/hbrun/internal/commands/shellimport"
	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/spec"
)

// drawText returns text with the characters that are special in Ruby, in YAML or in a template.
func drawText(t *rapid.T, label string, others *rapid.Generator[string]) string {
	special := rapid.SampledFrom([]string{
		"'", `"`, `\`, `\x41`, `\\`, "#{exit}", "#@a", "#$b", "${x}", " # ", "=>", ",", "}", "\n", "\r", "\t", "\x00", "\x1b[0m", " ",
		"\u00A0", "é", "😀", "a.b", "no", "007", "1e3", "1.50", "create", "hbase> ",
	})
	return strings.Join(rapid.SliceOfN(rapid.OneOf(special, others), 1, 4).Draw(t, label), "")
}

var (
	anyRune = rapid.StringN(1, 1, -1)
	anyByte = rapid.Map(rapid.Byte(), func(b byte) string { return string([]byte{b}) })
)

// drawConfig returns some of known, and custom attributes.
func drawConfig(t *rapid.T, known [][2]string) map[string]string {
	config := map[string]string{}
	for _, attribute := range rapid.SliceOfN(rapid.SampledFrom(known), 0, 4).Draw(t, "known") {
		config[attribute[0]] = attribute[1]
	}
	for range rapid.IntRange(0, 2).Draw(t, "custom") {
		config[drawText(t, "name", anyRune)] = drawText(t, "value", anyRune)
	}
	return config
}

func drawFamily(t *rapid.T) hbase.Family {
	family := hbase.NewFamily(drawText(t, "family", anyByte))
	if rapid.Bool().Draw(t, "hasAttributes") {
		family.Versions = rapid.IntRange(1, hbase.Forever).Draw(t, "versions")
		family.MinVersions = rapid.IntRange(0, family.Versions).Draw(t, "minVersions")
		family.TTLSeconds = rapid.IntRange(1, hbase.Forever).Draw(t, "ttl")
		family.BlockSize = rapid.IntRange(1<<10, 16<<20).Draw(t, "blockSize")
		family.InMemory = rapid.Bool().Draw(t, "inMemory")
		family.KeepDeletedCells = rapid.SampledFrom([]string{"FALSE", "TRUE", "TTL"}).Draw(t, "keep")
		family.Compression = rapid.SampledFrom([]string{"NONE", "GZ", "LZ4"}).Draw(t, "compression")
		family.BloomFilter = rapid.SampledFrom([]string{"NONE", "ROW", "ROWCOL"}).Draw(t, "bloom")
		family.DataBlockEncoding = rapid.SampledFrom([]string{"NONE", "FAST_DIFF"}).Draw(t, "encoding")
	}
	family.Config = drawConfig(t, [][2]string{
		{"BLOCKCACHE", "false"}, {"REPLICATION_SCOPE", "1"}, {"IS_MOB", "true"}, {"MOB_THRESHOLD", "10"}, {"STORAGE_POLICY", "ALL_SSD"},
		{"COMPRESSION_COMPACT_MAJOR", "GZ"}, {"DURABILITY", "no family attribute"}, {"NAME", "x"},
	})
	return family
}

func drawSchema(t *rapid.T) hbase.Schema {
	schema := hbase.Schema{Name: rapid.StringMatching(`([a-zé_0-9]{1,3}:)?[A-Zé_0-9][a-z._-]{0,3}`).Draw(t, "name"), Ownership: hbase.Exact}
	schema.Families = rapid.SliceOfNDistinct(rapid.Custom(drawFamily).Filter(func(f hbase.Family) bool {
		return hbase.ValidateSchema(hbase.Schema{Name: "t", Families: []hbase.Family{f}}) == nil
	}), 1, 3, func(f hbase.Family) string { return f.Name }).Draw(t, "families")
	schema.Attributes = drawConfig(t, [][2]string{
		{"DURABILITY", "ASYNC_WAL"}, {"MAX_FILESIZE", strconv.Itoa(20 << 30)}, {"READONLY", "true"}, {"REGION_REPLICATION", "2"},
		{"SPLIT_POLICY", "org.example.Policy$Inner"}, {"coprocessor$1", "hdfs:///a b.jar|org.example.A|1001|k='v'"},
		{"coprocessor$5", "|org.example.B||"}, {"OWNER", "o"}, {"NAME", "x"},
	})
	regionCount := rapid.IntRange(1, 20).Draw(t, "regions")
	switch rapid.IntRange(0, 3).Draw(t, "algorithm") {
	case 0:
		schema.Splits = hbase.ComputeHexSplits(regionCount)
	case 1:
		schema.Splits = hbase.ComputeUniformSplits(regionCount)
	default:
		for range regionCount - 1 {
			schema.Splits = append(schema.Splits, []byte(drawText(t, "split", anyByte)))
		}
		slices.SortFunc(schema.Splits, bytes.Compare)
		schema.Splits = slices.CompactFunc(schema.Splits, bytes.Equal)
	}
	return schema.CloneSchema()
}

func compileTables(ctx context.Context, t rapid.TB, text string) []*generators.Table {
	t.Helper()
	scenario, err := spec.ParseScenario("tables.yaml", []byte(text))
	plan, problems := executor.NewFile("tables.yaml", scenario, err).CompilePlan(ctx, executor.Options{Policy: executor.Policy{ExactNames: true}})
	if len(problems) > 0 {
		t.Fatalf("%+v, in:\n%s", problems, text)
	}
	return plan.Program.Tables
}

func TestImportReadsBackTheCreateScript(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expected := drawSchema(t)
		script, err := shellddl.FormatCreateScript([]*generators.Table{{Schema: expected}})
		if err != nil {
			t.Fatal(err)
		}
		if strings.ContainsFunc(script, func(r rune) bool { return r != '\n' && (r < ' ' || r > '~') }) {
			t.Fatalf("expected printable ASCII, actual:\n%q", script)
		}
		tables, err := shellimport.ParseInput(shellimport.Input{Text: strings.NewReader(script)})
		if err != nil {
			t.Fatalf("%v, in:\n%s", err, script)
		}
		var imported strings.Builder
		if err := tables.WriteYAML(&imported); err != nil || strings.Contains(imported.String(), "\n  # ") {
			t.Fatalf("error %v, or a note, in:\n%s", err, &imported)
		}
		if diff := cmp.Diff(expected, compileTables(t.Context(), t, imported.String())[0].Schema, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("-expected +actual:\n%s\n%s\n%s", diff, script, &imported)
		}
	})
}

func TestAttributeThatIsNotUTF8IsRejected(t *testing.T) {
	_, err := shellddl.FormatCreateScript(compileTables(t.Context(), t, `tables: {t: {families: [f], config: {k: '\xFF'}}}`))
	if err == nil || !strings.Contains(err.Error(), `k is \xFF`) {
		t.Errorf("error = %v, expected it to name k and its value", err)
	}
}
