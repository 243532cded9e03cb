package generators

import (
	"fmt"
	"slices"
	"sync"

	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/spec"
)

// A fixtureRegistry collects the YAML lists of records and the names that expressions read.
type fixtureRegistry struct {
	mutex     sync.Mutex // expressions are also compiled during the run
	lists     []*spec.Value
	usedNames map[string]bool
	isChecked bool
}

func (g globals) MarkUsed(name string) {
	g.fixtures.mutex.Lock()
	defer g.fixtures.mutex.Unlock()
	if g.fixtures.usedNames == nil {
		g.fixtures.usedNames = map[string]bool{}
	}
	g.fixtures.usedNames[name] = true
}

func (g globals) RegisterFixture(list *spec.Value) {
	g.fixtures.mutex.Lock()
	defer g.fixtures.mutex.Unlock()
	if !g.fixtures.isChecked && len(list.List) > 1 {
		g.fixtures.lists = append(g.fixtures.lists, list)
	}
}

// CheckFixtures reports each field in a YAML list of records that no expression reads and that is a near miss
// of a field that is read. Call it once, after all steps have been compiled.
func (p *Program) CheckFixtures() {
	p.fixtures.mutex.Lock()
	defer p.fixtures.mutex.Unlock()
	for _, list := range p.fixtures.lists {
		p.checkFixture(list.List)
	}
	p.fixtures.lists, p.fixtures.isChecked = nil, true
}

func (p *Program) checkFixture(records []*spec.Value) {
	var usedFields []string
	var unusedKeys []*spec.Template
	recordIndexes := map[string][]int{} // ascending, by field name
	for i, record := range records {
		if record == nil {
			continue
		}
		for _, pair := range record.Mapping {
			name := pair.Key.Text
			if recordIndexes[name] == nil && p.fixtures.usedNames[name] {
				usedFields = append(usedFields, name)
			} else if recordIndexes[name] == nil {
				unusedKeys = append(unusedKeys, pair.Key)
			}
			recordIndexes[name] = append(recordIndexes[name], i)
		}
	}
	for _, key := range unusedKeys {
		for _, used := range usedFields {
			hasUsedField := func(recordIndex int) bool {
				_, found := slices.BinarySearch(recordIndexes[used], recordIndex)
				return found
			}
			// Two names that occur together in one record are distinct fields.
			if suggest.IsNearMiss(key.Text, used) && !slices.ContainsFunc(recordIndexes[key.Text], hasUsedField) {
				p.diagnostics.Add(key.NewDiagnostic("nothing uses the field %q, and this record lacks the field %q, which is used", key.Text, used).
					WithHint(fmt.Sprintf("did you mean %q? If they are distinct fields, add %s: '${nil}' to this record", used, used)))
				break
			}
		}
	}
}
