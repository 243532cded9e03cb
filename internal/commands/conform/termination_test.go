package conform

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

// A versionedTarget claims to be a server of version.
type versionedTarget struct {
	target.Target
	version string
}

func (v versionedTarget) GetServerInfo() target.ServerInfo {
	return target.ServerInfo{Address: "127.0.0.1:1", Version: v.version}
}

// A scanObservingTable calls observe before each scan.
type scanObservingTable struct {
	target.Table
	observe func(hbase.Scan)
}

func (s scanObservingTable) Scan(ctx context.Context, scan hbase.Scan, emit func(hbase.Block) error) (hbase.ReadStats, error) {
	s.observe(scan)
	return s.Table.Scan(ctx, scan, emit)
}

func newScanObservingTarget(observe func(hbase.Scan)) target.Target {
	return newWrappingTarget(func(table target.Table) target.Table { return scanObservingTable{table, observe} })
}

func TestServerReceivesOnlyScansThatEndOnItsVersion(t *testing.T) {
	type reversedFilters struct{ hasColumnHint, hasFuzzyRow bool }
	for version, expected := range map[string]reversedFilters{
		"2.6.4-hadoop3": {true, true}, "2.5.13": {true, false}, "2.5.16": {}, "2.6.7": {}, "3.0.1": {}, "": {},
	} {
		var actual reversedFilters
		server := versionedTarget{version: version, Target: newScanObservingTarget(func(scan hbase.Scan) {
			if scan.Reversed && scan.Filter != nil {
				text := scan.Filter.String()
				actual.hasColumnHint = actual.hasColumnHint || strings.Contains(text, "ColumnPrefixFilter") || strings.Contains(text, "ColumnRangeFilter")
				actual.hasFuzzyRow = actual.hasFuzzyRow || strings.Contains(text, "FuzzyRowFilter")
			}
		})}
		_, err := CompareTargets(t.Context(), Options{Candidate: newEmbeddedTarget(), Reference: server, Seed: 1, MinReadCount: 1500})
		if err != nil || actual != expected {
			t.Errorf("version %q received %+v with error %v, expected %+v", version, actual, err, expected)
		}
	}
}

func TestInterruptReturnsReportWhileCallHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		release := make(chan struct{})
		defer close(release)
		var hasProgress bool
		server := newScanObservingTarget(func(hbase.Scan) {
			if hasProgress {
				interrupt()
				<-release
			}
		})
		report, err := CompareTargets(ctx, Options{
			Candidate: newEmbeddedTarget(), Reference: server, Seed: 1, MinReadCount: 10_000, ReportProgress: func(int64) { hasProgress = true },
		})
		if !errors.Is(err, errCleanupTimeout) || report.ScenarioCount != 1 || report.ReadCount == 0 {
			t.Errorf("actual report %+v with error %v, expected one scenario and the cleanup timeout", report, err)
		}
	})
}
