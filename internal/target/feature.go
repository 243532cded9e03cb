package target

import "github.com/hbrun/hbrun/internal/hbase"

// A Feature is a capability that a target may not support. Its text is the name that users pass
// to supports() and see in messages.
type Feature string

// The features.
const (
	Flush         Feature = "flush"
	Compact       Feature = "compact"
	Truncate      Feature = "truncate"
	BulkLoad      Feature = "bulk load"
	ScanMetrics   Feature = "result.scanned"
	ScanVersions  Feature = "versions in a scan"
	GetVersions   Feature = "versions in a get"
	GetFilter     Feature = "filter in a get"
	TimeRanges    Feature = "time_range"
	CellTTL       Feature = "ttl in a put"
	DeleteVersion Feature = "version in a delete"
	CheckedDelete Feature = "check in a delete"
	FilterCheck   Feature = "filter in a check"
	RawRead       Feature = "raw"
	Durability    Feature = "durability"
	DeltaTTL      Feature = "ttl in an increment or append"
	CheckedDelta  Feature = "check in an increment or append"
	RowMutations  Feature = "mutate"
	AtomicDelta   Feature = "increment or append in a mutate"
	Alter         Feature = "alter"
	Split         Feature = "split"
	Move          Feature = "move"
	Merge         Feature = "merge"
	Exec          Feature = "exec"
	ExistingTable Feature = "existing tables"
	// Requests means that sessions implement RequestRecorder.
	Requests Feature = "result.requests"
	// Latency means that measured latencies are those of an HBase server.
	Latency Feature = "latency"
)

// Features lists every feature.
var Features = []Feature{
	Flush, Compact, Truncate, BulkLoad, ScanMetrics, ScanVersions, GetVersions, GetFilter,
	TimeRanges, CellTTL, DeleteVersion, CheckedDelete, FilterCheck, RawRead, Durability, DeltaTTL, CheckedDelta,
	RowMutations, AtomicDelta, Alter, Split, Move, Merge, Exec, ExistingTable, Requests, Latency,
}

// CheckMutationFeatures returns the error of checkFeature for the first option of mutation that a target
// does not support. A server or gateway would ignore some of them.
func CheckMutationFeatures(mutation *hbase.Mutation, checkFeature func(Feature) error) error {
	isDelta, hasCheck := mutation.Kind.ReturnsCells(), mutation.Check != nil
	for _, use := range [...]struct {
		feature Feature
		isUsed  bool
	}{
		{FilterCheck, hasCheck && mutation.Check.Filter != nil},
		{CheckedDelete, hasCheck && mutation.Kind == hbase.Delete},
		{CheckedDelta, hasCheck && isDelta},
		{DeltaTTL, isDelta && mutation.TTL > 0},
		{RowMutations, mutation.Kind == hbase.RowMutations},
		{AtomicDelta, !isDelta && mutation.HasDelta()},
		{Durability, mutation.Durability != hbase.DefaultDurability},
	} {
		if !use.isUsed {
			continue
		}
		if err := checkFeature(use.feature); err != nil {
			return err
		}
	}
	return nil
}
