package native

import (
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

func TestCompactAcceptsPoliciesWithoutMajorCompactions(t *testing.T) {
	const regionServerPackage = "org.apache.hadoop.hbase.regionserver."
	s := openSession(t, dialTarget(t, getSharedConfig(t)), target.SessionOptions{})
	for name, config := range map[string]map[string]string{
		"stripe": {"hbase.hstore.engine.class": regionServerPackage + "StripeStoreEngine"},
		"FIFO": {
			"hbase.hstore.defaultengine.compactionpolicy.class": regionServerPackage + "compactions.FIFOCompactionPolicy",
			"hbase.hstore.blockingStoreFiles":                   "1000",
		},
	} {
		t.Run(name, func(t *testing.T) {
			schema := newSchema(name, hbase.Private, 1)
			schema.Families[0].Config, schema.Families[0].TTLSeconds = config, 3600
			testTable := openTable(t, s, schema)
			mustMutate(t, testTable, newMutation(hbase.Put, "r", "q", "v"))
			requireNoError(t, testTable.Flush(t.Context()))
			requireNoError(t, testTable.Compact(t.Context()))
			assertEqual(t, formatCells(mustGet(t, testTable, "r", defaultQuery)), "r/q=v")
		})
	}
}
