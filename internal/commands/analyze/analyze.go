// Package analyze finds row key design defects from the writes and reads of a scenario's steps.
//
// A dry run fills a tableLog for each table, with exact counts where they are cheap and a bounded
// sample of the writes. The checks, one per file, run on that sample with each key split into its
// template parts. Every finding includes two actual keys that demonstrate it.
package analyze

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/commands/dryrun"
	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/spec"
)

// BuildReport executes file on the embedded engine and analyzes each of its tables.
func BuildReport(ctx context.Context, file executor.File, runOptions executor.Options, source dryrun.Source, ignoreRules []IgnoreRule) *analysis.Report {
	report, recorder := &analysis.Report{}, &observer{logs: map[*generators.Table]*tableLog{}}
	runOptions.Observer = recorder
	report.DryRun = dryrun.RunScenario(ctx, file, runOptions, source, func(table dryrun.Table) error {
		tableReport, err := analyzeTable(ctx, file.Scenario, table, recorder.getTableLog(table.Table))
		if err != nil {
			return err
		}
		applyIgnoreRules(tableReport, ignoreRules)
		report.Tables = append(report.Tables, tableReport)
		return nil
	})
	return report
}

func analyzeTable(ctx context.Context, scenario *spec.Scenario, table dryrun.Table, log *tableLog) (*analysis.Table, error) {
	shared := &tableAnalysis{tableLog: log, env: table.Program.NewEnv(ctx), scenario: scenario, sample: table.Sample, columns: newColumnStats(table.Spec)}
	report, err := collectStatistics(ctx, table, log, shared.columns)
	if err != nil {
		return nil, err
	}
	shared.rowCount, shared.decoder = report.RowCount, table.NewDecoder(shared.env)
	if table.Sample != nil {
		report.Sample = shared.addStoredRows()
	}
	d, err := newDesign(shared)
	if err != nil || !report.HasData() {
		return report, err
	}
	d.runChecks(report)
	err = d.checkWideRows(ctx, table)
	report.HeatMaps, report.Findings = d.buildHeatMaps(), d.findings
	return report, err
}

func collectStatistics(ctx context.Context, table dryrun.Table, log *tableLog, columns *columnStats) (*analysis.Table, error) {
	report := &analysis.Table{Name: table.Name.Text, Rowkey: table.GetRowkeyTemplate()}
	for i, writes := range log.writesByRegion {
		report.Regions = append(report.Regions, analysis.Region{Start: escape.FormatBinary(log.splitPoints.getStartKey(i)), Totals: analysis.Totals{WriteCount: writes}})
		report.WriteCount += writes
	}
	for _, readLog := range log.readLogs {
		report.Reads = append(report.Reads, &readLog.ReadStats)
	}
	return report, table.VisitRows(ctx, math.MaxInt32, func(row hbase.Block) {
		columns.addRow(row)
		key := row.GetRowKey()
		if report.RowCount == 0 || len(key) < report.MinKeyLength {
			report.MinKeyLength = len(key)
		}
		report.MaxKeyLength = max(report.MaxKeyLength, len(key))
		for _, totals := range []*analysis.Totals{&report.Totals, &report.Regions[log.splitPoints.findRegion(key)].Totals} {
			totals.RowCount++
			totals.ByteCount += int64(len(row))
		}
	})
}

func (d *design) runChecks(report *analysis.Table) {
	for _, keyDesign := range append([]*design{d}, d.stepDesigns...) {
		report.CollisionCount += keyDesign.checkCollisions()
		keyDesign.checkHotSpots()
		for index, placeholder := range keyDesign.placeholders {
			if placeholder != nil {
				keyDesign.checkOrder(index)
				keyDesign.checkDelimiter(index)
			}
		}
		keyDesign.checkSalt()
	}
	d.checkOpaqueTime()
	d.checkOpaqueOrder()
	d.checkHotRow()
	d.checkClocks()
	d.checkSplits()
	for _, readLog := range d.readLogs {
		d.checkScanCost(readLog)
		d.checkPrefixes(readLog)
		d.checkBounds(readLog)
	}
	d.checkQualifierOrder()
}

func (d *design) hasFinding(kind analysis.Kind) bool {
	return slices.ContainsFunc(d.findings, func(f analysis.Finding) bool { return f.Kind == kind })
}

func (d *design) addFinding(kind analysis.Kind, pos spec.Pos, message string, first, second analysis.Example, suggestion string) {
	finding := analysis.Finding{
		Kind: kind, Message: message, Position: convertPosition(pos), Source: pos.GetSourceLine(),
		Examples: [2]analysis.Example{first, second}, Suggestion: suggestion,
	}
	// Report a defect once, even if several steps expose it.
	if !slices.ContainsFunc(d.findings, func(other analysis.Finding) bool { return other.Kind == kind && other.Position == finding.Position }) {
		d.findings = append(d.findings, finding)
	}
}

func convertPosition(pos spec.Pos) result.Position {
	return result.Position{File: pos.File.Path, Line: pos.Line, Column: pos.Column}
}

func newExample(key []byte, format string, arguments ...any) analysis.Example {
	return analysis.Example{Key: escape.FormatBinary(key), Note: fmt.Sprintf(format, arguments...)}
}

type observer struct {
	mutex sync.Mutex
	logs  map[*generators.Table]*tableLog
}

func (o *observer) getTableLog(table *generators.Table) *tableLog {
	if o.logs[table] == nil {
		o.logs[table] = newTableLog(table)
	}
	return o.logs[table]
}

func (o *observer) ObserveWrite(write action.WriteEvent) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.getTableLog(write.Table).recordWrite(write)
}

func (o *observer) ObserveRead(read action.ReadEvent) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.getTableLog(read.Table).recordRead(read)
}
