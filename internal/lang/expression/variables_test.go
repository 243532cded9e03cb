package expression

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestLookupFindsLastVariableInBranchedScopes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scopes, expectedNames := []Scope{{}}, [][]string{nil}
		drawName := func() string { return fmt.Sprint("n", rapid.IntRange(0, 40).Draw(t, "name")) }
		for step := range 3 * minIndexedVariables {
			parent, name := step, drawName()
			if step > minIndexedVariables {
				parent -= rapid.IntRange(0, 3).Draw(t, "distance")
			}
			scope, _ := scopes[parent].AddBinding(name, nil)
			scopes, expectedNames = append(scopes, scope), append(expectedNames, append(slices.Clip(expectedNames[parent]), name))
		}
		for i, scope := range scopes {
			name := drawName()
			actual, found := scope.LookupBinding(name)
			if found != slices.Contains(expectedNames[i], name) || found && (expectedNames[i][actual.Slot] != name || slices.Contains(expectedNames[i][actual.Slot+1:], name)) {
				t.Fatalf("%s is in slot %d (found: %t) of %v", name, actual.Slot, found, expectedNames[i])
			}
		}
	})
}

func TestAddingEqualVariableToOuterScopeDoesNotCopy(t *testing.T) {
	var outer Scope
	for i := range 1000 {
		inner, _ := outer.AddBinding(fmt.Sprint("n", i), nil)
		hasCapacity := len(outer.Bindings) < cap(outer.Bindings)
		outer, _ = outer.AddBinding(fmt.Sprint("n", i), nil)
		if hasCapacity && i != minIndexedVariables && &inner.Bindings[0] != &outer.Bindings[0] {
			t.Fatalf("adding variable %d copied the scope", i)
		}
	}
}
