package analyze

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/spec"
)

// maxRetainedScans limits the number of scan requests retained per step.
const maxRetainedScans = 1 << 10

// A readLog records the reads of one step from the table.
type readLog struct {
	analysis.ReadStats
	pos   spec.Pos
	scans []hbase.Scan
	// worstRun is the execution of a scan that examined the most rows without returning them.
	worstRun action.ReadEvent
}

func (l *tableLog) recordRead(read action.ReadEvent) {
	r := l.readLogsByStep[read.Pos]
	if r == nil {
		r = &readLog{ReadStats: analysis.ReadStats{Step: read.Step, Position: convertPosition(read.Pos)}, pos: read.Pos}
		l.readLogs, l.readLogsByStep[read.Pos] = append(l.readLogs, r), r
	}
	r.RunCount++
	r.ExaminedRows += read.Scanned
	r.ReturnedRows += read.Returned
	r.RegionCount += int64(l.splitPoints.countAccessedRegions(read))
	r.scans = append(r.scans, read.Scans[:min(len(read.Scans), maxRetainedScans-len(r.scans))]...)
	// Workers finish in any order, so ties are broken by the lower key.
	order := cmp.Or(cmp.Compare(read.Scanned-read.Returned, r.worstRun.Scanned-r.worstRun.Returned), bytes.Compare(r.worstRun.First, read.First))
	if read.Scans != nil && read.Scanned > read.Returned && order > 0 {
		r.worstRun = read
	}
}

func (p splitPoints) countAccessedRegions(read action.ReadEvent) int {
	accessed := map[int]bool{}
	for _, key := range read.Keys {
		accessed[p.findRegion(key)] = true
	}
	for _, scan := range read.Scans {
		examinedRange := getExaminedRange(scan)
		if len(read.Scans) == 1 && scan.Limit > 0 && read.Returned == int64(scan.Limit) {
			if scan.Reversed {
				examinedRange.low = read.Last
			} else {
				examinedRange.high = getSuccessorKey(read.Last)
			}
		}
		last := len(p)
		if examinedRange.high != nil {
			last, _ = slices.BinarySearchFunc(p, examinedRange.high, bytes.Compare)
		}
		for region := p.findRegion(examinedRange.low); region <= last; region++ {
			accessed[region] = true
		}
	}
	return max(len(accessed), min(len(read.Scans), 1))
}

// checkScanCost reports a scan that examines many rows which a better key would skip.
func (d *design) checkScanCost(r *readLog) {
	if r.worstRun.Scans == nil || d.checkUnboundedPrefix(r) {
		return
	}
	const minExaminedRows, minExaminedRatio = 100, 5
	run, scan := r.worstRun, r.worstRun.Scans[0]
	hasFilter := scan.Filter != nil || scan.TimeRange != hbase.AllTime
	// The cost of a filter within one entity's rows does not grow with the table.
	if !hasFilter || r.ExaminedRows < minExaminedRows*r.RunCount || r.ExaminedRows < minExaminedRatio*r.ReturnedRows || 2*run.Scanned < d.rowCount {
		return
	}
	examined := getScanRange(scan).selectSamples(d.rowSamples)
	if len(examined) == 0 || !isOpenEnded(scan) && len(run.Scans) == 1 && 10*run.Scanned < 9*d.rowCount {
		return
	}
	first, second := newExample(examined[0].key, "examined, not returned"), newExample(examined[len(examined)-1].key, "examined, not returned")
	if run.Returned > 0 {
		second = newExample(run.Last, "returned")
		if scan.Reversed || bytes.Compare(examined[0].key, run.First) >= 0 {
			first = newExample(run.First, "returned, from a distant key range")
		}
	}
	d.addFinding(analysis.Scan, r.pos, fmt.Sprintf("the row key does not narrow this scan, which examines %s", formatScanCost(run)), first, second,
		"start the key with the field that the scan filters on, or add an index table keyed by that field")
}

func isOpenEnded(scan hbase.Scan) bool { return len(scan.Start) == 0 || len(scan.Stop) == 0 }

func formatScanCost(run action.ReadEvent) string {
	return fmt.Sprintf("%s to return %s", english.Plural(int(run.Scanned), "row", ""), humanize.Comma(run.Returned))
}

func (d *design) checkUnboundedPrefix(r *readLog) (found bool) {
	for _, scan := range r.worstRun.Scans {
		prefix, name := findFilterPrefix(scan.Filter)
		examined := getExaminedRange(scan).selectSamples(d.rowSamples)
		if scan.Reversed {
			examined = slices.Clone(examined)
			slices.Reverse(examined)
		}
		outsidePrefix := findSample(examined, func(s *sample) bool { return !bytes.HasPrefix(s.key, prefix) })
		if outsidePrefix == nil {
			continue
		}
		message := fmt.Sprintf("%s does not set the scan range, so this scan reads outside its prefix: it opens %s and examines %s",
			name, english.Plural(d.splitPoints.countAccessedRegions(r.worstRun), "region", ""), formatScanCost(r.worstRun))
		second := newExample(r.worstRun.First, "first returned row")
		if r.worstRun.Returned == 0 {
			second = newExample(examined[len(examined)-1].key, "examined, not returned")
		}
		d.addFinding(analysis.Scan, r.pos, message, newExample(outsidePrefix.key, "examined, not returned"), second,
			"set the scan range, as in prefix: "+formatKeyAsYAML(prefix))
		return true
	}
	return false
}
