package report

import (
	"cmp"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/result/analysis"
)

const (
	// maxTerminalRegions is the number of regions of one table that the text report lists.
	maxTerminalRegions = 32
	maxLabelLength     = 44
)

// WriteAnalyses writes each report, followed by a comparison if there are exactly two.
func (t *TextWriter) WriteAnalyses(reports []*analysis.Report) {
	var s styledText
	for _, report := range reports {
		if len(reports) > 1 {
			s.addParagraph(0, styledText{{boldStyle.newSpan("== " + report.File)}})
		}
		for _, table := range report.Tables {
			s.addParagraph(0, formatTableAnalysis(table))
		}
		s.addParagraph(0, formatProblems(labelProblems(report.Problems), 0))
	}
	for _, comparison := range buildComparisons(reports) {
		s.addParagraph(0, comparison.formatLines())
	}
	for _, report := range reports {
		s.addLine(slices.Concat(styledLine{boldStyle.newSpan(report.File + ": ")}, formatAnalysisSummary(report))...)
	}
	t.writeText(s, true)
}

// WriteAnalysesHTML writes reports as a self-contained HTML page without scripts.
func WriteAnalysesHTML(w io.Writer, reports []*analysis.Report) error {
	return writePage(w, "analysis.html", template.FuncMap{
		"formatAnalysisSummary": formatAnalysisSummary, "buildComparisons": buildComparisons, "formatTableTotals": formatTableTotals,
		"labelProblems": labelProblems, "labelFindings": labelFindings, "buildReadsGrid": buildReadsGrid,
		"formatHeatMapTitle": formatHeatMapTitle, "formatKeyRangeLabels": formatKeyRangeLabels,
		"formatOpacity": formatOpacity, "formatPercent": formatPercent,
		"buildRegionsGrid": func(table *analysis.Table) grid { return buildRegionsGrid(table, len(table.Regions)) },
	}, reports)
}

// WriteAnalysisAnnotations writes an annotation for each problem and finding.
func WriteAnalysisAnnotations(w io.Writer, report *analysis.Report) {
	problems := slices.Clone(report.Problems)
	for _, table := range report.Tables {
		for _, finding := range labelFindings(table) {
			finding.Hint = finding.Suggestion
			problems = append(problems, finding.Problem)
		}
	}
	WriteAnnotations(w, &result.Scenario{Name: report.Name, File: report.File, Problems: problems})
}

func formatAnalysisSummary(report *analysis.Report) styledLine {
	if len(report.Problems) > 0 && len(report.Tables) == 0 {
		return styledLine{errorStyle.newSpan("not analyzed")}
	}
	analyzedCount := report.CountAnalyzedTables()
	if analyzedCount == 0 {
		return styledLine{errorStyle.newSpan("not analyzed, because no table has data"), normalStyle.newSpan("; load records in a step, or sample an existing table with --target")}
	}
	var ignoredCount int
	var writeCount, sampledCount int64
	for _, table := range report.Tables {
		ignoredCount, writeCount = ignoredCount+table.IgnoredCount, writeCount+table.WriteCount
		if table.Sample != nil {
			sampledCount += table.Sample.RowCount
		}
	}
	summary := successStyle.newSpan("no findings")
	if report.CountFindings() > 0 {
		summary = errorStyle.newSpan(formatCount(report.CountFindings(), "finding"))
	}
	spans := styledLine{summary, normalStyle.formatSpan(" in %s, from %s", formatCount(analyzedCount, "table"), formatDataSources(sampledCount, writeCount))}
	if emptyCount := len(report.Tables) - analyzedCount; emptyCount > 0 {
		spans = append(spans, warningStyle.formatSpan(", %s without data not analyzed", formatCount(emptyCount, "table")))
	}
	if ignoredCount > 0 {
		spans = append(spans, warningStyle.formatSpan(", %d ignored", ignoredCount))
	}
	if len(report.Problems) > 0 {
		spans = append(spans, errorStyle.newSpan(", but the scenario stopped early"))
	}
	return spans
}

func formatDataSources(sampledCount, writeCount int64) string {
	switch {
	case sampledCount == 0:
		return formatCount(writeCount, "write")
	case writeCount == 0:
		return formatCount(sampledCount, "sampled row")
	}
	return formatCount(sampledCount, "sampled row") + " and " + formatCount(writeCount, "write")
}

func formatTableAnalysis(table *analysis.Table) styledText {
	s := styledText{formatTableTitle(table.Name, table.Rowkey, "")}
	s.addLine(newPadding(2), normalStyle.newSpan(formatTableTotals(table)))
	regions := buildRegionsGrid(table, maxTerminalRegions).formatLines()
	if omittedCount := len(table.Regions) - maxTerminalRegions; omittedCount > 0 {
		regions.addLine(formatOmitted(formatCount(omittedCount, "more region")))
	}
	s.addParagraph(2, regions)
	s.addParagraph(2, formatHeatMaps(table.HeatMaps))
	s.addParagraph(2, buildReadsGrid(table).formatLines())
	s.addParagraph(2, formatProblems(labelFindings(table), 0))
	return s
}

func formatTableTotals(table *analysis.Table) string {
	sample := cmp.Or(table.Sample, &analysis.Sample{})
	switch {
	case !table.HasData() && table.Sample != nil:
		return "the table on the target is empty, so it was not analyzed"
	case !table.HasData():
		return "no step writes to this table, so it was not analyzed"
	}
	totals := fmt.Sprintf("%s, %s and %s, from %s",
		formatCount(table.RowCount, "row"), formatByteCount(table.ByteCount), formatCount(len(table.Regions), "region"), formatDataSources(sample.RowCount, table.WriteCount))
	if table.Sample != nil && !sample.IsComplete {
		totals += " of a larger table"
	}
	if table.RowCount > 0 {
		totals += "; keys of " + formatKeyLengths(table)
	}
	if len(table.HeatMaps) == 0 {
		totals += "; too few writes to detect hot spots"
	}
	if sample.UndecodedCount > 0 {
		totals += fmt.Sprintf("; the keys of %s could not be decoded, and were analyzed only as bytes", formatCount(sample.UndecodedCount, "row"))
	}
	return totals
}

func formatKeyLengths(table *analysis.Table) string {
	if table.MinKeyLength == table.MaxKeyLength {
		return formatCount(table.MaxKeyLength, "byte")
	}
	return fmt.Sprintf("%d to %d bytes", table.MinKeyLength, table.MaxKeyLength)
}

func formatByteCount(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

func newCountSpan(number int64) span { return normalStyle.newSpan(humanize.Comma(number)) }

// buildRegionsGrid has no data rows for a single region, whose totals equal the table's.
func buildRegionsGrid(table *analysis.Table, maxRegions int) grid {
	g := newGrid(2, "region", "start key", "writes", "rows", "bytes", "")
	if len(table.Regions) == 1 || !table.HasData() {
		return g
	}
	maxByteCount := slices.MaxFunc(table.Regions, func(a, b analysis.Region) int { return cmp.Compare(a.ByteCount, b.ByteCount) }).ByteCount
	for i, region := range table.Regions[:min(len(table.Regions), maxRegions)] {
		bar := newBarSpan(float64(region.ByteCount) / float64(max(maxByteCount, 1)))
		if table.Sample != nil && !table.Sample.IsComplete {
			bar = dimStyle.newSpan("sampled") // A sample has similar numbers of rows from small and large regions.
		}
		g.addRow(normalStyle.newSpan(strconv.Itoa(i+1)), normalStyle.newSpan(truncateText(cmp.Or(region.Start, "(none)"), maxLabelLength)),
			newCountSpan(region.WriteCount), newCountSpan(region.RowCount),
			normalStyle.newSpan(formatByteCount(region.ByteCount)), bar)
	}
	return g
}

func buildReadsGrid(table *analysis.Table) grid {
	g := newGrid(1, "read", "line", "runs", "examined", "returned", "regions/run")
	for _, read := range table.Reads {
		g.addRow(normalStyle.newSpan(truncateText(read.Step, maxLabelLength)), dimStyle.newSpan(strconv.Itoa(read.Position.Line)), newCountSpan(read.RunCount),
			newCountSpan(read.ExaminedRows), newCountSpan(read.ReturnedRows), normalStyle.newSpan(formatRegionsPerRun(read)))
	}
	return g
}

func formatRegionsPerRun(read *analysis.ReadStats) string {
	return humanize.FtoaWithDigits(float64(read.RegionCount)/float64(read.RunCount), 1)
}

func labelFindings(table *analysis.Table) []labeledProblem {
	return mapSlice(table.Findings, func(finding analysis.Finding) labeledProblem {
		problem := result.Problem{Status: result.Failed, Message: finding.Message, Position: finding.Position, Source: finding.Source}
		first, second := finding.Examples[0].Key, finding.Examples[1].Key
		keys := [2]string{formatValue(first, maxValueLength), formatValue(second, maxValueLength)}
		if first != second {
			left, right := truncateAtDifference(first, second)
			keys = [2]string{left.String(), right.String()}
		}
		keyWidth := max(getDisplayWidth(keys[0]), getDisplayWidth(keys[1]))
		for i, example := range finding.Examples {
			problem.Values = append(problem.Values, result.Named{Name: "key", Value: padRight(keys[i], keyWidth) + "  " + example.Note})
		}
		return labeledProblem{Problem: problem, Label: errorStyle.newSpan(string(finding.Kind)), Suggestion: finding.Suggestion}
	})
}
