package thriftserver

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// A callGenerator generates data calls for a table with the families f and f2. A few are invalid.
type callGenerator struct {
	*rand.Rand
	table string
	// clock grows with the calls, so that a delete marker does not mask every later put.
	clock int64
}

func newCallGenerator(seed uint64, table string) *callGenerator {
	return &callGenerator{Rand: rand.New(rand.NewPCG(seed, 0)), table: table}
}

func (g *callGenerator) pickOne[T any](values ...T) T { return values[g.IntN(len(values))] }

// pickRarely returns one of rareValues in 1 of 40 calls.
func (g *callGenerator) pickRarely[T any](usual T, rareValues ...T) T {
	if g.IntN(40) == 0 {
		return g.pickOne(rareValues...)
	}
	return usual
}

// pickOptional returns value in 1 of odds calls, and otherwise an unset field.
func (g *callGenerator) pickOptional(odds int, value any) any {
	if g.IntN(odds) == 0 {
		return value
	}
	return nil
}

func (g *callGenerator) generateList[T any](generate func() T) []T {
	items := make([]T, g.pickRarely(1+g.IntN(3), 0))
	for i := range items {
		items[i] = generate()
	}
	return items
}

func (g *callGenerator) generateRow() string {
	return g.pickRarely(fmt.Sprint("r", g.IntN(8), g.pickOne("", "", "\xFF")), "")
}

func (g *callGenerator) generateFamily() string { return g.pickRarely(g.pickOne("f", "f", "f2"), "x") }

func (g *callGenerator) generateQualifier() string {
	return g.pickOne("a", "a", "b", "", "\x80", "a:b")
}

func (g *callGenerator) generateValue() string { return g.pickOne("", "v", "w", "w\xFF") }

func (g *callGenerator) generateTimestamp() int64 {
	return g.pickRarely(max(g.clock/8-g.Int64N(12), 0), -1, 0, math.MaxInt64)
}

func (g *callGenerator) generateCounterQualifier() string {
	return g.pickRarely(g.pickOne("n", "m"), "a")
}

func (g *callGenerator) generateFilter() string {
	generateOperand := func() string {
		return g.pickRarely(g.pickOne(
			"KeyOnlyFilter()", "FirstKeyOnlyFilter()", "PrefixFilter('r3')", "ColumnPrefixFilter('a')", "PageFilter(2)", "ValueFilter(=, 'binary:v')",
			"SingleColumnValueFilter('f','a',>=,'binary:w',true,true)", "RowFilter(!=,'regexstring:r[1-4]')", "ColumnPaginationFilter(2, 1)",
			"(SKIP QualifierFilter(!=,'binary:b'))", "InclusiveStopFilter('r4')",
		), "NoSuchFilter()", "PageFilter(")
	}
	if g.IntN(3) > 0 {
		return generateOperand()
	}
	return generateOperand() + g.pickOne(" AND ", " OR ") + generateOperand()
}

// generateFilterAndBatchSize avoids a batch size with a filter of whole rows, which HBase's client retries for a minute.
func (g *callGenerator) generateFilterAndBatchSize() (filterText, batchSize any) {
	text := g.generateFilter()
	if strings.Contains(text, "PageFilter") || strings.Contains(text, "SingleColumn") || strings.Contains(text, "SKIP") {
		return text, nil
	}
	return g.pickOptional(3, text), g.pickOptional(3, g.IntN(4))
}

func (g *callGenerator) generateReadAttributes() any {
	return g.pickOptional(12, g.pickOne(map[string]string{"_raw_": "\xFF"}, map[string]string{"custom": "x"}))
}

func (g *callGenerator) generateColumnV1() string {
	if g.IntN(5) == 0 {
		return g.generateFamily()
	}
	return g.generateFamily() + ":" + g.generateQualifier()
}

// generateWrittenColumnV1 rarely omits the qualifier.
func (g *callGenerator) generateWrittenColumnV1(qualifier string) string {
	return g.pickRarely(g.generateFamily()+":"+qualifier, "f")
}

func (g *callGenerator) generateMutationV1() fields {
	if g.IntN(8) == 0 {
		return fields{1: true, 2: g.generateColumnV1()}
	}
	return fields{2: g.generateWrittenColumnV1(g.generateQualifier()), 3: g.pickRarely[any](g.generateValue(), nil)}
}

func (g *callGenerator) compareCallV1(p *clientPair) {
	g.clock++
	switch g.IntN(5) {
	case 0, 1:
		g.compareWriteV1(p)
	case 2:
		g.compareScanV1(p)
	default:
		g.compareGetV1(p)
	}
}

func (g *callGenerator) compareWriteV1(p *clientPair) {
	row, timestamp, mutations := g.generateRow(), g.generateTimestamp(), g.generateList(g.generateMutationV1)
	batch := g.generateList(func() fields { return fields{1: g.generateRow(), 2: g.generateList(g.generateMutationV1)} })
	generateIncrement := func() fields {
		return fields{1: g.table, 2: g.generateRow(), 3: g.generateWrittenColumnV1(g.generateCounterQualifier()), 4: g.Int64N(9) - 3}
	}
	column := g.generateWrittenColumnV1(g.generateQualifier())
	switch g.IntN(28) {
	case 0:
		p.compareWrite("mutateRow", g.table, row, []fields{{2: column, 3: "v"}})
	case 1:
		p.compareWrite("mutateRows", g.table, batch)
	case 2:
		p.compareWrite("deleteAllTs", g.table, row, g.generateColumnV1(), timestamp)
	case 3:
		p.compareWrite("deleteAllRowTs", g.table, row, timestamp)
	case 4:
		p.compareWrite(g.pickOne("deleteAll", "deleteAllRow"), g.table, "r7", g.generateColumnV1())
	case 5, 6, 7:
		p.compareWrite("checkAndPut", g.table, row, column, nil, g.pickOptional(2, g.generateValue()), g.generateMutationV1())
	case 8, 9:
		p.compareWrite("atomicIncrement", g.table, row, g.generateWrittenColumnV1(g.generateCounterQualifier()), g.Int64N(9)-3)
	case 10:
		p.compareWrite("increment", generateIncrement())
	case 11:
		p.compareWrite("incrementRows", g.generateList(generateIncrement))
	case 12, 13:
		p.compareWrite("append", fields{1: g.table, 2: row, 3: []string{"f2:z", column}, 4: g.pickRarely([]string{"x", "y"}, []string{"x"})})
	case 14, 15, 16, 17, 18, 19:
		p.compareWrite("mutateRowsTs", g.table, batch, min(timestamp, g.clock))
	default:
		// With the latest timestamp, the result on HBase would depend on the time between its delete and its put.
		p.compareWrite("mutateRowTs", g.table, row, mutations, min(timestamp, g.clock))
	}
}

func (g *callGenerator) compareGetV1(p *clientPair) {
	versions := g.pickRarely(1+g.IntN(4), 0)
	method := g.pickOne("get", "getVer", "getVerTs", g.pickOne("getRow", "getRows")+g.pickOne("", "WithColumns")+g.pickOne("", "Ts"), "getRowsWithColumnsTs")
	arguments := []any{g.table, g.generateRow()}
	if strings.HasPrefix(method, "getRows") {
		arguments[1] = g.generateList(g.generateRow)
	}
	if !strings.HasPrefix(method, "getRow") {
		arguments = append(arguments, g.generateColumnV1())
	}
	if strings.Contains(method, "WithColumns") {
		arguments = append(arguments, g.pickRarely[any](g.generateList(g.generateColumnV1), nil))
	}
	if strings.HasSuffix(method, "Ts") {
		arguments = append(arguments, g.generateTimestamp())
	}
	if strings.HasPrefix(method, "getVer") {
		arguments = append(arguments, versions)
	}
	p.compareCall(method, append(arguments, g.generateReadAttributes())...)
}

func (g *callGenerator) compareScanV1(p *clientPair) {
	compareScan := func(method string, arguments ...any) {
		p.compareScan("scannerGetList", "scannerClose", g.IntN(4), method, append(append([]any{g.table}, arguments...), g.generateReadAttributes())...)
	}
	start, stop, columns, timestamp := g.generateRow(), g.generateRow(), g.pickOptional(2, g.generateList(g.generateColumnV1)), g.generateTimestamp()
	switch g.IntN(12) {
	case 0:
		compareScan("scannerOpen", start, columns)
	case 1:
		compareScan("scannerOpenTs", start, columns, timestamp)
	case 2:
		compareScan("scannerOpenWithStop", start, stop, columns)
	case 3:
		compareScan("scannerOpenWithStopTs", start, stop, columns, timestamp)
	case 4:
		compareScan("scannerOpenWithPrefix", start[:g.IntN(len(start)+1)], columns)
	default:
		filterText, batchSize := g.generateFilterAndBatchSize()
		compareScan("scannerOpenWithScan", fields{
			1: g.pickOptional(2, start), 2: g.pickOptional(3, stop), 3: g.pickOptional(3, timestamp), 4: columns, 6: filterText,
			7: batchSize, 8: g.pickOptional(2, g.IntN(4) > 0), 9: g.pickOptional(4, true),
		})
	}
}

func (g *callGenerator) generateColumnV2() fields {
	return fields{1: g.generateFamily(), 2: g.pickOne[any](g.generateQualifier(), g.generateQualifier(), nil), 3: g.pickRarely[any](g.generateTimestamp(), nil)}
}

func (g *callGenerator) generateTimeRangeV2() fields {
	from := g.generateTimestamp()
	return fields{1: from / g.pickOne[int64](1, 2), 2: g.pickOne(from+g.Int64N(9), math.MaxInt64)}
}

// generatePutV2 avoids a negative timestamp in a cell, which HBase's client retries for minutes.
func (g *callGenerator) generatePutV2(row string) fields {
	return fields{1: row, 3: g.pickRarely[any](g.generateTimestamp(), nil), 6: g.pickOptional(9, 1), 2: g.generateList(func() fields {
		return fields{1: g.generateFamily(), 2: g.generateQualifier(), 3: g.generateValue(), 4: g.pickOptional(3, max(g.generateTimestamp(), 0))}
	})}
}

func (g *callGenerator) generateDeleteV2(row string) fields {
	if g.IntN(5) == 0 {
		return fields{1: row, 3: g.pickRarely[any](g.generateTimestamp(), nil)}
	}
	return fields{1: row, 2: g.generateList(g.generateColumnV2), 3: g.pickOptional(9, int64(0)), 4: g.pickOne[any](nil, 0, 1, 2, 3)}
}

func (g *callGenerator) generateRowMutationsV2(row string) fields {
	return fields{1: row, 2: g.generateList(func() fields {
		if g.IntN(3) == 0 {
			return fields{2: g.generateDeleteV2(row)}
		}
		return fields{1: g.generatePutV2(g.pickRarely(row, "other"))}
	})}
}

func (g *callGenerator) generateGetV2() fields {
	return fields{
		1: g.generateRow(), 2: g.pickOptional(2, g.generateList(g.generateColumnV2)), 3: g.pickOptional(9, g.generateTimestamp()),
		4: g.pickOptional(4, g.generateTimeRangeV2()), 5: g.pickOptional(2, g.pickRarely(1+g.IntN(4), 0)), 6: g.pickOptional(4, g.generateFilter()),
		7: g.generateReadAttributes(), 12: g.pickOptional(9, g.IntN(4)-1), 13: g.pickOptional(9, g.IntN(3)), 14: g.pickOptional(12, true),
	}
}

func (g *callGenerator) generateScanV2() fields {
	filterText, batchSize := g.generateFilterAndBatchSize()
	return fields{
		1: g.pickOptional(2, g.generateRow()), 2: g.pickOptional(3, g.generateRow()), 3: g.pickOptional(3, g.generateList(g.generateColumnV2)),
		5: g.pickOptional(2, 1+g.IntN(4)), 6: g.pickOptional(4, g.generateTimeRangeV2()), 7: filterText,
		8: batchSize, 9: g.generateReadAttributes(), 11: g.pickOptional(4, true),
		13: g.pickOptional(9, map[string]fields{"f": g.generateTimeRangeV2()}), 15: g.pickOptional(4, g.pickOne(-1, 1, 2, 5)),
	}
}

func (g *callGenerator) compareCallV2(p *clientPair) {
	g.clock++
	switch g.IntN(10) {
	case 0, 1:
		p.compareCall(g.pickOne("get", "get", "exists"), g.table, g.generateGetV2())
	case 2:
		p.compareCall(g.pickOne("getMultiple", "existsAll"), g.table, g.generateList(g.generateGetV2))
	case 3, 4:
		p.compareScan("getScannerRows", "closeScanner", g.IntN(4), "openScanner", g.table, g.generateScanV2())
	case 5:
		p.compareCall("getScannerResults", g.table, g.generateScanV2(), g.pickRarely[any](g.IntN(20), nil, -1))
	default:
		g.compareWriteV2(p)
	}
}

func (g *callGenerator) compareWriteV2(p *clientPair) {
	row := g.generateRow()
	checkedRow, family, qualifier, value := g.pickRarely(row, "other"), g.generateFamily(), g.generateQualifier(), g.generateValue()
	switch g.IntN(20) {
	case 0, 1:
		p.compareWrite("deleteSingle", g.table, g.generateDeleteV2(row))
	case 2:
		p.compareWrite("deleteMultiple", g.table, g.generateList(func() fields { return g.generateDeleteV2(g.generateRow()) }))
	case 3, 4:
		p.compareWrite("mutateRow", g.table, g.generateRowMutationsV2(row))
	case 5:
		p.compareWrite("checkAndPut", g.table, checkedRow, family, qualifier, g.pickOptional(2, value), g.generatePutV2(row))
	case 6:
		p.compareWrite("checkAndDelete", g.table, checkedRow, family, qualifier, g.pickOptional(2, value), g.generateDeleteV2(row))
	case 7, 8, 9:
		p.compareWrite("checkAndMutate", g.table, checkedRow, family, qualifier, g.IntN(6), g.pickRarely[any](value, nil), g.generateRowMutationsV2(row))
	case 10, 11:
		p.compareWrite("increment", g.table, fields{1: row, 7: g.pickOptional(4, false), 2: g.generateList(func() fields {
			return fields{1: g.generateFamily(), 2: g.generateCounterQualifier(), 3: g.pickOptional(2, g.Int64N(9)-3)}
		})})
	case 12:
		p.compareWrite("append", g.table, fields{1: row, 2: g.generatePutV2(row)[2], 6: g.pickOptional(4, false)})
	case 13, 14, 15, 16:
		p.compareWrite("putMultiple", g.table, g.generateList(func() fields { return g.generatePutV2(g.generateRow()) }))
	default:
		p.compareWrite("put", g.table, g.generatePutV2(row))
	}
}
