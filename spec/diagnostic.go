package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Diagnostic is an error at a position in a scenario, detected at compile time or at run time.
type Diagnostic struct {
	Pos     Pos
	Message string
	Hint    string // optional: the nearest valid name, or the fix
	Record  string // optional: the record that was being processed
}

// NewDiagnostic returns a diagnostic at p.
func (p Pos) NewDiagnostic(format string, args ...any) *Diagnostic {
	return &Diagnostic{Pos: p, Message: fmt.Sprintf(format, args...)}
}

// WithHint sets the hint and returns d.
func (d *Diagnostic) WithHint(hint string) *Diagnostic {
	d.Hint = hint
	return d
}

func (d *Diagnostic) Error() string {
	if d.Hint == "" {
		return fmt.Sprintf("%s: %s", d.Pos, d.Message)
	}
	return fmt.Sprintf("%s: %s (%s)", d.Pos, d.Message, d.Hint)
}

// Diagnostics collects errors, so that they can be reported together.
type Diagnostics []*Diagnostic

// Add appends diagnostic.
func (d *Diagnostics) Add(diagnostic *Diagnostic) { *d = append(*d, diagnostic) }

// MaxDiagnostics is the maximum number of errors reported for one scenario.
const MaxDiagnostics = 1000

var truncationNotice = fmt.Sprintf("there may be more errors: checking stopped at the limit of %d", MaxDiagnostics)

// IsFull reports whether MaxDiagnostics has been reached, so that checking should stop.
func (d Diagnostics) IsFull() bool { return len(d) >= MaxDiagnostics }

// SortUnique returns the diagnostics in source order without duplicates, which aliases and shared tables produce.
func (d Diagnostics) SortUnique() Diagnostics {
	sorted := slices.DeleteFunc(slices.Clone(d), func(diagnostic *Diagnostic) bool { return diagnostic.Message == truncationNotice })
	isTruncated := d.IsFull() || len(sorted) < len(d)
	compare := func(a, b *Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Pos.File.Path, b.Pos.File.Path), cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Column, b.Pos.Column), cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(sorted, compare)
	sorted = slices.CompactFunc(sorted, func(a, b *Diagnostic) bool { return compare(a, b) == 0 })
	if isTruncated && len(sorted) > 0 {
		sorted = sorted[:min(len(sorted), MaxDiagnostics)]
		sorted.Add(Pos{File: sorted[0].Pos.File}.NewDiagnostic("%s", truncationNotice))
	}
	return sorted
}

func (d Diagnostics) Error() string {
	lines := make([]string, len(d))
	for i, diagnostic := range d {
		lines[i] = diagnostic.Error()
	}
	return strings.Join(lines, "\n")
}
