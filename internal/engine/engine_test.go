package engine

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
)

func tryCreateTable(engine *Engine, name string, schema hbase.Schema) error {
	_, err := engine.CreateTable(hbase.ParseTableName(name), schema)
	return err
}

func TestNamespaceLifecycle(t *testing.T) {
	engine, name := NewEngine(Options{}), hbase.ParseTableName("app:t")
	assertErrorClass(t, "CreateTable in a missing namespace", tryCreateTable(engine, "app:t", newSchema(nil)), hbase.NamespaceNotFound)
	assertErrorClass(t, "CreateNamespace with an invalid name", engine.CreateNamespace("a-b"), hbase.IllegalArgument)
	assertErrorClass(t, "DeleteNamespace of a reserved namespace", engine.DeleteNamespace("default"), constraintException)
	requireNoError(t, engine.CreateNamespace("app"))
	requireNoError(t, tryCreateTable(engine, "app:t", newSchema(nil)))
	assertErrorClass(t, "second CreateNamespace", engine.CreateNamespace("app"), hbase.NamespaceExists)
	assertErrorClass(t, "DeleteNamespace with a table", engine.DeleteNamespace("app"), constraintException)
	if actual, expected := engine.ListNamespaces(), []string{"app", "default", "hbase"}; !slices.Equal(actual, expected) {
		t.Errorf("ListNamespaces returned %q, expected %q", actual, expected)
	}
	requireNoError(t, engine.SetTableEnabled(name, false))
	requireNoError(t, engine.DeleteTable(name))
	requireNoError(t, engine.DeleteNamespace("app"))
	assertErrorClass(t, "second DeleteNamespace", engine.DeleteNamespace("app"), hbase.NamespaceNotFound)
}

func TestCatalogListsAndOpensTables(t *testing.T) {
	f := newFixture(t, newSchema(nil))
	requireNoError(t, f.engine.CreateNamespace("app"))
	for _, name := range []string{"app:z", "a", "app:b"} {
		requireNoError(t, tryCreateTable(f.engine, name, newSchema(nil)))
	}
	if actual, expected := fmt.Sprint(f.engine.ListTables()), "[app:b app:z a t]"; actual != expected {
		t.Errorf("ListTables returned %s, expected %s", actual, expected)
	}
	if table, err := f.engine.OpenTable(tableName); table != f.table || table.GetName() != tableName {
		t.Errorf("OpenTable returned %p, %v; expected the created table %p", table, err, f.table)
	}
}

func TestCatalogRejectsInvalidOperations(t *testing.T) {
	engine, missing := newFixture(t, newSchema(nil)).engine, hbase.ParseTableName("missing:t")
	_, openErr := engine.OpenTable(missing)
	for _, test := range []struct {
		operation     string
		err           error
		expectedClass string
	}{
		{"CreateTable with an existing name", tryCreateTable(engine, "t", newSchema(nil)), hbase.TableExists},
		{"CreateTable with a space in the name", tryCreateTable(engine, "a b", newSchema(nil)), hbase.IllegalArgument},
		{"CreateTable with a leading hyphen", tryCreateTable(engine, "-a", newSchema(nil)), hbase.IllegalArgument},
		{"CreateTable without families", tryCreateTable(engine, "u", hbase.Schema{Ownership: hbase.Existing}), hbase.DoNotRetry},
		{"CreateTable with an empty split", tryCreateTable(engine, "u", newSchema(nil, "")), hbase.IllegalArgument},
		{"CreateTable with equal splits", tryCreateTable(engine, "u", newSchema(nil, "a", "a")), hbase.IllegalArgument},
		{"CreateTable with descending splits", tryCreateTable(engine, "u", newSchema(nil, "b", "a")), hbase.IllegalArgument},
		{"OpenTable of a missing table", openErr, hbase.TableNotFound},
		{"SetTableEnabled of a missing table", engine.SetTableEnabled(missing, false), hbase.TableNotFound},
		{"DeleteTable of a missing table", engine.DeleteTable(missing), hbase.TableNotFound},
		{"enabling an enabled table", engine.SetTableEnabled(tableName, true), hbase.TableNotDisabled},
		{"DeleteTable of an enabled table", engine.DeleteTable(tableName), hbase.TableNotDisabled},
	} {
		assertErrorClass(t, test.operation, test.err, test.expectedClass)
	}
	if actual := engine.ListTables(); !slices.Equal(actual, []hbase.TableName{tableName}) {
		t.Errorf("ListTables returned %v, expected only %v", actual, tableName)
	}
}

func (f *fixture) assertRequestsFail(expectedClass string) {
	f.Helper()
	block := parseCells("r", hbase.TypePut, "f:a@2=rejected")
	_, _, getErr := f.table.Get(f.Context(), [][]byte{[]byte("r")}, fullScan.Query, f.requestTime)
	_, _, scanErr := f.tryScan(fullScan)
	for operation, err := range map[string]error{
		"Get": getErr, "OpenScanner": scanErr, "Mutate": f.tryMutate(hbase.Mutation{Row: []byte("r"), Cells: block}),
		"Load": f.tryLoad(false, block), "BulkLoad": f.tryLoad(true, block),
		"Flush": f.table.Flush(f.requestTime), "Compact": f.table.Compact(f.requestTime),
	} {
		assertErrorClass(f.T, operation, err, expectedClass)
	}
}

func TestDisabledTableRejectsRequestsAndRetainsCells(t *testing.T) {
	f := newFixture(t, newSchema(nil, "m"))
	f.putCells("r", "f:a@1=x")
	expectedRegions := f.table.ListRegions()
	requireNoError(t, f.engine.SetTableEnabled(tableName, false))
	f.assertRequestsFail(hbase.NotServingRegion)
	assertErrorClass(t, "disabling a disabled table", f.engine.SetTableEnabled(tableName, false), hbase.TableNotEnabled)
	requireNoError(t, f.engine.SetTableEnabled(tableName, true))
	f.assertScan(fullScan, "r/f:a@1=x")
	if actual := f.table.ListRegions(); !reflect.DeepEqual(actual, expectedRegions) {
		t.Errorf("regions are %v, expected %v", actual, expectedRegions)
	}
}

func TestDeleteTableReleasesMemoryAndInvalidatesTable(t *testing.T) {
	f := newFixtureWithOptions(t, Options{MemoryLimit: 1 << 20}, newSchema(nil))
	largeCell := "f:a=" + strings.Repeat("x", 600<<10)
	f.putCells("r", largeCell)
	oldRegionID := f.table.ListRegions()[0].ID
	requireNoError(t, f.engine.SetTableEnabled(tableName, false))
	requireNoError(t, f.engine.DeleteTable(tableName))
	recreated, err := f.engine.CreateTable(tableName, newSchema(nil))
	requireNoError(t, err)
	f.assertRequestsFail(hbase.TableNotFound)
	assertErrorClass(t, "Truncate", f.table.Truncate(), hbase.TableNotFound)

	f.table = recreated
	f.assertScan(fullScan, "")
	f.putCells("r", largeCell)
	_, err = f.table.OpenScanner(oldRegionID, fullScan, f.requestTime)
	assertErrorClass(t, "OpenScanner with a region of the deleted table", err, hbase.NotServingRegion)
}
