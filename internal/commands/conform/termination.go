package conform

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/target"
)

// mayLoopForever reports whether the step can make server loop in a way that the model does not detect.
// A server of unknown version has the bugs of every version.
func (s *step) mayLoopForever(server target.ServerInfo) bool {
	version, err := hbase.ParseVersion(server.Version)
	switch {
	case server.Address == "" || version == hbase.ReferenceVersion:
		return false
	case s.action == actionDelete:
		// A read loops on such a marker only if it skips it, which depends on the version.
		return slices.ContainsFunc(s.Columns, func(c hbase.Column) bool { return !c.WholeFamily && len(c.Qualifier) == 0 })
	case s.action != actionScan || !s.Reversed:
		return false
	}
	// Several releases changed the rows on which a reversed FuzzyRowFilter loops.
	return hbase.ContainsFilter[*filter.FuzzyRow](s.Filter) || hbase.FindSkipHintLoop(&s.Scan) != "" && (err != nil || version.HasChange(hbase.ColumnSkipHints))
}

// cleanupTimeout is the time that an interrupted run has to drop its tables. A server cannot drop a table
// while a request to it hangs.
const cleanupTimeout = 5 * time.Second

var errCleanupTimeout = fmt.Errorf("a target did not respond within %v of the interrupt, so tables may remain; remove them with hbrun clean", cleanupTimeout)

// waitForWorkers returns the result of wait, but returns at most cleanupTimeout after ctx is canceled.
func waitForWorkers(ctx context.Context, wait func() error) error {
	done := make(chan error, 1)
	go func() { done <- wait() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(cleanupTimeout):
		return errCleanupTimeout
	}
}
