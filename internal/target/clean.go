package target

import "context"

// A Cleaner is a Target that can drop the tables and namespaces of finished runs.
type Cleaner interface {
	// CleanResources calls report once for each resource that a run created, never concurrently.
	CleanResources(ctx context.Context, options CleanOptions, report func(Resource)) error
}

// A CleanupStatus is the result of cleanup for one Resource.
type CleanupStatus int

// The cleanup statuses.
const (
	Removed      CleanupStatus = iota
	InUse                      // its run is still active
	Kept                       // its run had SessionOptions.Keep
	NotEmpty                   // a namespace that contains a table that was not removed
	UnknownState               // its run is on another machine, and the run or the Cleaner has no ZooKeeper
)

// A Resource is a table or a namespace that a run created.
type Resource struct {
	Name        string
	IsNamespace bool
	Status      CleanupStatus
	// RunID is the value for CleanOptions.EndedRuns, if the Status is UnknownState.
	RunID string
}

// CleanOptions select the resources that a Cleaner removes.
type CleanOptions struct {
	// Kept also removes the resources of finished runs that had SessionOptions.Keep.
	Kept bool
	// EndedRuns are the IDs of runs that the user knows to have ended. It applies only to resources that
	// would be in UnknownState.
	EndedRuns []string
	// DryRun reports the resources without removing them.
	DryRun bool
}
