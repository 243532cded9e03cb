package shellddl

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/drift"
	"github.com/hbrun/hbrun/internal/support/escape"
)

// splitDelaySeconds is the wait for the daughters of a split, before a command splits one of them.
const splitDelaySeconds = 10

// A change is one argument of alter.
type change struct {
	argument string
	// consequence is what the change destroys, or "".
	consequence string
}

// addFixes adds the commands that remove differences. All changes that are not destructive share one alter,
// because each alter reopens every region.
func (s *diffScript) addFixes(table string, declared hbase.Schema, actual *hbase.Description, differences []drift.Difference) {
	var changes []change
	for _, family := range declared.Families {
		if actualFamily := hbase.FindFamily(actual.Families, family.Name); actualFamily == nil {
			changes = append(changes, change{argument: s.formatNewFamily(family)})
		} else {
			changes = append(changes, s.listAttributeChanges(actualFamily, differences)...)
		}
	}
	changes = append(changes, s.listAttributeChanges(nil, differences)...)
	for _, d := range differences {
		if d.Kind == drift.ExtraFamily {
			changes = append(changes, change{formatMethod("delete", d.Family), "deletes " + d.FormatSubject() + " and all its cells"})
		}
	}
	var safeArguments []string
	for _, c := range changes {
		if c.consequence == "" {
			safeArguments = append(safeArguments, c.argument)
		}
	}
	if len(safeArguments) > 0 {
		s.addLine(formatCommand("alter", table, safeArguments...))
	}
	for _, c := range changes {
		if c.consequence != "" {
			s.addDestructiveCommand(formatCommand("alter", table, c.argument), c.consequence)
		}
	}
	if index := slices.IndexFunc(differences, func(d drift.Difference) bool { return d.Kind == drift.Splits }); index >= 0 {
		s.addSplits(table, differences[index].ExpectedSplits, differences[index].ActualSplits)
	}
}

func formatMethod(method, name string) string {
	var options hash
	options.addEntry("METHOD", quoteString(method))
	options.addEntry("NAME", quoteString(name))
	return options.String()
}

// listAttributeChanges returns the changes of the attributes of family, or of the table if family is nil. The
// attributes of a family change together, because HBase validates them against each other.
func (s *diffScript) listAttributeChanges(family *hbase.Family, differences []drift.Difference) (changes []change) {
	familyName, attributes := "", map[string]string{}
	if family != nil {
		familyName = family.Name
	}
	var consequences []string
	for _, d := range differences {
		switch consequence := findConsequence(d); {
		case d.Kind != drift.Attribute || d.Family != familyName:
		case hbase.IsSecretAttribute(d.Name):
			s.addComment("No command sets %s, which is a secret.", d.FormatSubject())
		case family == nil && d.Expected == "":
			changes = append(changes, change{formatMethod("table_att_unset", d.Name), consequence})
		case consequence != "":
			attributes[d.Name], consequences = d.Expected, append(consequences, consequence)
		default:
			attributes[d.Name] = d.Expected
		}
	}
	if len(attributes) > 0 {
		changes = append(changes, change{s.buildAttributes(family, attributes).String(), english.OxfordWordSeries(consequences, "and")})
	}
	return changes
}

// findConsequence returns what is lost when an attribute is set to its expected value, or "".
func findConsequence(d drift.Difference) string {
	if d.Family == "" {
		if d.Expected == "" && d.GetCoprocessorClass() != "" {
			return "unloads " + d.FormatSubject()
		}
		return ""
	}
	expected, _ := strconv.Atoi(d.Expected)
	actual, _ := strconv.Atoi(d.Actual)
	retentionOrder := []string{"FALSE", "TTL", "TRUE"}
	switch {
	case d.Name == "VERSIONS" && expected < actual:
		return "deletes older versions"
	case d.Name == "MIN_VERSIONS" && expected < actual:
		return "deletes expired versions"
	case d.Name == "TTL" && expected < actual:
		return "deletes the cells that are older than " + hbase.FormatTTL(expected)
	case d.Name == "KEEP_DELETED_CELLS" && slices.Index(retentionOrder, d.Expected) < slices.Index(retentionOrder, d.Actual):
		return "purges deleted cells"
	case d.Name == "ENCRYPTION" && d.Actual != "":
		return "removes the " + escape.FormatBinary(d.Actual) + " encryption"
	}
	return ""
}

// addDestructiveCommand requires a command of one line.
func (s *diffScript) addDestructiveCommand(command, consequence string) {
	if s.options.AllowDestructive {
		s.addComment("DESTRUCTIVE: the next command %s.", consequence)
		s.addLine(command)
	} else {
		s.addComment("DESTRUCTIVE: the next command %s. --allow-destructive enables it.", consequence)
		s.addComment("%s", command)
	}
}

// addSplits adds the missing split points in rounds that split each region once, at its median missing point.
func (s *diffScript) addSplits(table string, expected, actual [][]byte) {
	if extra := drift.ListMissingKeys(actual, expected); len(extra) > 0 && !s.options.IgnoreExtraSplits {
		s.addComment("No command removes an extra split point. Pass the two regions to merge_region, or accept it with --ignore-extra-splits.")
	}
	for missing := drift.ListMissingKeys(expected, actual); len(missing) > 0; {
		var round [][]byte
		for len(missing) > 0 {
			count := len(missing)
			if next, _ := slices.BinarySearchFunc(actual, missing[0], bytes.Compare); next < len(actual) {
				count, _ = slices.BinarySearchFunc(missing, actual[next], bytes.Compare)
			}
			round, missing = append(round, missing[count/2]), missing[count:]
		}
		for _, key := range round {
			s.addLine(formatCommand("split", table, quoteString(string(key)))) // Unlike SPLITS, split takes the string's bytes.
		}
		actual = slices.SortedFunc(slices.Values(slices.Concat(actual, round)), bytes.Compare)
		missing = drift.ListMissingKeys(expected, actual)
		if len(missing) > 0 {
			s.addLine("sleep " + strconv.Itoa(splitDelaySeconds) + " # a new region can split only after its compaction; if it cannot yet, repeat the diff later")
		}
	}
}
