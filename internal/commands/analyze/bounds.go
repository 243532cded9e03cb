package analyze

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result/analysis"
)

// checkBounds reports a newest-first scan of a period, such as a month, that uses the default bounds. Such a
// scan includes the first instant of the next period and excludes the first instant of its own.
func (d *design) checkBounds(r *readLog) {
	const maxCheckedScans = 8
	for _, scan := range r.scans[:min(len(r.scans), maxCheckedScans)] {
		samplesInRange := getScanRange(scan).selectSamples(d.recordSamples)
		if len(samplesInRange) == 0 || isOpenEnded(scan) || !scan.IncludeStart || scan.IncludeStop {
			continue
		}
		for index, part := range samplesInRange[0].parts {
			if len(part.Fields) == 1 && !d.placeholders[index].isHashed() && d.checkPeriod(r, scan, samplesInRange[0], index) {
				return
			}
		}
	}
}

func (d *design) checkPeriod(r *readLog, scan hbase.Scan, record *sample, index int) (found bool) {
	eventTime, ok := detectTimeField([]*sample{record}, record.parts[index].Fields[0])
	if !ok {
		return false
	}
	builder := timeKeyBuilder{design: d, record: record, index: index, eventTime: eventTime}
	start, isStart := builder.decodeHour(scan.Start)
	stop, isStop := builder.decodeHour(scan.Stop)
	if !isStart || !isStop || !start.After(stop) {
		return false
	}
	// If all records are as coarse as the bounds, the bounds identify records rather than a period.
	granularity := min(getGranularity(start), getGranularity(stop))
	if findSample(d.recordSamples, func(s *sample) bool { return getGranularity(eventTime.getTime(s)) < granularity }) == nil {
		return false
	}
	const layout = "2006-01-02T15:04:05"
	d.addFinding(analysis.Bounds, r.pos, fmt.Sprintf("this scan runs from newest to oldest, so it includes %s and excludes %s", start.Format(layout), stop.Format(layout)),
		newExample(scan.Start, "start row: included, but belongs to the next period"), newExample(scan.Stop, "stop row: excluded, but belongs to this period"),
		"set include_start: false and include_stop: true")
	return true
}

// getGranularity returns 3 for the start of a month, 2 for the start of a day, 1 for a full hour and 0
// otherwise.
func getGranularity(t time.Time) int {
	return slices.Index([]bool{t.Minute() == 0 && t.Second() == 0 && t.Nanosecond() == 0, t.Hour() == 0, t.Day() == 1, false}, false)
}

// A timeKeyBuilder computes the keys that one record would have at other times.
type timeKeyBuilder struct {
	*design
	record    *sample
	index     int
	eventTime timeField
}

// buildKey returns the key for time t through the time's placeholder, or nil if the template rejects t.
func (a timeKeyBuilder) buildKey(t time.Time) (key []byte) {
	fields := slices.Clone(a.record.fields)
	fields[a.record.shape.FindIndex(a.eventTime.name)] = a.eventTime.encode(t)
	parts, err := a.table.BuildKeyParts(a.env, a.record.shape, fields)
	if err != nil {
		return nil
	}
	for _, part := range parts[:a.index+1] {
		key = append(key, part.Bytes...)
	}
	return key
}

// decodeHour finds the full hour, within two years of the record's time, that encodes to bound. It fails for a
// key without seconds, which represents an interval rather than an instant.
func (a timeKeyBuilder) decodeHour(bound []byte) (hour time.Time, found bool) {
	const hours = 2 * 366 * 24
	recordTime := a.eventTime.getTime(a.record)
	getHour := func(i int) time.Time {
		return time.Date(recordTime.Year(), recordTime.Month(), recordTime.Day(), i-hours, 0, 0, 0, recordTime.Location())
	}
	direction := bytes.Compare(a.buildKey(getHour(2*hours)), a.buildKey(getHour(0)))
	hour = getHour(sort.Search(2*hours, func(i int) bool {
		key := a.buildKey(getHour(i))
		return bytes.Compare(key, bound[:min(len(bound), len(key))])*direction >= 0
	}))
	key := a.buildKey(hour)
	return hour, len(key) > 0 && bytes.HasPrefix(bound, key) && !bytes.Equal(key, a.buildKey(hour.Add(time.Second)))
}
