package action

import "testing"

func TestOriginQueriesVisitEachNodeOnce(t *testing.T) {
	const chainLength = 500
	for _, isData := range []bool{false, true} {
		chain := []*Origin{{IsData: isData}}
		for i := range chainLength {
			chain = append(chain, &Origin{Inputs: []*Origin{chain[i]}})
		}
		chain[1].Inputs = append([]*Origin{chain[3]}, chain[1].Inputs...) // a recursive op
		visitCount := 0
		for i := range chain {
			actual := chain[i*7%len(chain)].hasAncestor(dataQuery, func(node *Origin) bool {
				visitCount++
				return node.IsData
			})
			if actual != isData {
				t.Fatalf("hasAncestor of node %d is %t, expected %t", i*7%len(chain), actual, isData)
			}
		}
		if visitCount > 2*chainLength {
			t.Errorf("%d queries visited %d nodes, expected at most %d", len(chain), visitCount, 2*chainLength)
		}
	}
}
