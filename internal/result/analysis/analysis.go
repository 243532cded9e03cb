// Package analysis defines the results of hbrun analyze and hbrun preview. Row keys, columns and
// values are strings in the HBase shell's \xNN notation.
package analysis

import "github.com/hbrun/hbrun/internal/result"

// A DryRun is the result of executing a scenario without evaluating its checks.
type DryRun struct {
	Name, File string
	// Problems are compile errors, or the errors that stopped the scenario early.
	Problems []result.Problem
}

// GetStatus returns the most severe status of the problems.
func (r *DryRun) GetStatus() result.Status {
	status := result.Passed
	for _, problem := range r.Problems {
		status = max(status, problem.Status)
	}
	return status
}

// A Report is the row key analysis of one scenario.
type Report struct {
	DryRun
	Tables []*Table
}

// CountFindings returns the number of findings in all tables.
func (r *Report) CountFindings() (count int) {
	for _, table := range r.Tables {
		count += len(table.Findings)
	}
	return count
}

// CountAnalyzedTables returns the number of tables that have data.
func (r *Report) CountAnalyzedTables() (count int) {
	for _, table := range r.Tables {
		if table.HasData() {
			count++
		}
	}
	return count
}

// GetStatus returns Failed if there is a finding and Invalid if there is no data, unless a problem has a more
// severe status.
func (r *Report) GetStatus() result.Status {
	switch {
	case r.CountAnalyzedTables() == 0:
		return max(r.DryRun.GetStatus(), result.Invalid)
	case r.CountFindings() > 0:
		return max(r.DryRun.GetStatus(), result.Failed)
	}
	return r.DryRun.GetStatus()
}

// A Sample describes the rows that were read from a table on a cluster.
type Sample struct {
	RowCount int64
	// UndecodedCount is the number of rows whose fields the table's templates did not yield.
	UndecodedCount int64
	// IsComplete is true if the table has no other rows.
	IsComplete bool
}

// A Table contains the statistics and findings of one table.
type Table struct {
	Name string
	// Rowkey is the row key template, or empty if the table has none.
	Rowkey string
	// Sample is nil unless the table started with rows from a cluster.
	Sample *Sample
	// Totals are summed over all regions.
	Totals
	MinKeyLength, MaxKeyLength int
	// CollisionCount is the number of records overwritten by another record with the same key.
	CollisionCount int64
	Regions        []Region
	// HeatMaps has one map in write order and, if the records have a time field, one in time order.
	// It is empty for a table with too few writes.
	HeatMaps []*HeatMap
	Reads    []*ReadStats
	Findings []Finding
	// IgnoredCount is the number of findings that --ignore removed.
	IgnoredCount int
}

// HasData reports whether a step wrote to the table, or a row was sampled.
func (t *Table) HasData() bool { return t.WriteCount > 0 || t.Sample != nil && t.Sample.RowCount > 0 }

// Totals describe a key range after the last step.
type Totals struct {
	// ByteCount is the uncompressed size of all retained cell versions, including their keys.
	RowCount, ByteCount int64
	// WriteCount is the number of loaded records, puts, increments and appends.
	WriteCount int64
}

// A Region is the key range from Start to the start of the next region.
type Region struct {
	Start string
	Totals
}

// ReadStats are summed over all executions of one get or scan step.
type ReadStats struct {
	Step                                              string
	Position                                          result.Position
	RunCount, ExaminedRows, ReturnedRows, RegionCount int64
}

// A HeatMap is the distribution of writes over key ranges and time windows.
type HeatMap struct {
	// Field is the time field that orders the windows, or empty for write order.
	Field string
	// StartKeys has the lowest key of each range. The ranges receive about equal numbers of writes.
	StartKeys []string
	// Shares[r][w] is the fraction of the writes in window w that go to range r.
	Shares [][]float64
}

// ComputePeakShare returns the share of the busiest key range of each window, averaged over all windows.
func (h *HeatMap) ComputePeakShare() (meanShare float64) {
	for window := range h.Shares[0] {
		maxShare := 0.0
		for _, shares := range h.Shares {
			maxShare = max(maxShare, shares[window])
		}
		meanShare += maxShare / float64(len(h.Shares[0]))
	}
	return meanShare
}
