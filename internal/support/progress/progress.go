// Package progress decouples long-running operations from the display of their progress.
package progress

// A Reporter displays running tasks. It is safe for concurrent use.
type Reporter interface {
	// Start begins a task. total is the amount of work in unit, such as "rows", or 0 if it is unknown.
	Start(label string, total int64, unit string) Task
}

// A Task is one long-running operation. It is safe for concurrent use.
type Task interface {
	Add(units int64)
	Done()
}

// None is a Reporter and a Task that discards all progress.
type None struct{}

// Start returns a task that discards its progress.
func (None) Start(string, int64, string) Task { return None{} }

// Add does nothing.
func (None) Add(int64) {}

// Done does nothing.
func (None) Done() {}
