package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// printTable writes a Markdown table, unless rows is empty.
func (b *benchmark) printTable(title string, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(b.out, "\n### %s\n\n| %s |\n|%s\n", title, strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	for _, row := range rows {
		fmt.Fprintf(b.out, "| %s |\n", strings.Join(row, " | "))
	}
}

func (b *benchmark) addSummaryRow(name, measurement string) {
	fmt.Fprintf(b.log, "%s: %s\n", name, measurement)
	b.summaryRows = append(b.summaryRows, []string{name, measurement})
}

func formatDuration(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case d >= 10*time.Millisecond:
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}

func formatMemory(bytes int64) string {
	if bytes == 0 {
		return "memory unknown"
	}
	return fmt.Sprintf("%.0f MB", float64(bytes)/1e6)
}

func formatCount(n int) string { return humanize.Comma(int64(n)) }

func computeRatio(a, b time.Duration) float64 { return float64(a) / float64(b) }
