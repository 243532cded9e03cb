package analysis

import "github.com/hbrun/hbrun/internal/result"

// A Kind is a category of finding, as named by --ignore.
type Kind string

// The kinds of finding.
const (
	Collision Kind = "collision"
	HotSpot   Kind = "hot-spot"
	Order     Kind = "order"
	Separator Kind = "separator"
	Prefix    Kind = "prefix"
	Splits    Kind = "splits"
	Scan      Kind = "scan"
	Bounds    Kind = "bounds"
	Clock     Kind = "clock"
	Salt      Kind = "salt"
	WideRow   Kind = "wide-row"
)

// ListKinds returns the name of every Kind.
func ListKinds() (names []string) {
	for _, kind := range []Kind{Collision, HotSpot, Order, Separator, Prefix, Splits, Scan, Bounds, Clock, Salt, WideRow} {
		names = append(names, string(kind))
	}
	return names
}

// A Finding is one defect in a table's design.
type Finding struct {
	Kind       Kind
	Message    string
	Position   result.Position
	Source     string // the line at Position
	Examples   [2]Example
	Suggestion string
}

// An Example is a row key that demonstrates a finding. Note explains how.
type Example struct{ Key, Note string }
