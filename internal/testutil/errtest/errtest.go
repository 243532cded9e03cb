// Package errtest provides test assertions for errors.
package errtest

import (
	"strings"
	"testing"
)

// AssertErrorContains marks the test as failed unless err is non-nil and its message contains substring.
func AssertErrorContains(t testing.TB, err error, substring string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), substring) {
		t.Errorf("actual error: %v; expected an error that contains %q", err, substring)
	}
}
