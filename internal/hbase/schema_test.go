package hbase

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

func TestTableNameOmitsDefaultNamespace(t *testing.T) {
	for _, test := range []struct {
		input, formatted string
		name             TableName
	}{
		{"t", "t", TableName{"default", "t"}},
		{"default:t", "t", TableName{"default", "t"}},
		{"ns:t", "ns:t", TableName{"ns", "t"}},
	} {
		if actual := ParseTableName(test.input); actual != test.name || actual.String() != test.formatted {
			t.Errorf("ParseTableName(%q) = %#v (%s), expected %#v (%s)", test.input, actual, actual, test.name, test.formatted)
		}
	}
}

func TestValidateSchemaChecksTableName(t *testing.T) {
	for name, message := range map[string]string{
		"ns_1:a-b.c_é": "",
		"":             "empty namespace or qualifier",
		":t":           "empty namespace or qualifier",
		"zookeeper":    "reserved",
		"n-s:t":        "in its namespace",
		"a b":          "may contain only",
		"a:b:c":        "may contain only",
		"𝐀":            "may contain only", // a letter, but two UTF-16 code units
		"-t":           "must not start",
	} {
		// An existing table needs no families, but its name is still validated.
		err := ValidateSchema(Schema{Name: name, Ownership: Existing})
		assertRequestError(t, err, IllegalArgument, message)
		if schemaErr, ok := errors.AsType[*SchemaError](err); message != "" && (!ok || schemaErr.Family != nil) {
			t.Errorf("table %q: actual %#v, expected a *SchemaError without a family", name, err)
		}
	}
}

func TestValidateNamespaceChecksName(t *testing.T) {
	for name, message := range map[string]string{"ns_1": "", "": `""`, "a-b": `"a-b"`, "zookeeper": `name "zookeeper"`} {
		assertRequestError(t, ValidateNamespace(name), IllegalArgument, message)
	}
}

func TestValidateSchemaRequiresFamily(t *testing.T) {
	assertRequestError(t, ValidateSchema(Schema{Name: "t"}), DoNotRetry, "at least one family")
}

func TestSchemaErrorIdentifiesInvalidFamily(t *testing.T) {
	for _, test := range []struct {
		class, message string
		modify         func(*Family)
	}{
		{IllegalArgument, "1 to 127 bytes", func(f *Family) { f.Name = strings.Repeat("f", 128) }},
		{IllegalArgument, "start with a period", func(f *Family) { f.Name = ".f" }},
		{IllegalArgument, "reserved", func(f *Family) { f.Name = "recovered.edits" }},
		{IllegalArgument, "control character", func(f *Family) { f.Name = "a\n" }},
		{DoNotRetry, "versions is 0", func(f *Family) { f.Versions = 0 }},
		{DoNotRetry, "min_versions is 2", func(f *Family) { f.MinVersions = 2 }},
		{DoNotRetry, "ttl is 0s", func(f *Family) { f.TTLSeconds = 0 }},
		{DoNotRetry, "blocksize is 1023", func(f *Family) { f.BlockSize = 1023 }},
		{DoNotRetry, "prefix_length", func(f *Family) { f.BloomFilter = PrefixBloomFilter }},
		{DoNotRetry, `compression is "ZIP"`, func(f *Family) { f.Compression = "ZIP" }},
		{DoNotRetry, `REPLICATION_SCOPE is "3"`, func(f *Family) { f.Config = map[string]string{"REPLICATION_SCOPE": "3"} }},
	} {
		t.Run(test.message, func(t *testing.T) {
			schema := Schema{Name: "t", Families: []Family{NewFamily("a"), NewFamily("b"), NewFamily("c")}}
			test.modify(&schema.Families[1])
			err := ValidateSchema(schema)
			assertRequestError(t, err, test.class, test.message)
			if schemaErr, ok := errors.AsType[*SchemaError](err); !ok || !cmp.Equal(schemaErr.Family, &schema.Families[1]) {
				t.Errorf("actual %#v, expected a *SchemaError for the second family", err)
			}
			schema.Ownership = Existing // only the names of its families are validated
			if err := ValidateSchema(schema); (err != nil) != (test.class == IllegalArgument) {
				t.Errorf("unexpected result for an existing table: %v", err)
			}
		})
	}
}

func TestFamilyAttributesRoundTrip(t *testing.T) {
	expected := Family{
		Name: "f", Versions: 5, MinVersions: 2, TTLSeconds: 90, KeepDeletedCells: "TTL", Compression: "GZ",
		BloomFilter: "ROWCOL", DataBlockEncoding: "DIFF", BlockSize: 1024, InMemory: true, Config: map[string]string{"other": "Case"},
	}
	actual := NewFamily("f")
	for name, text := range expected.GetAttributes() {
		if err := actual.SetAttribute(name, text); err != nil {
			t.Fatal(err)
		}
	}
	errtest.AssertErrorContains(t, actual.SetAttribute("VERSIONS", "2147483648"), "32-bit integer")
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

func TestSplitKeysAreEvenlySpaced(t *testing.T) {
	for _, test := range []struct {
		splits   [][]byte
		expected string
	}{
		{ComputeHexSplits(1), ""},
		{ComputeHexSplits(4), "40000000 80000000 c0000000"},
		{ComputeHexSplits(3), "55555555 aaaaaaaa"},
		{ComputeHexSplits(32)[:1], "08000000"},
		{ComputeUniformSplits(1), ""},
		{ComputeUniformSplits(2), "\x80\x00\x00\x00\x00\x00\x00\x00"},
		{ComputeUniformSplits(3), "UUUUUUUU \xAA\xAA\xAA\xAA\xAA\xAA\xAA\xAA"},
	} {
		if actual := bytes.Join(test.splits, []byte(" ")); string(actual) != test.expected {
			t.Errorf("actual %q, expected %q", actual, test.expected)
		}
	}
}
