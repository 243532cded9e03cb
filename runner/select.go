package runner

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/spec"
)

// selectFiles returns the scenarios to execute and the unused libraries to report. It analyzes
// includes before it applies tags and shards, so that the selection cannot make a library unused.
func selectFiles(files []executor.File, options *Options) (scenarios, unusedLibraries []executor.File, err error) {
	rejectMalformedLibraries(files)
	if len(files) == 1 && files[0].IsLibrary() {
		files[0].Diagnostics.Add(files[0].Scenario.NewDiagnostic("this file has no steps, so there is nothing to run").
			WithHint("a file without steps is a library, for include"))
	}
	unusedLibraries = listReportableLibraries(files)
	scenarios = slices.DeleteFunc(files, executor.File.IsLibrary)
	if len(scenarios) == 0 {
		var paths []string
		for _, library := range unusedLibraries {
			paths = append(paths, library.Path)
		}
		return nil, nil, fmt.Errorf("there is no scenario to run; these files have no steps: %s", strings.Join(paths, ", "))
	}
	if err := executor.CheckVars(scenarios, options.Vars); err != nil {
		return nil, nil, err
	}
	if options.Shard > 1 {
		unusedLibraries = nil // shard 1 reports them
	}
	scenarios, err = selectByTags(scenarios, options.Tags)
	return selectShard(scenarios, options.Shard, options.Shards), unusedLibraries, err
}

// selectByTags keeps every file that has errors, because its tags may be incomplete.
func selectByTags(files []executor.File, requestedTags []string) ([]executor.File, error) {
	tagSet, hasErrors := map[string]bool{}, false
	files = slices.DeleteFunc(files, func(file executor.File) bool {
		if len(file.Diagnostics) > 0 {
			hasErrors = true
			return false
		}
		tags := spec.GetTexts(file.Scenario.Tags)
		for _, tag := range tags {
			tagSet[tag] = true
		}
		return !matchTags(requestedTags, tags)
	})
	knownTags := slices.Sorted(maps.Keys(tagSet))
	for _, tag := range requestedTags {
		// An unused tag is allowed, but a misspelled tag would silently change the selection.
		tag = strings.TrimPrefix(tag, "!")
		if nearest := suggest.FindNearest(tag, knownTags); !hasErrors && !tagSet[tag] && nearest != "" {
			return nil, fmt.Errorf("no scenario has the tag %q: did you mean %q?", tag, nearest)
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("no scenario has the tags %s: %s", strings.Join(requestedTags, ","),
			suggest.FormatHintOr(requestedTags[0], knownTags, "add a tags key to a scenario, or remove --tags"))
	}
	return files, nil
}

func matchTags(requestedTags, tags []string) bool {
	hasPositiveTag, isMatch := false, false
	for _, tag := range requestedTags {
		if excludedTag, isNegated := strings.CutPrefix(tag, "!"); !isNegated {
			hasPositiveTag, isMatch = true, isMatch || slices.Contains(tags, tag)
		} else if slices.Contains(tags, excludedTag) {
			return false
		}
	}
	return isMatch || !hasPositiveTag
}

// selectShard sorts files by path, so that the partitions do not depend on the argument order.
func selectShard(files []executor.File, shard, shardCount int) (selected []executor.File) {
	if shardCount == 0 {
		return files
	}
	slices.SortStableFunc(files, func(a, b executor.File) int { return strings.Compare(filepath.Clean(a.Path), filepath.Clean(b.Path)) })
	for i := shard - 1; i < len(files); i += shardCount {
		selected = append(selected, files[i])
	}
	return selected
}
