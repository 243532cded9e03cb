package native

import (
	"context"
	"fmt"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native/bulkload"
)

// fetchVersion asks the master, which requires no permission.
func (t *Target) fetchVersion(ctx context.Context) (err error) {
	request := &hbase2pb.GetClusterStatusRequest{Options: []hbase2pb.GetClusterStatusRequest_Option{hbase2pb.GetClusterStatusRequest_HBASE_VERSION}}
	var response hbase2pb.GetClusterStatusResponse
	if err := t.cluster.CallMaster(ctx, "GetClusterStatus", request, &response); err != nil {
		return fmt.Errorf("cannot determine the version of HBase: %w", err)
	}
	t.versionText = response.GetClusterStatus().GetHbaseVersion().GetVersion()
	t.version, err = hbase.ParseVersion(t.versionText)
	if err == nil && t.version.Major < 2 {
		return fmt.Errorf("the cluster runs HBase %s, but hbrun supports only HBase 2 and 3", t.versionText)
	}
	return err
}

// GetServerInfo implements target.Target.
func (t *Target) GetServerInfo() target.ServerInfo {
	return target.ServerInfo{Address: t.cluster.GetAddress(), Version: t.versionText}
}

// CheckFeature implements target.Target.
func (t *Target) CheckFeature(feature target.Feature) error {
	switch {
	case feature == target.Requests:
		return &hbase.UnsupportedError{Target: "a real HBase", Feature: string(feature), Hint: target.RequestsHint}
	case feature == target.FilterCheck && !t.version.HasChange(hbase.FilterConditions):
		return t.newUnsupportedError(string(feature), "it requires HBase "+hbase.FilterConditions[0].String())
	case (feature == target.CheckedDelta || feature == target.AtomicDelta) && !t.version.HasChange(hbase.AtomicDeltas):
		return t.newUnsupportedError(string(feature), "it requires HBase "+hbase.AtomicDeltas[0].String())
	case feature == target.BulkLoad:
		return t.checkBulkLoad()
	}
	return nil
}

// findBulkLoadRestriction leaves a failure to find the root directory for the load to report.
func (t *Target) findBulkLoadRestriction() error {
	ctx, cancel := context.WithTimeout(context.Background(), t.config.Timeout)
	defer cancel()
	if rootDir, err := t.findRootDir(ctx); err == nil {
		return bulkload.CheckRootDir(rootDir)
	}
	return nil
}

func (t *Target) findRootDir(ctx context.Context) (string, error) {
	if t.config.RootDir != "" {
		return t.config.RootDir, nil
	}
	return t.cluster.FindRootDir(ctx)
}

// checkScanTerminates protects the cluster: a looping scan occupies a handler, and prevents its region from closing.
func (t *Target) checkScanTerminates(scan *hbase.Scan) error {
	if name := hbase.FindSkipHintLoop(scan); name != "" && t.version.HasChange(hbase.ColumnSkipHints) {
		return t.newUnsupportedError(name+" in a reversed scan", "it can loop forever and abort the region server, so use QualifierFilter")
	}
	return nil
}

// checkFilterExists prevents a server error that would count as a failed test.
func (t *Target) checkFilterExists(tree filter.Filter) error {
	if t.version.HasChange(hbase.MatchingQualifiersRemoval) && hbase.ContainsFilter[*filter.FirstKeyValueMatchingQualifiers](tree) {
		return t.newUnsupportedError("FirstKeyValueMatchingQualifiersFilter", "HBase 3 removed it")
	}
	return nil
}

func (t *Target) newUnsupportedError(feature, hint string) error {
	return &hbase.UnsupportedError{Target: "HBase " + t.versionText, Feature: feature, Hint: hint}
}
