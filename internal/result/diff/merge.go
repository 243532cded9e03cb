package diff

import "github.com/hbrun/hbrun/internal/result"

// AppendComparison adds the comparison of the rows that follow those of total.
func AppendComparison(total *result.Diff, totalDetails *Details, next *result.Diff, nextDetails Details) {
	shownCounts := total.Counts
	for i, difference := range next.Differences {
		shownCounts[difference.Kind]++
		if shownCounts[difference.Kind] > maxDifferencesPerKind {
			continue
		}
		if difference.ExpectedAt > 0 {
			difference.ExpectedAt += total.Expected
		}
		if difference.ActualAt > 0 {
			difference.ActualAt += total.Actual
		}
		total.Differences, totalDetails.Keys = append(total.Differences, difference), append(totalDetails.Keys, nextDetails.Keys[i])
	}
	for kind, count := range next.Counts {
		total.Counts[kind] += count
	}
	total.Unit, total.Expected, total.Actual = next.Unit, total.Expected+next.Expected, total.Actual+next.Actual
	totalDetails.HasRowsBeyondLimit = totalDetails.HasRowsBeyondLimit || nextDetails.HasRowsBeyondLimit
}
