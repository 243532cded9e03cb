package shellimport

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native"
	"github.com/hbrun/hbrun/internal/target/thrift"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func mustSucceed[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// formatDefinition returns the YAML of table without its name and notes.
func formatDefinition(t *testing.T, table *Table) string {
	var out strings.Builder
	bare := &Tables{list: []*Table{{Name: "t", Families: table.Families, Splits: table.Splits, Attributes: table.Attributes}}}
	if err := bare.WriteYAML(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestLiveImportMatchesScriptImport(t *testing.T) {
	ctx := t.Context()
	backend := mustSucceed(native.Dial(ctx, mustSucceed(native.ParseURL(hbasetest.GetSharedServer(t).GetURL()))(t)))(t)
	session := mustSucceed(backend.OpenSession(ctx, target.SessionOptions{ID: strings.ToLower(rand.Text())}))(t)
	t.Cleanup(func() {
		if err := errors.Join(session.Close(context.Background()), backend.Close()); err != nil {
			t.Error(err)
		}
	})
	script := readSample(t, "create.rb") + `create 'set', {NAME => 'f', BLOCKCACHE => false, CONFIGURATION => {'a.b' => 'c d'}}, MAX_FILESIZE => '1 GB', METADATA => {'k' => 'v'}`
	tables := mustSucceed(ParseInput(Input{Text: strings.NewReader(strings.ReplaceAll(script, "shop:", ""))}))(t).list
	var names []string
	for _, table := range tables {
		names = append(names, mustSucceed(session.OpenTable(ctx, hbase.Schema{Name: table.Name, Families: table.Families, Splits: table.Splits, Attributes: table.Attributes}))(t).GetName())
	}

	live := mustSucceed(ReadLiveTables(ctx, backend, names))(t).list
	for i, table := range tables {
		if diff := cmp.Diff(formatDefinition(t, table), formatDefinition(t, live[i])); diff != "" {
			t.Errorf("%s, -script +live:\n%s", table.Name, diff)
		}
	}

	t.Run("the error names a missing table", func(t *testing.T) {
		if _, err := ReadLiveTables(ctx, backend, []string{names[0] + "_not"}); err == nil || !strings.Contains(err.Error(), "orders_not") {
			t.Errorf("error = %v, expected it to name orders_not", err)
		}
	})
	t.Run("Thrift 1 omits attributes and adds a note", func(t *testing.T) {
		gateway := mustSucceed(thrift.Dial(ctx, hbasetest.GetSharedGateway(t, thriftconfig.Options{})))(t)
		defer func() { _ = gateway.Close() }()
		events := mustSucceed(ReadLiveTables(ctx, gateway, names[1:2]))(t).list[0]
		expected := "tables:\n  t:\n    families:\n      e:\n        versions: 5\n        ttl: 90s\n        in_memory: true\n    splits: {hex: 3}\n"
		if actual := formatDefinition(t, events); actual != expected || len(events.notes) != 1 {
			t.Errorf("expected one note and:\n%s\nactual notes %q and:\n%s", expected, events.notes, actual)
		}
	})
}
