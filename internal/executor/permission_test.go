package executor_test

import (
	"context"
	"testing"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/embedded"
	"github.com/hbrun/hbrun/spec"
)

// A deniedTarget presents each table as an existing one whose descriptor the user may not read.
type (
	deniedTarget  struct{ target.Target }
	deniedSession struct{ target.Session }
	deniedTable   struct{ target.Table }
)

func (deniedTarget) CheckFeature(target.Feature) error { return nil }

func (t deniedTarget) OpenSession(ctx context.Context, options target.SessionOptions) (target.Session, error) {
	inner, err := t.Target.OpenSession(ctx, options)
	return deniedSession{inner}, err
}

func (s deniedSession) OpenTable(ctx context.Context, schema hbase.Schema) (target.Table, error) {
	schema.Ownership = hbase.Private
	inner, err := s.Session.OpenTable(ctx, schema)
	return deniedTable{inner}, err
}

func (deniedTable) Describe(context.Context) (hbase.Description, error) {
	return hbase.Description{}, target.ErrDescriptorDenied
}

func TestOnlyStepsThatNeedADeniedDescriptorAbort(t *testing.T) {
	denied := target.ErrDescriptorDenied.Error()
	for step, expected := range map[string]string{
		"{get: {table: t, row: a}, expect: {count: 0}}": "passed: passed, passed",
		"{describe: t}": "aborted: aborted (" + denied + "), skipped",
		"{delete: {table: t, row: a, version: 1}}": "aborted: aborted (a delete with version and without columns requires the table's families: " + denied + "), skipped",
	} {
		scenario, err := spec.ParseScenario("s.yaml", []byte("tables: {t: {existing: true, families: [f]}}\nsteps: ["+step+", {assert: 1 == 1}]"))
		if err != nil {
			t.Fatal(err)
		}
		plan, diagnostics := executor.CompilePlan(t.Context(), scenario, executor.Options{AllowWrites: true})
		if len(diagnostics) > 0 {
			t.Fatal(diagnostics)
		}
		if actual := summarizeResult(plan.ExecutePlan(t.Context(), deniedTarget{embedded.NewTarget(embedded.Options{})})); actual != expected {
			t.Errorf("%s: actual %q, expected %q", step, actual, expected)
		}
	}
}
