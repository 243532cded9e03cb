package analyze

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/result/analysis"
	"github.com/hbrun/hbrun/internal/support/suggest"
)

// An IgnoreRule suppresses the findings of one kind in Table, or in all tables if Table is empty.
type IgnoreRule struct {
	Kind  analysis.Kind
	Table string
}

// ParseIgnoreRules parses arguments of the form KIND or KIND:TABLE. It also returns the table names used.
func ParseIgnoreRules(arguments []string) (rules []IgnoreRule, tables []string, err error) {
	for _, argument := range arguments {
		kind, table, hasTable := strings.Cut(argument, ":")
		if !slices.Contains(analysis.ListKinds(), kind) {
			return nil, nil, fmt.Errorf("unknown finding kind %q: %s", kind, suggest.FormatHintOr(kind, analysis.ListKinds(), ""))
		}
		rules = append(rules, IgnoreRule{analysis.Kind(kind), table})
		if hasTable {
			tables = append(tables, table)
		}
	}
	return rules, tables, nil
}

func applyIgnoreRules(table *analysis.Table, rules []IgnoreRule) {
	findingCount := len(table.Findings)
	table.Findings = slices.DeleteFunc(table.Findings, func(finding analysis.Finding) bool {
		return slices.Contains(rules, IgnoreRule{finding.Kind, table.Name}) || slices.Contains(rules, IgnoreRule{Kind: finding.Kind})
	})
	table.IgnoredCount = findingCount - len(table.Findings)
}
