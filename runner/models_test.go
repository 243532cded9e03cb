package runner_test

import (
	"testing"

	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
	"github.com/hbrun/hbrun/runner"
)

func TestProductionModelsPassOnThrift(t *testing.T) {
	options := runner.Options{Target: hbasetest.GetSharedGateway(t, thriftconfig.Options{Version2: true}).FormatURL(), Timeout: testTimeout, Jobs: 6}
	paths := []string{
		"../scenarios/gallery/pinpoint.yaml", "../scenarios/gallery/geomesa.yaml", "../scenarios/gallery/yarn.yaml",
		"testdata/ok/cell-options.yaml", "testdata/ok/cell-ttl.yaml", "testdata/ok/table-config.yaml",
	}
	for _, scenario := range mustSucceed(runner.Run(t.Context(), options, paths...))(t).Scenarios {
		assertResult(t, scenario, runner.Passed, "")
	}
}

func TestTargetsRejectTableAttributesThatTheyCannotApply(t *testing.T) {
	const source = `
tables: {t: {families: [d], config: {coprocessor$1: '|org.apache.hadoop.hbase.coprocessor.MultiRowMutationEndpoint||'}}}
steps: [{describe: t, expect: {that: len(result.value.regions) == 1}}]`
	assertResult(t, runSource(t, runner.Options{}, source), runner.Aborted, "coprocessor$1")
	for _, gateway := range []thriftconfig.Options{{}, {Version2: true, Framed: true}} {
		options := runner.Options{Target: hbasetest.GetSharedGateway(t, gateway).FormatURL()}
		assertResult(t, runSource(t, options, source), runner.Aborted, "table attributes such as coprocessor$1")
	}
	assertResult(t, runSource(t, runner.Options{Target: hbasetest.GetSharedServer(t).GetURL()}, source), runner.Passed, "")
}
