package shellddl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/drift"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/target"
)

// DiffOptions select what DiffTables compares and prints.
type DiffOptions struct {
	// AllowDestructive prints destructive commands as commands, instead of as comments.
	AllowDestructive bool
	// IgnoreExtraSplits accepts region boundaries in addition to the declared ones.
	IgnoreExtraSplits bool
}

// A diffScript is a script that lists differences as comments, each followed by the commands that remove it.
type diffScript struct {
	script
	options                      DiffOptions
	driftedCount, uncheckedCount int
}

// DiffTables compares tables with the tables of backend, which it does not change. status is Failed if a table
// differs, and otherwise Aborted if backend does not report a part of one.
func DiffTables(ctx context.Context, backend target.Target, tables []*generators.Table, options DiffOptions) (text string, status result.Status, err error) {
	s := diffScript{options: options}
	for _, table := range tables {
		name := hbase.ParseTableName(table.Schema.Name)
		description, err := target.DescribeTable(ctx, backend, table.Schema.Name)
		switch {
		case errors.Is(err, hbase.ErrTableMissing):
			s.driftedCount++
			s.addComment("table %s: expected present, actual missing", name)
			s.addCreate(table.Schema)
		case err != nil:
			return "", result.Aborted, fmt.Errorf("cannot describe table %s: %w", name, err)
		default:
			s.addTable(table.GetDeclaration(), &description)
		}
		s.addLine("")
	}
	summary := fmt.Sprintf("%d of %s %s", s.driftedCount, english.Plural(len(tables), "table", ""), english.PluralWord(s.driftedCount, "differs", "differ"))
	if s.uncheckedCount > 0 {
		status, summary = result.Aborted, summary+"; "+english.Plural(s.uncheckedCount, "table", "")+" could not be compared completely"
	}
	if s.driftedCount > 0 {
		status = result.Failed
	}
	s.addComment("%s", summary)
	return s.String(), status, s.err
}

func (s *diffScript) addTable(declared drift.Declaration, actual *hbase.Description) {
	differences := s.listDifferences(declared, actual)
	known := slices.DeleteFunc(slices.Clone(differences), func(d drift.Difference) bool { return d.IsUnknown })
	name, isExisting := hbase.ParseTableName(declared.Name).String(), declared.Ownership == hbase.Existing
	isIncomplete := len(known) < len(differences) || actual.IsPartial && !isExisting
	switch {
	case len(known) > 0:
		s.driftedCount++
		s.addComment("table %s: %s", name, english.Plural(len(known), "difference", ""))
	case isIncomplete:
		s.addComment("table %s: not compared completely", name)
	case isExisting:
		s.addComment("table %s: no difference in what it declares", name)
	default:
		s.addComment("table %s: no difference", name)
	}
	for _, difference := range differences {
		s.addComment("  %s: %s", difference.FormatSubject(), difference.FormatValues())
	}
	if isIncomplete {
		s.uncheckedCount++
		s.addComment("  Thrift 1 reports only %s of a family, and no config. Use Thrift 2 or a zk:// target.",
			strings.ToLower(strings.Join(hbase.PartialFamilyAttributes, ", ")))
	}
	s.addFixes(name, declared.Schema, actual, known)
}

// listDifferences compares the stated parts of an existing table, and the complete schema of any other.
func (s *diffScript) listDifferences(declared drift.Declaration, actual *hbase.Description) []drift.Difference {
	return slices.DeleteFunc(drift.CompareSchema(declared, actual), func(d drift.Difference) bool {
		if d.Kind == drift.Splits {
			return s.options.IgnoreExtraSplits && len(drift.ListMissingKeys(d.ExpectedSplits, d.ActualSplits)) == 0
		}
		return d.IsUndeclared && (d.IsUnknown || declared.Ownership == hbase.Existing)
	})
}
