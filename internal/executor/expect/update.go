package expect

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/rewrite"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/spec"
)

// This file decides what --update may write. A step that runs several times has no single result,
// and a value that is computed, or shared through an alias, is left for the user to edit.

func (c *Compiler) findUpdatableKeys(scope expression.Scope, step *spec.Step, compiled action.Action, e *Expectation) (updatable []rewrite.Update) {
	node, keys := e.node, e.listSpecifiedKeys()
	if c.useCounts == nil {
		c.useCounts = map[spec.Pos]int{}
	}
	c.useCounts[node.Pos]++
	for _, specified := range keys {
		c.useCounts[specified.pos]++
	}
	for _, blank := range node.Blanks {
		c.useCounts[blank.Pos]++
	}
	if scope.IsRepeated || node.Error != nil || compiled.ResultType == nil {
		return nil
	}
	members := compiled.ResultType.ListMemberNames()
	for _, blank := range node.Blanks {
		if slices.Contains(members, blank.Text) {
			updatable = append(updatable, rewrite.Update{Key: blank.Text, Blank: blank.Pos})
		}
	}
	if len(keys)+len(node.That)+len(node.Blanks) == 0 && node.Match == nil && step.Workload == nil {
		if first := slices.IndexFunc(members, func(name string) bool {
			return name == "rows" || name == "value" || name == "values" || name == "count"
		}); first >= 0 {
			updatable = append(updatable, rewrite.Update{Key: members[first], Blank: node.Pos})
		}
	}
	// Under contains the user has selected a part of the result, which cannot be derived again.
	if match, _ := e.match.GetConstant(); match.AllowsExtra() {
		return updatable
	}
	isMapping := func(item *spec.Value) bool { return item.Kind == spec.MappingValue }
	for _, specified := range keys {
		// A mapping in keys is computed by the rowkey template.
		if specified.node == nil || specified.key == recordsKey || specified.key == keysKey && slices.ContainsFunc(specified.node.List, isMapping) {
			continue
		}
		if specified.node.GetOffset() > node.GetOffset() && rewrite.IsLiteral(specified.node) {
			updatable = append(updatable, rewrite.Update{Key: specified.key.String(), Old: specified.node})
		}
	}
	return updatable
}

func (e *Expectation) willFillBlank(pos spec.Pos) bool {
	return slices.ContainsFunc(e.updatable, func(update rewrite.Update) bool { return update.Old == nil && update.Blank == pos })
}

// CollectUpdates returns the values that --update will write, and removes their mismatches from outcome.
func (e *Expectation) CollectUpdates(r *action.Runtime, outcome *Outcome, coverage *Coverage) (updates []rewrite.Update) {
	for _, update := range e.updatable {
		coverage.updated.Set()
		isSameKey := func(mismatch Mismatch) bool { return mismatch.key.String() == update.Key }
		if update.Old != nil && !slices.ContainsFunc(outcome.Mismatches, isSameKey) {
			continue
		}
		actual, err := e.buildReplacement(r, update, outcome.Result)
		if err != nil {
			outcome.addMismatch(errorKey, func() result.Problem {
				return NewProblem(e.node.Pos, result.Failed, fmt.Sprintf("cannot update %s: %v", update.Key, err))
			})
			continue
		}
		update.Actual = actual
		updates, outcome.Mismatches = append(updates, update), slices.DeleteFunc(outcome.Mismatches, isSameKey)
	}
	return updates
}

func (e *Expectation) buildReplacement(r *action.Runtime, update rewrite.Update, stepResult value.Value) (value.Value, error) {
	actual, _ := stepResult.GetMap().LookupValue(update.Key)
	isEmpty := actual.IsNil() || actual.GetKind() == value.ListKind && actual.GetLength() == 0 || update.Key == "count" && actual.GetInt() == 0
	switch {
	case actual.IsNil() && update.Key != "value":
		return actual, errors.New("the result is not a list")
	case e.compiler.useCounts[update.GetPos()] > 1:
		return actual, errors.New("several steps share this expectation through an alias")
	case isEmpty && update.Old != nil && !e.compiler.UpdateEmpty:
		return actual, errors.New("the result is empty, which usually means that the query or the data is wrong; use --update-empty if that is intended")
	case update.Key == "rows":
		return buildRowsLiteral(r, actual.GetItems(), update.Old)
	}
	return actual, nil
}

func buildRowsLiteral(r *action.Runtime, rows []value.Value, old *spec.Value) (value.Value, error) {
	var literal value.MapBuilder
	oldRows := indexMembers(old)
	for _, row := range rows {
		rowKey, _ := row.GetMap().LookupValue("row")
		columns, _ := row.GetMap().LookupValue("versions")
		oldRow := oldRows[rowKey.GetText()]
		oldCells := indexMembers(oldRow)
		var cells value.MapBuilder
		for _, column := range applyOldOrder(columns.GetMap().GetShape(), oldRow) {
			versions, _ := columns.GetMap().LookupValue(column)
			cell, err := buildCellLiteral(r, versions.GetItems(), oldCells[column])
			if err != nil {
				return value.Nil, err
			}
			cells.SetValue(column, cell)
		}
		if !literal.SetValue(rowKey.GetText(), cells.BuildValue()) {
			return value.Nil, errors.New("a row is returned twice, which a mapping cannot express; expect keys or values")
		}
	}
	return literal.BuildValue(), nil
}

// indexMembers returns the values of the literal mapping, which may be nil, by key.
func indexMembers(mapping *spec.Value) map[string]*spec.Value {
	if mapping == nil {
		return nil
	}
	members := make(map[string]*spec.Value, len(mapping.Mapping))
	for _, pair := range mapping.Mapping {
		key, _ := pair.Key.GetLiteral()
		members[key] = pair.Value
	}
	return members
}

// applyOldOrder keeps the user's order of the columns, which has no meaning in a comparison.
func applyOldOrder(columns *value.Shape, oldRow *spec.Value) []string {
	if oldRow == nil {
		return columns.Names
	}
	oldNames, _ := action.ListLiteralKeys(oldRow)
	old := value.NewShape(oldNames...)
	retained := slices.DeleteFunc(slices.Clone(oldNames), func(name string) bool { return columns.FindIndex(name) < 0 })
	return append(retained, slices.DeleteFunc(slices.Clone(columns.Names), func(name string) bool { return old.FindIndex(name) >= 0 })...)
}

// buildCellLiteral includes timestamps only if the old value had them, or there are several versions.
// Each of versions is a mapping of timestamp and value.
func buildCellLiteral(r *action.Runtime, versions []value.Value, old *spec.Value) (value.Value, error) {
	// A timestamp this close to the present was assigned by a clock, and differs in the next run.
	const maxClockSkew = 10 * time.Minute
	usesClock := slices.ContainsFunc(versions, func(version value.Value) bool {
		timestamp := time.UnixMilli(version.GetMap().GetValueAt(0).GetInt())
		return timestamp.After(r.Started.Add(-maxClockSkew)) && timestamp.Before(r.Clock.Now().Add(maxClockSkew))
	})
	switch {
	case len(versions) == 1 && (usesClock || old == nil || old.Kind != spec.MappingValue):
		return versions[0].GetMap().GetValueAt(1), nil
	case usesClock:
		return value.Nil, errors.New("the timestamps of its versions differ in every run; give the writes a timestamp, or expect values")
	}
	var literal value.MapBuilder
	for _, version := range versions {
		literal.SetValue(strconv.FormatInt(version.GetMap().GetValueAt(0).GetInt(), 10), version.GetMap().GetValueAt(1))
	}
	return literal.BuildValue(), nil
}
