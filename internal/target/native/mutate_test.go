package native

import (
	"errors"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
	"github.com/hbrun/hbrun/internal/testutil/faultproxy"
)

func newRowMutations(check *hbase.Check, parts ...hbase.Mutation) hbase.Mutation {
	return hbase.Mutation{Kind: hbase.RowMutations, Row: parts[0].Row, Check: check, Parts: parts}
}

func TestRowMutationsAreRetriedOnlyIfIdempotent(t *testing.T) {
	config, proxies := addProxies(t, getSharedConfig(t))
	testTable := createTable(t, config)
	mutateWithLostResponse := func(part hbase.Mutation) error {
		mustGet(t, testTable, "r", defaultQuery) // locates the region first
		proxies.getRegionServerProxy(t, testTable).SetRule(faultproxy.DropNextResponse())
		_, err := testTable.Mutate(t.Context(), newRowMutations(nil, part))
		return err
	}
	requireNoError(t, mutateWithLostResponse(newMutation(hbase.Put, "r", "a", "1")))
	assertEqual(t, errors.Is(mutateWithLostResponse(newMutation(hbase.Append, "r", "b", "2")), target.ErrUnknownOutcome), true)

	// A retry would now add a second version.
	requireNoError(t, testTable.Alter(t.Context(), hbase.Alteration{Families: map[string]hbase.AttributeChanges{string(testFamily): {"VERSIONS": new("3")}}}))
	assertEqual(t, errors.Is(mutateWithLostResponse(newMutation(hbase.Put, "r", "c", "3")), target.ErrUnknownOutcome), true)
	assertEqual(t, formatCells(mustGet(t, testTable, "r", hbase.Query{Versions: 3, TimeRange: hbase.AllTime})), "r/a=1 r/b=2 r/c=3")
}

// A later server still accepts the request format of HBase 2.2.
func TestRowMutationsBeforeHBase24(t *testing.T) {
	testTable := createTable(t, getSharedConfig(t))
	testTable.session.target.version = hbase.Version{Major: 2, Minor: 2, Patch: 7}
	isAbsent := &hbase.Check{Family: testFamily, Qualifier: []byte("a")}
	for _, value := range []string{"first", "second"} {
		result := mustMutate(t, testTable, newRowMutations(isAbsent, newMutation(hbase.Put, "r", "a", value), newMutation(hbase.Put, "r", "b", value)))
		assertEqual(t, result.Applied, value == "first")
	}
	checkedAppend := newMutation(hbase.Append, "r", "a", "x")
	checkedAppend.Check = isAbsent
	for _, mutation := range []hbase.Mutation{checkedAppend, newRowMutations(nil, newMutation(hbase.Append, "r", "a", "x"))} {
		_, err := testTable.Mutate(t.Context(), mutation)
		errtest.AssertErrorContains(t, err, "requires HBase 2.4.0")
	}
	assertEqual(t, formatCells(mustGet(t, testTable, "r", defaultQuery)), "r/a=first r/b=first")
}
