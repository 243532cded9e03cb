package analyze

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/spec"
)

const (
	// minWriteCount is the number of writes needed to evaluate their distribution. Half as many suffice to
	// detect a leading time.
	minWriteCount = 200
	// A window is windowSize consecutive writes. It is clustered if clusterSize of them fall within
	// 1/clusterRangeDivisor of the rows.
	windowSize          = 16
	clusterSize         = 12
	clusterRangeDivisor = 8
)

// checkHotSpots reports keys that concentrate concurrent writes in one key range.
//
// The order of a generated load is weak evidence: it may be grouped by user with a good key, or shuffled with
// a key that starts with a time. Records are therefore evaluated in the order of their time field, and load
// order is used only to detect a leading counter.
func (d *design) checkHotSpots() {
	leadingIndex := findLeadingPart(d.recordSamples)
	for _, w := range d.keyLogs {
		// A step that writes one entity is not representative if other steps write many entities.
		if leadingIndex >= 0 && findLeadingPart(w.samples) > leadingIndex {
			continue
		}
		if w.writeCount >= minWriteCount/2 && len(w.samples) > 0 && !d.checkLeadingTime(w) {
			d.checkLeadingCounter(w)
		}
	}
}

func (d *design) checkLeadingTime(w *writeLog) (found bool) {
	leadingIndex := findLeadingPart(w.samples)
	if leadingIndex < 0 {
		return false
	}
	for _, eventTime := range listArrivalTimeFields(w.samples) {
		timeline := eventTime.sortByTime(w.samples)
		fromTime := slices.Equal(timeline[0].parts[leadingIndex].Fields, []string{eventTime.name})
		var message string
		switch {
		case fromTime && isMonotonic(timeline, leadingIndex):
			message = fmt.Sprintf("the key starts with a time (%s), so all new rows go to one region", eventTime.name)
		case correlatesWithTime(timeline, leadingIndex, eventTime.name) && isClustered(timeline):
			message = fmt.Sprintf("records that are close in time (%s) have adjacent keys, so only one region at a time receives writes", eventTime.name)
		default:
			continue
		}
		a, b := findConsecutiveWrites(timeline)
		d.addFinding(analysis.HotSpot, d.placeholders[leadingIndex].pos, d.explainConstantPrefix(leadingIndex, message),
			newExample(a.key, "%s", a.formatField(eventTime.name)), newExample(b.key, "%s", b.formatField(eventTime.name)),
			formatLeadingTimeSuggestion(chooseSaltField(timeline, eventTime.name)))
		return true
	}
	return false
}

// explainConstantPrefix explains why a placeholder that is not the first is treated as the start of the key.
func (d *design) explainConstantPrefix(leadingIndex int, message string) string {
	if first := slices.IndexFunc(d.placeholders, func(p *placeholder) bool { return p != nil }); first >= 0 && first < leadingIndex {
		return fmt.Sprintf("%s is the same in every record, so effectively %s", d.placeholders[first], message)
	}
	return message
}

// correlatesWithTime is false if the key starts with an entity ID, such as a device. Entities that occur
// round-robin or consecutively in key order are an artifact of generated data.
func correlatesWithTime(timeline []*sample, leadingIndex int, timeName string) bool {
	if slices.Contains(timeline[0].parts[leadingIndex].Fields, timeName) {
		return true
	}
	starts, counts, maxCount := make([][]byte, len(timeline)), map[string]int{}, 0
	for i, s := range timeline {
		starts[i] = s.parts[leadingIndex].Bytes
		counts[string(starts[i])]++
		maxCount = max(maxCount, counts[string(starts[i])])
	}
	isMostlyConstant, isMostlyUnique := maxCount*4 >= len(timeline)*3, len(counts)*2 > len(timeline)
	return isMostlyConstant || isMostlyUnique && isMostlyMonotonic(starts)
}

const saltBuckets = 16

func formatLeadingTimeSuggestion(saltField string) string {
	return "start the key with a field that differs between concurrent writes, such as a user or a device, or with " + formatSaltSuggestion(saltField)
}

func formatSaltSuggestion(field string) string {
	return fmt.Sprintf("a salt: ${uint(floorMod(murmur3(%s), %d), 1)}", field, saltBuckets)
}

// chooseSaltField returns a key field with at least saltBuckets distinct values, or timeName if there is no
// other.
func chooseSaltField(samples []*sample, timeName string) string {
	for _, name := range samples[0].shape.Names {
		if name != timeName && samples[0].usesField(name) && countDistinct(samples, func(s *sample) string { return s.formatField(name) }) >= saltBuckets {
			return name
		}
	}
	return timeName
}

func isMonotonic(timeline []*sample, part int) bool {
	var seen [3]bool
	for i := 1; i < len(timeline); i++ {
		earlier, later := timeline[i-1].parts[part], timeline[i].parts[part]
		order := bytes.Compare(earlier.Bytes, later.Bytes)
		if earlier.Value.IsNumber() && later.Value.IsNumber() {
			order = compareNumbers(earlier.Value, later.Value) // An additional digit must not reverse the order.
		}
		seen[1+order] = true
	}
	return seen[0] != seen[2]
}

// isClustered reports whether most windows create their rows in a narrow key range.
func isClustered(timeline []*sample) bool {
	rows := sortUniqueRows(timeline)
	if len(rows) < minWriteCount {
		return false
	}
	var ranks []int
	isCreated := make([]bool, len(rows))
	for _, s := range timeline {
		if index := findLowerBound(rows, s.key); !isCreated[index] {
			ranks, isCreated[index] = append(ranks, index), true
		}
	}
	clusteredCount := 0
	for window := range slices.Chunk(ranks, windowSize) {
		slices.Sort(window)
		for low := 0; low+clusterSize <= len(window); low++ {
			if window[low+clusterSize-1]-window[low] < len(rows)/clusterRangeDivisor {
				clusteredCount++
				break
			}
		}
	}
	return clusteredCount*4 >= len(ranks)/windowSize*3
}

// findConsecutiveWrites returns two consecutive writes to different rows, from the middle of timeline.
func findConsecutiveWrites(timeline []*sample) (a, b *sample) {
	for offset := range len(timeline) - 1 {
		index := (len(timeline)/2 + offset) % (len(timeline) - 1)
		a, b = timeline[index], timeline[index+1]
		if !bytes.Equal(a.key, b.key) {
			break
		}
	}
	return a, b
}

// checkHotRow reports a single row that receives most of the writes.
func (d *design) checkHotRow() {
	const minRows, minWrites = 20, 1000
	if d.writeCount < minWrites || len(d.rowSamples) < minRows {
		return
	}
	counts := map[string]int{}
	var hottest *sample
	for _, s := range d.uniformSamples {
		counts[string(s.key)]++
		if hottest == nil || counts[string(s.key)] > counts[string(hottest.key)] {
			hottest = s
		}
	}
	other := findSample(d.uniformSamples, func(s *sample) bool { return !bytes.Equal(s.key, hottest.key) })
	formatShare := func(s *sample) string { return formatPercent(counts[string(s.key)], len(d.uniformSamples)) }
	if other == nil || counts[string(hottest.key)]*2 <= len(d.uniformSamples) {
		return
	}
	d.hasHotRow = true
	message := fmt.Sprintf("one row receives %s of the writes, and a row is never split between regions", formatShare(hottest))
	d.addFinding(analysis.HotSpot, d.getRowkeyPos(d.findBusiestStep()), message,
		newExample(hottest.key, "%s of the writes", formatShare(hottest)), newExample(other.key, "%s", formatShare(other)),
		"split the row into several rows: move part of the qualifier into the key, or add a shard number and merge the shards when reading")
}

func (d *design) findBusiestStep() spec.Pos {
	return slices.MaxFunc(d.writeLogs, func(a, b *writeLog) int { return cmp.Compare(a.writeCount, b.writeCount) }).Pos
}

func formatPercent(part, total int) string {
	if part > 0 && part*100 < total {
		return "under 1%"
	}
	return fmt.Sprintf("%d%%", part*100/total)
}
