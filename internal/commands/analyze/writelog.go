package analyze

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/radixsort"
	"github.com/hbrun/hbrun/spec"
)

const (
	// maxSamples limits the uniform sample of one step's writes, and maxOutliers its outlier sample.
	maxSamples  = 1 << 14
	maxOutliers = 1 << 9
)

// A tableLog records the writes and reads of one table.
type tableLog struct {
	table       *generators.Table
	splitPoints splitPoints
	// separators are the first bytes of the literal parts of the key templates.
	separators []byte

	writeCount      int64
	writesByRegion  []int64
	writeLogs       []*writeLog
	writeLogsByStep map[spec.Pos]*writeLog
	collisions      collisionCounter
	readLogs        []*readLog
	readLogsByStep  map[spec.Pos]*readLog
}

// A writeLog records the writes of one step to the table.
type writeLog struct {
	action.Access
	isLoad, isBulk, isIncrement bool
	// template is nil unless the step computes its keys with a template of its own.
	template *rowTemplate
	// isSorted is true if the records came from a dataset with an order.
	isSorted   bool
	writeCount int64
	// samples contains one in 2^sampleShift of the writes, in write order.
	samples     []*sample
	sampleShift int
	// outliers contains the first write with each keySignature, which uniform sampling would miss.
	outliers   []*sample
	signatures map[keySignature]bool
	lastKey    []byte
	collisionStats
}

// A sample is one sampled write.
type sample struct {
	// ordinal is the zero-based index of the write among all writes to the table.
	ordinal int64
	key     []byte
	// sharedPrefixLength is the length of the prefix that key shares with the step's previous key.
	sharedPrefixLength int
	// pos is the position of the step.
	pos spec.Pos
	// record is empty unless the key matches the table's rowkey. stepRecord is set if the step has a rowTemplate.
	record
	stepRecord *record
	// isDecoded is true if record was recovered from the key. One of its fields may then hide several others.
	isDecoded bool
}

// A record is the input of a key template, and the parts that the template produces from it.
type record struct {
	shape  *value.Shape
	fields []value.Value
	parts  []generators.KeyPart
}

func newTableLog(table *generators.Table) *tableLog {
	log := &tableLog{
		table: table, splitPoints: table.Schema.Splits, writesByRegion: make([]int64, len(table.Schema.Splits)+1),
		writeLogsByStep: map[spec.Pos]*writeLog{}, readLogsByStep: map[spec.Pos]*readLog{}, collisions: newCollisionCounter(table),
	}
	log.addSeparators(table.ListKeyParts())
	return log
}

func (l *tableLog) addSeparators(parts []spec.Part) {
	for _, part := range parts {
		if part.Placeholder == nil && part.Bytes != "" && !slices.Contains(l.separators, part.Bytes[0]) {
			l.separators = append(l.separators, part.Bytes[0])
		}
	}
}

func (l *tableLog) recordWrite(write action.WriteEvent) {
	w := l.writeLogsByStep[write.Pos]
	if w == nil {
		w = &writeLog{Access: write.Access, isLoad: write.Load, isBulk: write.Bulk, isIncrement: write.Kind == hbase.Increment, signatures: map[keySignature]bool{}}
		l.writeLogs, l.writeLogsByStep[write.Pos] = append(l.writeLogs, w), w
	}
	if write.Cells == nil {
		l.recordMutation(w, write)
		return
	}
	records := &write.Cells.Records
	w.isSorted = records.Ranks != nil
	if !write.Overwrite {
		l.collisions.addRecords(w, write.Load && write.Offset == 0, *records, write.Cells.GetRecordCells, l.table.HasFixedColumns())
	}
	for i := range records.Count {
		l.recordRow(w, write.Cells.GetRecordCells(i), record{shape: records.Shape, fields: records.GetRecord(i)})
	}
}

// recordMutation records a write whose cells do not come from the table's templates.
func (l *tableLog) recordMutation(w *writeLog, write action.WriteEvent) {
	var input record
	switch origin := write.Origin; {
	case origin == nil:
	case origin.Fields != nil:
		input = record{shape: origin.Fields.GetShape(), fields: origin.Fields.GetValues()}
	default:
		if w.template == nil {
			w.template = newRowTemplate(origin)
			l.addSeparators(w.template.parts)
		}
		input.shape = w.template.shape
		input.fields, input.parts = w.template.buildRecord(origin)
	}
	if input.shape != nil && write.Kind == hbase.Put {
		batch := generators.Batch{Shape: input.shape, Values: input.fields, Count: 1}
		l.collisions.addRecords(w, false, batch, func(int) hbase.Block { return write.Block }, false)
	}
	l.recordRow(w, write.Block, input)
}

// recordRow requires that input has parts only if they come from a rowTemplate.
func (l *tableLog) recordRow(w *writeLog, cells hbase.Block, input record) {
	if len(cells) == 0 {
		return
	}
	key, ordinal := cells.GetRowKey(), l.writeCount
	l.writeCount++
	w.writeCount++
	l.writesByRegion[l.splitPoints.findRegion(key)]++

	isOutlier := false
	if len(w.signatures) < maxOutliers {
		if signature := l.computeSignature(key, input.fields); !w.signatures[signature] {
			w.signatures[signature], isOutlier = true, true
		}
	}
	if isUniform := isSampled(ordinal, w.sampleShift); isUniform || isOutlier {
		newSample := &sample{ordinal: ordinal, key: bytes.Clone(key), sharedPrefixLength: radixsort.GetCommonPrefixLength(key, w.lastKey), pos: w.Pos}
		if input.parts != nil {
			newSample.stepRecord = new(input)
		} else {
			newSample.record = record{shape: input.shape, fields: slices.Clone(input.fields)}
		}
		if isOutlier {
			w.outliers = append(w.outliers, newSample)
		}
		if isUniform {
			w.addSample(newSample)
		}
	}
	w.lastKey = append(w.lastKey[:0], key...)
}

func (w *writeLog) addSample(newSample *sample) {
	w.samples = append(w.samples, newSample)
	if len(w.samples) > maxSamples {
		w.sampleShift++
		w.samples = slices.DeleteFunc(w.samples, func(s *sample) bool { return !isSampled(s.ordinal, w.sampleShift) })
	}
}

// isSampled selects writes by a hash of ordinal, because every n-th write could correlate with a salt.
func isSampled(ordinal int64, sampleShift int) bool {
	return bits.LeadingZeros64(hashInteger(ordinal)) >= sampleShift
}

func hashInteger(ordinal int64) uint64 {
	high, low := bits.Mul64(uint64(ordinal)^0xA0761D6478BD642F, 0xE7037ED1A0B428DB)
	high, low = bits.Mul64(high^low, 0x9E3779B97F4A7C15)
	return high ^ low
}

// A keySignature distinguishes rare records: those with a separator in a field, a negative number or an extra
// digit.
type keySignature struct {
	length, separatorCount int
	negativeFieldMask      uint64
}

func (l *tableLog) computeSignature(key []byte, fields []value.Value) keySignature {
	signature := keySignature{length: len(key)}
	for i := range l.separators {
		signature.separatorCount += bytes.Count(key, l.separators[i:i+1])
	}
	for i, field := range fields {
		if field.IsNumber() && field.GetFloat() < 0 {
			signature.negativeFieldMask |= 1 << (i % 64)
		}
	}
	return signature
}

// splitPoints are the start keys of all regions except the first.
type splitPoints [][]byte

// findRegion returns the index of the region that contains key.
func (p splitPoints) findRegion(key []byte) int {
	index, isSplit := slices.BinarySearchFunc(p, key, bytes.Compare)
	if isSplit {
		index++
	}
	return index
}

func (p splitPoints) getStartKey(region int) []byte {
	if region == 0 {
		return nil
	}
	return p[region-1]
}
