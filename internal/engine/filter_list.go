package engine

import (
	"bytes"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
)

// A listOperand is an operand of AND or OR.
type listOperand struct {
	filterEvaluator
	// isHinting marks HBase's HintingFilters, which AND evaluates even for a cell that is already excluded.
	isHinting    bool
	previousCode matchCode
	previousCell cell // set only by OR
}

type filterList struct {
	scanner  *regionScanner
	operands []listOperand
	reversed bool
}

func (r *regionScanner) newFilterList(trees []filter.Filter, reversed bool) filterList {
	operands := make([]listOperand, len(trees))
	for i, tree := range trees {
		operands[i].filterEvaluator = r.newEvaluator(tree, reversed)
		switch tree.(type) {
		case *filter.Prefix, *filter.ColumnPrefix, *filter.MultipleColumnPrefix, *filter.ColumnRange,
			*filter.Timestamps, *filter.FuzzyRow, *filter.MultiRowRange:
			operands[i].isHinting = true
		}
	}
	return filterList{r, operands, reversed}
}

// hasResult calls method on each operand, and stops at the first one that returns result.
func (l *filterList) hasResult(method func(filterEvaluator) bool, result bool) bool {
	for i := range l.operands {
		if method(l.operands[i].filterEvaluator) == result {
			return true
		}
	}
	return false
}

func (l *filterList) retainsCell(c hbase.Cell) bool {
	return !l.hasResult(func(f filterEvaluator) bool { return f.retainsCell(c) }, false)
}

func (l *filterList) transformValue(value []byte) []byte {
	for i := range l.operands {
		if operand := &l.operands[i]; operand.previousCode.include {
			value = operand.transformValue(value)
		}
	}
	return value
}

func (l *filterList) resetRow() {
	for i := range l.operands {
		l.operands[i].resetRow()
		l.operands[i].previousCode = skipCell
	}
}

// andFilter short-circuits at the first operand that excludes a cell, so the operand order affects the result.
type andFilter struct{ filterList }

func (f *andFilter) filterAllRemaining() bool {
	return f.hasResult(filterEvaluator.filterAllRemaining, true)
}
func (f *andFilter) filterRow() bool { return f.hasResult(filterEvaluator.filterRow, true) }

// filterRowKey does not exclude a rejected row if another operand may return a seek hint for it.
func (f *andFilter) filterRowKey(first *cell) bool {
	isRejected, mayReturnHint := false, false
	for i := range f.operands {
		switch operand := &f.operands[i]; {
		case operand.filterAllRemaining():
			return true
		case operand.filterRowKey(first):
			isRejected = true
		case operand.isHinting:
			mayReturnHint = true
		}
	}
	return isRejected && !mayReturnHint
}

func (f *andFilter) filterCell(c *cell) matchCode {
	merged := includeCell
	for i := range f.operands {
		switch operand := &f.operands[i]; {
		case merged.include && operand.filterAllRemaining():
			merged, operand.previousCode = seekNextRow, seekNextRow
		case merged.include:
			operand.previousCode = operand.filterCell(c)
			merged = matchCode{include: operand.previousCode.include, seek: max(merged.seek, operand.previousCode.seek)}
		case operand.isHinting:
			operand.previousCode = operand.filterCell(c)
		default:
			operand.previousCode = skipCell
		}
	}
	if slices.ContainsFunc(f.operands, func(operand listOperand) bool { return operand.previousCode.useHint }) {
		return seekUsingHint
	}
	return merged
}

// getNextCellHint returns the farthest hint of the operands.
func (f *andFilter) getNextCellHint(c *cell) (farthest seekHint, found bool) {
	for i := range f.operands {
		operand := &f.operands[i]
		if !operand.previousCode.useHint || operand.filterAllRemaining() {
			continue
		}
		switch hint, ok := operand.getNextCellHint(c); {
		case found && !ok:
			f.scanner.setError(newHBaseBugError("a FuzzyRowFilter without further matches after another filter's seek hint in an AND",
				"throws a NullPointerException", "put the FuzzyRowFilter first"))
		case !found || applyDirection(hint.compareHint(farthest), f.reversed) > 0:
			farthest, found = hint, ok
		}
	}
	return farthest, found
}

// orFilter does not pass an operand the cells that its previous code skips.
type orFilter struct{ filterList }

func (f *orFilter) filterAllRemaining() bool {
	return !f.hasResult(filterEvaluator.filterAllRemaining, false)
}
func (f *orFilter) filterRow() bool { return !f.hasResult(filterEvaluator.filterRow, false) }

func (f *orFilter) filterRowKey(first *cell) bool {
	isRejected := true
	for i := range f.operands {
		if operand := &f.operands[i]; !operand.filterAllRemaining() && !operand.filterRowKey(first) {
			isRejected = false
		}
	}
	return isRejected
}

func (f *orFilter) filterCell(c *cell) matchCode {
	merged, hasActiveOperand := matchCode{seek: nextRow, useHint: true}, false
	for i := range f.operands {
		operand := &f.operands[i]
		if operand.filterAllRemaining() {
			operand.previousCode.include = false
			continue
		}
		if f.isSkippedByOperand(operand, c) {
			operand.previousCode.include = false
		} else {
			operand.previousCode = operand.filterCell(c)
		}
		operand.previousCell, hasActiveOperand = *c, true
		code := operand.previousCode
		merged = matchCode{merged.include || code.include, min(merged.seek, code.seek), merged.useHint && code.useHint}
	}
	if !hasActiveOperand {
		return skipCell
	}
	return merged
}

// isSkippedByOperand interprets nextRow as the next family, as HBase does here.
func (f *orFilter) isSkippedByOperand(operand *listOperand, c *cell) bool {
	switch {
	case operand.previousCode.useHint:
		hint, ok := operand.getNextCellHint(&operand.previousCell)
		return ok && applyDirection(hint.compareCell(c), f.reversed) > 0
	case operand.previousCode.seek == nextColumn:
		return c.matchesColumn(operand.previousCell.family, operand.previousCell.qualifier)
	}
	return operand.previousCode.seek == nextRow && bytes.Equal(c.family, operand.previousCell.family)
}

// getNextCellHint returns the nearest hint of the operands, if all of them have one.
func (f *orFilter) getNextCellHint(c *cell) (nearest seekHint, found bool) {
	for i := range f.operands {
		operand := &f.operands[i]
		if operand.filterAllRemaining() {
			continue
		}
		hint, ok := operand.getNextCellHint(c)
		if !ok {
			return seekHint{}, false
		}
		if !found || applyDirection(hint.compareHint(nearest), f.reversed) < 0 {
			nearest, found = hint, true
		}
	}
	return nearest, found
}

// unaryFilter is the common part of SKIP and WHILE. Neither delegates getNextCellHint or retainsCell.
type unaryFilter struct {
	baseFilter
	operand     filterEvaluator
	hasRejected bool
}

func (f *unaryFilter) recordRejection(isRejected bool) bool {
	f.hasRejected = f.hasRejected || isRejected
	return isRejected
}

func (f *unaryFilter) transformValue(value []byte) []byte { return f.operand.transformValue(value) }

func (f *unaryFilter) filterCell(c *cell) matchCode {
	code := f.operand.filterCell(c)
	f.recordRejection(code != includeCell)
	return code
}

// skipFilter never calls filterRowKey on its operand.
type skipFilter struct{ unaryFilter }

func (f *skipFilter) filterRow() bool { return f.hasRejected }

func (f *skipFilter) resetRow() {
	f.operand.resetRow()
	f.hasRejected = false
}

type whileMatchFilter struct{ unaryFilter }

func (f *whileMatchFilter) filterAllRemaining() bool {
	return f.hasRejected || f.operand.filterAllRemaining()
}
func (f *whileMatchFilter) filterRow() bool { return f.recordRejection(f.operand.filterRow()) }
func (f *whileMatchFilter) resetRow()       { f.operand.resetRow() }

func (f *whileMatchFilter) filterRowKey(first *cell) bool {
	return f.filterAllRemaining() || f.recordRejection(f.operand.filterRowKey(first))
}
