package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

type status string

const (
	passed  status = "PASS"
	failed  status = "FAIL"
	skipped status = "SKIP"
)

type result struct {
	status        status
	name, message string
	duration      time.Duration
}

// newResult returns a failure if err is not nil.
func newResult(name string, duration time.Duration, err error) result {
	if err != nil {
		return result{status: failed, name: name, duration: duration, message: err.Error()}
	}
	return result{status: passed, name: name, duration: duration}
}

// A report selects tests and prints their results. It is safe for concurrent use.
type report struct {
	out       io.Writer
	selection options
	// exclusions maps the name of each test that cannot pass to the reason.
	exclusions map[string]string

	mutex            sync.Mutex
	unusedExclusions map[string]string
	counts           map[status]int
}

// newReport parses exclusions, in which a line that ends with a colon is the reason for the test names
// below it.
func newReport(out io.Writer, o options, exclusions string) *report {
	r := &report{out: out, selection: o, exclusions: map[string]string{}, counts: map[status]int{}}
	var reason string
	for entry := range iterateEntries(exclusions) {
		if heading, isHeading := strings.CutSuffix(entry, ":"); isHeading {
			reason = heading
		} else {
			r.exclusions[entry] = reason
		}
	}
	r.unusedExclusions = maps.Clone(r.exclusions)
	return r
}

// findExclusion ignores the [index] of a parameterized test.
func (r *report) findExclusion(name string) (reason string, isExcluded bool) {
	name, _, _ = strings.Cut(name, "[")
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.unusedExclusions, name)
	reason, isExcluded = r.exclusions[name]
	return reason, isExcluded
}

// selectTest reports whether the test name must run. It records an excluded test as skipped.
func (r *report) selectTest(name string) bool {
	if !r.selection.testPattern.MatchString(name) {
		return false
	}
	if reason, isExcluded := r.findExclusion(name); isExcluded && !r.selection.runExcluded {
		r.addResult(result{status: skipped, name: name, message: reason})
		return false
	}
	return true
}

func (r *report) addResult(added result) {
	const maxMessageLength = 400
	if reason, isExcluded := r.findExclusion(added.name); isExcluded && added.status == failed {
		added.status, added.message = skipped, reason+": "+added.message
	} else if isExcluded && added.status == passed {
		added.message = "passes although it is excluded"
	}
	line := fmt.Sprintf("%s %s", added.status, added.name)
	if added.duration > 0 {
		line += fmt.Sprintf(" (%.1f s)", added.duration.Seconds())
	}
	if added.message != "" {
		line += fmt.Sprintf(": %.*s", maxMessageLength, strings.Join(strings.Fields(added.message), " "))
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.counts[added.status]++
	fmt.Fprintln(r.out, line)
}

// printSummary returns an error unless the suite passed.
func (r *report) printSummary(suiteName string) error {
	fmt.Fprintf(r.out, "%s: passed %d, failed %d, skipped %d\n", suiteName, r.counts[passed], r.counts[failed], r.counts[skipped])
	switch {
	case r.counts[failed] > 0:
		return fmt.Errorf("%d of %d tests failed", r.counts[failed], r.counts[failed]+r.counts[passed])
	case r.counts[passed] == 0:
		return errors.New("no test ran")
	case r.selection.testPattern.String() == "" && len(r.unusedExclusions) > 0:
		return fmt.Errorf("excluded.txt lists tests that do not exist: %s", strings.Join(slices.Sorted(maps.Keys(r.unusedExclusions)), ", "))
	}
	return nil
}
