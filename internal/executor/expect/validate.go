package expect

import (
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/result/diff"
	"github.com/hbrun/hbrun/spec"
)

// A specifiedKey is a key of an expect that describes the result.
type specifiedKey struct {
	key key
	pos spec.Pos
	// isEmpty is true for a literal list or mapping without items.
	isEmpty bool
	// node is nil for a dataset or an expression.
	node *spec.Value
}

func (e *Expectation) listSpecifiedKeys() (keys []specifiedKey) {
	addValue := func(k key, node *spec.Value) {
		if node != nil {
			keys = append(keys, specifiedKey{k, node.Pos, node.Kind != spec.ScalarValue && len(node.List)+len(node.Mapping) == 0, node})
		}
	}
	addList := func(k key, list *spec.List) {
		if list != nil {
			keys = append(keys, specifiedKey{k, list.Pos, list.Items != nil && len(list.Items.List) == 0, list.Items})
		}
	}
	addValue(rowsKey, e.node.Rows)
	addList(recordsKey, e.node.Records)
	addList(keysKey, e.node.Keys)
	addList(valuesKey, e.node.Values)
	addValue(valueKey, e.node.Value)
	if e.node.Count != nil {
		addValue(countKey, &spec.Value{Pos: e.node.Count.Pos, Scalar: e.node.Count})
	}
	if e.node.Each != nil {
		keys = append(keys, specifiedKey{key: eachKey, pos: e.node.Each.Pos})
	}
	if e.node.SameAs != nil {
		keys = append(keys, specifiedKey{key: sameAsKey, pos: e.node.SameAs.Pos})
	}
	return keys
}

// ValidateKeys reports an expectation that could not fail, or that does not apply to its action.
func (e *Expectation) ValidateKeys(scope expression.Scope, step *spec.Step, compiled action.Action) {
	node, keys := e.node, e.listSpecifiedKeys()
	if step.Assert != nil || step.Let != nil {
		scope.ReportDiagnostic(node.NewDiagnostic("%s has no result, so it cannot have an expect", step.Action))
		return
	}
	updateHint := "--update fills it in with the actual result"
	if scope.IsRepeated {
		updateHint = "--update cannot fill it in, since the step may run several times"
	}
	for _, blank := range node.Blanks {
		if !e.willFillBlank(blank.Pos) {
			scope.ReportDiagnostic(blank.NewDiagnostic("%q has no value", blank.Text).WithHint("empty text is written '', no rows {}, and an empty list []; " + updateHint))
		}
	}
	switch checkCount := len(keys) + len(e.conditions); {
	case e.ExpectsError() && step.Workload != nil:
		scope.ReportDiagnostic(node.Error.NewDiagnostic("any unexpected error fails a workload").WithHint("put error on the step in the mix"))
	case e.ExpectsError() && checkCount > 0:
		scope.ReportDiagnostic(node.Error.NewDiagnostic("an action that fails has no result, so error cannot be combined with other keys"))
	case !e.ExpectsError() && checkCount+len(node.Blanks) == 0 && !e.willFillBlank(node.Pos):
		scope.ReportDiagnostic(node.NewDiagnostic("this expect is empty, so it could not fail").WithHint(updateHint))
	}
	if node.Overwrite != nil && node.Records == nil && !node.HasErrors {
		scope.ReportDiagnostic(node.Overwrite.NewDiagnostic("overwrite applies to expected records, and this expect has none"))
	}
	if node.Ignore != nil && node.Records == nil && node.SameAs == nil && !node.HasErrors {
		scope.ReportDiagnostic(node.Ignore.NewDiagnostic("ignore applies to records and same_as, and this expect has neither").WithHint("select columns with the read's columns"))
	}
	match, _ := e.match.GetConstant()
	if match == diff.ContainsUpToLimit && (step.Scan == nil || step.Scan.Limit == nil) {
		scope.ReportDiagnostic(node.Match.NewDiagnostic("contains_up_to_limit applies to a scan with a limit").WithHint("use match: contains"))
	}
	for _, specified := range keys {
		resultType := compiled.ResultType
		if isAudit := specified.key == eachKey || specified.key == sameAsKey; isAudit && step.Action != "get" && step.Action != "scan" {
			scope.ReportDiagnostic(specified.pos.NewDiagnostic("%s applies to a get or a scan, and not to %s", specified.key, step.Action))
		} else if compiled.PrepareRead == nil && (resultType == nil || !slices.Contains(resultType.ListMemberNames(), specified.key.String())) {
			scope.ReportDiagnostic(specified.pos.NewDiagnostic("the result of %s has no %s", step.Action, specified.key).WithHint(formatResultHint(resultType)))
		} else if specified.isEmpty && match.AllowsExtra() {
			scope.ReportDiagnostic(specified.pos.NewDiagnostic("every result contains this empty %s, so it could not fail", specified.key))
		}
	}
}

func formatResultHint(resultType *expression.Type) string {
	if resultType == nil {
		return "it has no result; expect it to fail with error, or put expect on a read"
	}
	return "it has " + strings.Join(resultType.ListMemberNames(), ", ") + ", which `that` can read as members of result"
}
