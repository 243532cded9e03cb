package action

import (
	"regexp"
	"slices"

	"github.com/hbrun/hbrun/internal/lang/expression"
)

// An Origin is a node in the graph of which values are computed from which. An op's argument has
// one input for each call, so query the graph only in a deferred analysis.
type Origin struct {
	// IsData is true for a value that varies with the data: a loop variable, a result, or a value
	// that is computed from a dataset, the clock or a random function.
	IsData bool
	// IsResult is true for the result of an action, and IsWorkloadResult for that of a workload.
	IsResult, IsWorkloadResult bool
	// Source is the text of the expression, if the value has one.
	Source string
	Inputs []*Origin

	// knownResults caches hasAncestor by query, so that many queries of one graph take linear time.
	knownResults map[originQuery]bool
}

type originQuery int

const (
	dataQuery originQuery = iota
	latencyQuery
	workloadResultQuery
)

// NewOrigin returns the origin of an expression in the current scope.
func (c *Compiler) NewOrigin(dependencies expression.Dependencies, source string) *Origin {
	origin := &Origin{
		IsData: dependencies.Datasets || dependencies.Random || dependencies.Clock || dependencies.Files || len(dependencies.Scans) > 0,
		Source: source,
	}
	for _, slot := range dependencies.Bindings {
		if slot < len(c.Origins) {
			origin.Inputs = append(origin.Inputs, c.Origins[slot])
		}
	}
	return origin
}

// SetOrigin sets the origin of the binding in slot, and discards those of later slots.
func (c *Compiler) SetOrigin(slot int, origin *Origin) { c.Origins = append(c.Origins[:slot], origin) }

// DependsOnData is false for a value that only literals, vars and supports() determine.
func (o *Origin) DependsOnData() bool {
	return o.hasAncestor(dataQuery, func(ancestor *Origin) bool { return ancestor.IsData })
}

// latencyMember is matched in the source text because static types do not follow a value through
// functions such as values(), or into an op.
var latencyMember = regexp.MustCompile(`(\.|\[\s*["'])(mean|p50|p95|p99|p999|max)\b`)

// MentionsLatency reports whether source reads a member that has the name of a latency.
func MentionsLatency(source string) bool { return latencyMember.MatchString(source) }

// DependsOnLatency reports whether the value is computed from a latency that a workload measured.
func (o *Origin) DependsOnLatency() bool {
	return o.hasAncestor(latencyQuery, func(reader *Origin) bool {
		return MentionsLatency(reader.Source) && reader.hasAncestor(workloadResultQuery, func(ancestor *Origin) bool { return ancestor.IsWorkloadResult })
	})
}

// hasAncestor tests o itself and all of its transitive inputs.
func (o *Origin) hasAncestor(query originQuery, matches func(*Origin) bool) bool {
	readers := map[*Origin]*Origin{o: nil} // the node through which each node was first reached
	var match *Origin
	found := searchGraph(o, func(node *Origin) (bool, []*Origin) {
		match = node
		if result, isKnown := node.knownResults[query]; isKnown {
			return result, nil
		}
		for _, input := range node.Inputs {
			if _, isReached := readers[input]; !isReached {
				readers[input] = node
			}
		}
		return matches(node), node.Inputs
	})
	for node := match; found && node != nil; node = readers[node] {
		node.storeResult(query, true)
	}
	for node := range readers {
		if !found {
			node.storeResult(query, false)
		}
	}
	return found
}

func (o *Origin) storeResult(query originQuery, result bool) {
	if o.knownResults == nil {
		o.knownResults = map[originQuery]bool{}
	}
	o.knownResults[query] = result
}

// searchGraph visits each node that is reachable from root once, depth first and in order, until
// visit reports a match. The graph may have cycles, because ops may be recursive.
func searchGraph[T comparable](root T, visit func(T) (found bool, successors []T)) bool {
	visited := map[T]bool{}
	for pending := []T{root}; len(pending) > 0; {
		node := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if visited[node] {
			continue
		}
		visited[node] = true
		found, successors := visit(node)
		if found {
			return true
		}
		for _, successor := range slices.Backward(successors) {
			pending = append(pending, successor)
		}
	}
	return false
}
