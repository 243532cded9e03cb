// Package urloption parses the query options that all target URLs share.
package urloption

import (
	"fmt"
	"strings"
	"time"
)

// DefaultTimeout is how long a server may be unresponsive or unreachable before a call fails. It
// leaves time to finish cleanup within 15 seconds of a server failure.
const DefaultTimeout = 10 * time.Second

const minTimeout = time.Second

// CutTimeout removes the timeout option from query, the part of a URL after "?", and returns the
// other options as "name=value" strings. timeout is 0 if query does not set it.
func CutTimeout(query string) (timeout time.Duration, otherOptions []string, err error) {
	for option := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "timeout":
			if timeout != 0 {
				return 0, nil, fmt.Errorf("option timeout is set twice, to %v and to %q", timeout, value)
			}
			timeout, err = time.ParseDuration(value)
			if err != nil || timeout < minTimeout {
				return 0, nil, fmt.Errorf("option timeout is %q, expected a duration of at least %v, such as timeout=30s", value, minTimeout)
			}
		case "patience":
			return 0, nil, fmt.Errorf("option patience has been renamed; use timeout=%s", value)
		default:
			otherOptions = append(otherOptions, option)
		}
	}
	return timeout, otherOptions, nil
}
