package drift_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/drift"
)

type attributes = map[string]string

// A table has the family f, and attributes for it and for itself.
type table struct {
	family, config attributes
	splits         []string
}

func (t table) buildDescription() *hbase.Description {
	family := hbase.NewFamily("f")
	for name, text := range t.family {
		_ = family.SetAttribute(name, text)
	}
	description := &hbase.Description{Families: []hbase.Family{family}, Attributes: maps.Clone(t.config), Regions: []hbase.Region{{}}}
	for _, key := range t.splits {
		description.Regions = append(description.Regions, hbase.Region{Start: []byte(key)})
	}
	return description
}

func (t table) buildDeclaration() drift.Declaration {
	description := t.buildDescription()
	return drift.Declaration{
		Schema:       hbase.Schema{Families: description.Families, Attributes: description.Attributes, Splits: description.ListSplits()},
		HasSplits:    t.splits != nil,
		HasAttribute: func(_, name string) bool { return t.family[name] != "" },
	}
}

func formatDifferences(differences []drift.Difference) string {
	var lines []string
	for _, d := range differences {
		line := d.FormatSubject() + ": " + d.FormatValues()
		if d.IsUndeclared {
			line += " (undeclared)"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestCompareSchemaShowsBothValues(t *testing.T) {
	for name, c := range map[string]struct {
		declared, actual table
		expected         string
	}{
		"a declared default":   {table{family: attributes{"VERSIONS": "1"}}, table{family: attributes{"VERSIONS": "3"}}, "versions of family f: expected 1, actual 3"},
		"an undeclared ttl":    {table{}, table{family: attributes{"TTL": "86400"}}, "ttl of family f: expected forever, actual 1d (undeclared)"},
		"an unset default":     {table{family: attributes{"REPLICATION_SCOPE": "1"}}, table{}, "REPLICATION_SCOPE of family f: expected 1, actual 0"},
		"equivalent spellings": {table{family: attributes{"BLOCKCACHE": "TRUE", "STORAGE_POLICY": "hot"}, config: attributes{"READONLY": "false", "MAX_FILESIZE": "007"}}, table{family: attributes{"STORAGE_POLICY": "HOT", "IS_MOB": "false"}, config: attributes{"MAX_FILESIZE": "7"}}, ""},
		"case in free text":    {table{config: attributes{"a.b": "x"}}, table{config: attributes{"a.b": "X\n"}}, `a.b: expected x, actual X\x0A`},
		"bookkeeping":          {table{}, table{config: attributes{hbase.StoreFileTrackerAttribute: "FILE", "IS_META": "false", "hbrun.mark": "x", "SPLITS_FILE": "f"}}, ""},
		"a secret":             {table{config: attributes{"db.password": "a"}}, table{family: attributes{"ENCRYPTION_KEY": "k"}, config: attributes{"db.password": "b"}}, "db.password: expected (secret), actual (secret)"},
		"renumbered coprocessors": {
			table{config: attributes{"coprocessor$1": "|A||x=1,y=2", "coprocessor$2": "|B|5"}},
			table{config: attributes{"coprocessor$1": "|B|5|", "coprocessor$7": " | A |1073741823|y=2,x=1"}}, "",
		},
		"another coprocessor": {
			table{config: attributes{"coprocessor$1": "|A|1|"}}, table{config: attributes{"coprocessor$1": "|B|1|"}},
			"coprocessor B: expected not set, actual |B|1| (undeclared)\ncoprocessor A: expected |A|1|, actual not set",
		},
		"undeclared splits": {table{}, table{splits: []string{"m"}}, ""},
		"no splits":         {table{splits: []string{}}, table{splits: []string{"m"}}, "splits: expected [], actual [m]"},
		"an extra split":    {table{splits: []string{"m"}}, table{splits: []string{"m", "\x80"}}, `splits: expected [m], actual [m, \x80]`},
		"a late split": {
			table{splits: strings.Split("abcdefghiy", "")}, table{splits: strings.Split("abcdefghiz", "")},
			"splits: expected [a, b, c, d, e, f, g, h, and 2 more], actual [a, b, c, d, e, f, g, h, and 2 more]; missing [y], extra [z]",
		},
	} {
		if actual := formatDifferences(drift.CompareSchema(c.declared.buildDeclaration(), c.actual.buildDescription())); actual != c.expected {
			t.Errorf("%s: expected %q, actual %q", name, c.expected, actual)
		}
	}
}

func TestUnreportedSettingsAreUnknown(t *testing.T) {
	declared := table{family: attributes{"VERSIONS": "1", "BLOCKSIZE": "65536"}, config: attributes{"READONLY": "false"}, splits: []string{}}
	partial := declared.buildDescription()
	partial.IsPartial = true
	for description, expected := range map[*hbase.Description]string{
		partial: "blocksize of family f, READONLY",
		nil:     "blocksize of family f, versions of family f, READONLY, splits",
	} {
		differences := drift.SelectDeclared(drift.CompareSchema(declared.buildDeclaration(), description))
		var subjects []string
		for _, d := range differences {
			subjects = append(subjects, d.FormatSubject())
		}
		if actual := strings.Join(subjects, ", "); actual != expected || drift.HasKnownDifference(differences) {
			t.Errorf("expected only the unknown %s, actual:\n%s", expected, formatDifferences(differences))
		}
	}
}
