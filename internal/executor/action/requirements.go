package action

import (
	"slices"

	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// A FeatureUse is a position at which a scenario needs a feature of the target.
type FeatureUse struct {
	Feature target.Feature
	Pos     spec.Pos
}

// Requirements are what a scenario, a step or an op needs from the run.
type Requirements struct {
	// Step is nil for a scenario or an op.
	Step *spec.Step
	// Children are the requirements of nested steps and called ops. An op is compiled once, and is
	// a child of each of its calls.
	Children []*Requirements
	// Guarded are the features that the step's if passes to supports().
	Guarded []target.Feature
	// Disabled is true if the step's if is the constant false.
	Disabled    bool
	HasWorkload bool

	features    []FeatureUse
	writesFiles bool
}

// FindFeatureUse returns the first use of feature that no if guards.
func (r *Requirements) FindFeatureUse(feature target.Feature) (use FeatureUse, found bool) {
	found = searchGraph(r, func(node *Requirements) (bool, []*Requirements) {
		if node.Disabled || slices.Contains(node.Guarded, feature) {
			return false, nil
		}
		index := slices.IndexFunc(node.features, func(use FeatureUse) bool { return use.Feature == feature })
		if index >= 0 {
			use = node.features[index]
		}
		return index >= 0, node.Children
	})
	return use, found
}

// RunsWorkload reports whether a workload step is reachable.
func (r *Requirements) RunsWorkload() bool {
	return searchGraph(r, func(node *Requirements) (bool, []*Requirements) {
		if node.Disabled {
			return false, nil
		}
		return node.HasWorkload, node.Children
	})
}

// FindStep returns the first reachable step that matches, or nil.
func (r *Requirements) FindStep(matches func(*spec.Step) bool) (step *spec.Step) {
	searchGraph(r, func(node *Requirements) (bool, []*Requirements) {
		if node.Disabled {
			return false, nil
		}
		if node.Step != nil && matches(node.Step) {
			step = node.Step
		}
		return step != nil, node.Children
	})
	return step
}

// WritesFiles reports whether a step may create a file that a dataset then reads.
func (r *Requirements) WritesFiles() bool {
	return searchGraph(r, func(node *Requirements) (bool, []*Requirements) { return node.writesFiles, node.Children })
}
