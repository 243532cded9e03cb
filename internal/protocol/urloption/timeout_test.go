package urloption

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestCutTimeoutSeparatesTimeoutFromOtherOptions(t *testing.T) {
	for _, test := range []struct {
		query           string
		expectedTimeout time.Duration
		expectedOptions []string
	}{
		{"", 0, nil},
		{"timeout=1s", time.Second, nil},
		{"version=2&timeout=1m30s&&timeouts=3", 90 * time.Second, []string{"version=2", "timeouts=3"}},
	} {
		timeout, options, err := CutTimeout(test.query)
		if err != nil || timeout != test.expectedTimeout || !slices.Equal(options, test.expectedOptions) {
			t.Errorf("CutTimeout(%q) = %v, %q, %v; expected %v, %q", test.query, timeout, options, err, test.expectedTimeout, test.expectedOptions)
		}
	}
}

func TestCutTimeoutRejectsInvalidOptions(t *testing.T) {
	for query, expected := range map[string]string{
		"timeout":               `timeout is "", expected a duration`,
		"timeout=30":            `timeout is "30", expected a duration`,
		"timeout=999ms":         "at least 1s",
		"timeout=-5s":           "at least 1s",
		"timeout=2s&timeout=3s": "set twice",
		"patience=30s":          "use timeout=30s",
	} {
		if _, _, err := CutTimeout(query); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("CutTimeout(%q) returned %v, expected an error containing %q", query, err, expected)
		}
	}
}
