package target

import "errors"

// IsTransient reports whether err results from a state of the network or the cluster that may pass, such
// as a lost connection or a region that is offline. Such an error has a method IsTransient that returns true.
func IsTransient(err error) bool {
	transient, ok := errors.AsType[interface {
		error
		IsTransient() bool
	}](err)
	return ok && transient.IsTransient() || errors.Is(err, ErrUnknownOutcome)
}
