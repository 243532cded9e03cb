package conform

import (
	"context"
	"slices"

	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/embedded"
)

// A comparer runs test cases on two targets. It is safe for concurrent use.
type comparer struct {
	candidate, reference target.Target
	namespace            string
	ignoresScanned       bool
	// model runs each test case first, to find the steps on which a server would crash or hang.
	model target.Target
}

func newComparer(candidate, reference target.Target, namespace string) *comparer {
	return &comparer{candidate: candidate, reference: reference, namespace: namespace, model: embedded.NewTarget(embedded.Options{})}
}

// A comparison contains the steps that both targets support, up to the first with different results.
type comparison struct {
	testCase
	hasDifference       bool
	lastCandidateResult stepResult
	referenceResults    []stepResult
	hasScanMetrics      bool // on both targets
}

func (c *comparer) compareCase(ctx context.Context, test testCase) (comparison, error) {
	test, err := c.removeUnsupportedSteps(ctx, test)
	if err != nil {
		return comparison{}, err
	}
	actual, err := executeCase(ctx, c.candidate, c.namespace, test)
	if err != nil {
		return comparison{}, err
	}
	expected, err := executeCase(ctx, c.reference, c.namespace, test)
	if err != nil || len(actual) == 0 || len(expected) == 0 {
		return comparison{}, err
	}
	isSkipped := func(i int) bool { return actual[i].isUnsupported || expected[i].isUnsupported }
	if reduced := test.removeSteps(func(i int) bool { return isSkipped(i) && !test.steps[i].isRead() }); len(reduced.steps) < len(test.steps) {
		return c.compareCase(ctx, reduced) // one target may have executed writes that the other did not
	}
	result := comparison{schema: test.schema, hasScanMetrics: !c.ignoresScanned && !c.isFeatureUnsupported(target.ScanMetrics)}
	for i := 0; i < len(test.steps) && !result.hasDifference; i++ {
		if isSkipped(i) {
			continue
		}
		if !result.hasScanMetrics {
			actual[i].scannedRowCount, expected[i].scannedRowCount = 0, 0
		}
		result.steps, result.referenceResults = append(result.steps, test.steps[i]), append(result.referenceResults, expected[i])
		result.lastCandidateResult, result.hasDifference = actual[i], !actual[i].isEqual(&expected[i])
	}
	return result, nil
}

func (c *comparer) isFeatureUnsupported(feature target.Feature) bool {
	return c.candidate.CheckFeature(feature) != nil || c.reference.CheckFeature(feature) != nil
}

// removeUnsupportedSteps removes the steps that need an unsupported feature, those that may not end on a
// server, and those that the model rejects.
func (c *comparer) removeUnsupportedSteps(ctx context.Context, test testCase) (testCase, error) {
	servers := []target.ServerInfo{c.candidate.GetServerInfo(), c.reference.GetServerInfo()}
	test = test.removeSteps(func(i int) bool {
		s := &test.steps[i]
		return slices.ContainsFunc(s.listRequiredFeatures(), c.isFeatureUnsupported) || slices.ContainsFunc(servers, s.mayLoopForever)
	}).removeTimingDependentSteps()
	results, err := executeCase(ctx, c.model, "", test)
	// A rejected compaction may have compacted some stores of the model, so its later results are invalid.
	isModelInvalid := false
	return test.removeSteps(func(i int) bool {
		isModelInvalid = isModelInvalid || i >= len(results) || results[i].isUnsupported && test.steps[i].action == actionCompact
		return isModelInvalid || results[i].isUnsupported
	}), err
}
