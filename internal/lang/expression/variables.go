package expression

import (
	"slices"
	"sync"
)

// minIndexedVariables is the number of variables from which a scope has a nameIndex.
const minIndexedVariables = 64

// A nameIndex has the positions at which each name occurs in any of the scopes that share it.
type nameIndex struct {
	mutex     sync.Mutex
	positions map[string][]int // ascending
}

func (x *nameIndex) addName(name string, position int) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if i, found := slices.BinarySearch(x.positions[name], position); !found {
		x.positions[name] = slices.Insert(x.positions[name], i, position)
	}
}

// getNameIndex returns nil if variables have no index, or are no longer at their positions.
func getNameIndex(variables []Variable) *nameIndex {
	if last := len(variables) - 1; last >= 0 && variables[last].position == last {
		return variables[last].names
	}
	return nil
}

// appendVariable appends without affecting other scopes that share variables. It copies the slice only if another
// scope has a different next element, so that adding n names takes O(n) time.
func appendVariable(variables []Variable, added Variable) []Variable {
	n := len(variables)
	added.names, added.position = getNameIndex(variables), n
	if added.names == nil && n >= minIndexedVariables {
		added.names = &nameIndex{positions: map[string][]int{}}
		for position, variable := range variables {
			added.names.addName(variable.Name, position)
		}
	}
	if added.names != nil {
		added.names.addName(added.Name, n)
	}
	switch {
	case n == cap(variables) || added == (Variable{}):
	case variables[:n+1][n] == added:
		return variables[:n+1]
	case variables[:n+1][n] == (Variable{}):
		return append(variables, added)
	}
	return append(slices.Clip(variables), added)
}

func findLast(variables []Variable, name string) (Variable, bool) {
	if index := getNameIndex(variables); index != nil {
		return index.findLast(variables, name)
	}
	for i := range slices.Backward(variables) {
		if variables[i].Name == name {
			return variables[i], true
		}
	}
	return Variable{}, false
}

func (x *nameIndex) findLast(variables []Variable, name string) (Variable, bool) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	positions := x.positions[name]
	end, _ := slices.BinarySearch(positions, len(variables))
	for _, position := range slices.Backward(positions[:end]) {
		if variables[position].Name == name {
			return variables[position], true
		}
	}
	return Variable{}, false
}
