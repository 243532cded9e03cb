package target

import (
	"crypto/rand"
	"strings"
)

// NewSessionID returns a random value for SessionOptions.ID.
func NewSessionID() string {
	const length = 12
	return strings.ToLower(rand.Text()[:length])
}
