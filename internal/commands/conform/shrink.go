package conform

import (
	"context"
	"reflect"
	"slices"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
)

// shrinkCase removes steps and options for as long as the difference remains. After an error it
// returns the smallest case so far.
func (c *comparer) shrinkCase(ctx context.Context, smallest comparison) (comparison, error) {
	var err error
	tryCase := func(test testCase) (isAccepted bool) {
		if err != nil || reflect.DeepEqual(test, smallest.testCase) {
			return false
		}
		var result comparison
		result, err = c.compareCase(ctx, test)
		if err != nil || !result.hasDifference {
			return false
		}
		smallest = result
		return true
	}
	lastStep := smallest.steps[len(smallest.steps)-1]
	tryCase(testCase{smallest.schema, append(slices.DeleteFunc(slices.Clone(smallest.steps), func(s step) bool { return s.isRead() }), lastStep)})
	for hasShrunk := true; hasShrunk; {
		hasShrunk = false
		for size := len(smallest.steps) / 2; size > 0; size /= 2 {
			for end := len(smallest.steps) - 1; end >= size; end = min(end-size, len(smallest.steps)-1) {
				hasShrunk = tryCase(testCase{smallest.schema, slices.Delete(slices.Clone(smallest.steps), end-size, end)}) || hasShrunk
			}
		}
		for i, candidates := 0, listSimplerCases(smallest.testCase); i < len(candidates); {
			if tryCase(candidates[i]) {
				hasShrunk, candidates = true, listSimplerCases(smallest.testCase) // index i is now the next change
			} else {
				i++
			}
		}
	}
	return smallest, err
}

// listSimplerCases returns every copy of test that has one option, cell or filter operand less.
func listSimplerCases(test testCase) (cases []testCase) {
	for _, schema := range listSimplerSchemas(test.schema) {
		cases = append(cases, testCase{schema, test.steps})
	}
	for i, s := range test.steps {
		for _, simpler := range listSimplerSteps(s) {
			cases = append(cases, testCase{test.schema, replaceItem(test.steps, i, simpler)})
		}
	}
	return cases
}

func replaceItem[T any](items []T, index int, item T) []T {
	return slices.Replace(slices.Clone(items), index, index+1, item)
}

// listSublists returns every copy of items that omits one item and has at least minLength items.
func listSublists[T any](items []T, minLength int) (sublists [][]T) {
	for i := 0; i < len(items) && len(items) > minLength; i++ {
		sublists = append(sublists, slices.Delete(slices.Clone(items), i, i+1))
	}
	return sublists
}

// A variantList collects modified copies of original, and omits those that are equal to it.
type variantList[T any] struct {
	original T
	variants []T
}

func (v *variantList[T]) addVariant(modifyCopy func(*T)) {
	variant := v.original
	modifyCopy(&variant)
	if !reflect.DeepEqual(variant, v.original) {
		v.variants = append(v.variants, variant)
	}
}

func listSimplerSchemas(schema hbase.Schema) []hbase.Schema {
	v := variantList[hbase.Schema]{original: schema}
	for _, splits := range listSublists(schema.Splits, 0) {
		v.addVariant(func(s *hbase.Schema) { s.Splits = splits })
	}
	for _, families := range listSublists(schema.Families, 1) {
		v.addVariant(func(s *hbase.Schema) { s.Families = families })
	}
	for i, family := range schema.Families {
		for _, simpler := range listSimplerFamilies(family) {
			v.addVariant(func(s *hbase.Schema) { s.Families = replaceItem(s.Families, i, simpler) })
		}
	}
	return v.variants
}

func listSimplerFamilies(family hbase.Family) []hbase.Family {
	v, defaults := variantList[hbase.Family]{original: family}, hbase.NewFamily(family.Name)
	v.addVariant(func(f *hbase.Family) { *f = defaults })
	v.addVariant(func(f *hbase.Family) { f.Versions = max(f.MinVersions, 1) })
	v.addVariant(func(f *hbase.Family) { f.MinVersions = 0 })
	v.addVariant(func(f *hbase.Family) { f.TTLSeconds = defaults.TTLSeconds })
	v.addVariant(func(f *hbase.Family) { f.KeepDeletedCells = defaults.KeepDeletedCells })
	v.addVariant(func(f *hbase.Family) { f.BloomFilter = defaults.BloomFilter })
	v.addVariant(func(f *hbase.Family) { f.DataBlockEncoding = defaults.DataBlockEncoding })
	v.addVariant(func(f *hbase.Family) {
		f.Compression, f.BlockSize, f.InMemory = defaults.Compression, defaults.BlockSize, false
	})
	if family.Config[bloomPrefixLengthKey] == "" {
		v.addVariant(func(f *hbase.Family) { f.Config = nil })
	}
	return v.variants
}

func listSimplerSteps(original step) []step {
	v := variantList[step]{original: original}
	v.addVariant(func(s *step) { s.check = nil })
	v.addVariant(func(s *step) { s.ttl = 0 })
	v.addVariant(func(s *step) { s.isBulk = false })
	for _, cells := range listSublists(original.cells, 1) {
		v.addVariant(func(s *step) { s.cells = cells })
	}
	for _, rows := range listSublists(original.rows, 1) {
		v.addVariant(func(s *step) { s.rows = rows })
	}
	if original.check != nil && original.check.Filter != nil {
		for _, simpler := range listSimplerFilters(original.check.Filter) {
			v.addVariant(func(s *step) { s.check = &hbase.Check{Filter: simpler} })
		}
	}
	minColumnCount := 1
	if original.isRead() {
		minColumnCount = 0
		addSimplerReads(&v)
	}
	for _, columns := range listSublists(original.Columns, minColumnCount) {
		v.addVariant(func(s *step) { s.Columns = columns })
	}
	return v.variants
}

func addSimplerReads(v *variantList[step]) {
	v.addVariant(func(s *step) { s.Filter = nil })
	v.addVariant(func(s *step) { s.Versions = 1 })
	v.addVariant(func(s *step) { s.TimeRange = hbase.AllTime })
	for _, simpler := range listSimplerFilters(v.original.Filter) {
		v.addVariant(func(s *step) { s.Filter = simpler })
	}
	if v.original.action == actionScan {
		v.addVariant(func(s *step) { s.Limit = 0 })
		v.addVariant(func(s *step) { s.Start, s.IncludeStart = nil, true })
		v.addVariant(func(s *step) { s.Stop, s.IncludeStop = nil, false })
		v.addVariant(func(s *step) { s.Reversed = false })
	}
}

func listSimplerFilters(tree filter.Filter) []filter.Filter {
	operands := filter.GetOperands(tree)
	filters := slices.Clone(operands)
	for _, sublist := range listSublists(operands, 2) {
		filters = append(filters, replaceOperands(tree, sublist))
	}
	for i, operand := range operands {
		for _, simpler := range listSimplerFilters(operand) {
			filters = append(filters, replaceOperands(tree, replaceItem(operands, i, simpler)))
		}
	}
	return filters
}

func replaceOperands(tree filter.Filter, operands []filter.Filter) filter.Filter {
	switch tree.(type) {
	case *filter.And:
		return &filter.And{Filters: operands}
	case *filter.Or:
		return &filter.Or{Filters: operands}
	case *filter.Skip:
		return &filter.Skip{Filter: operands[0]}
	}
	return &filter.While{Filter: operands[0]}
}
