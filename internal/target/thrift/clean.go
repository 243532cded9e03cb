package thrift

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/hbrun/hbrun/internal/target"
)

// CleanResources implements target.Cleaner. It finds only the runs that this user started on this
// machine with the same gateway address.
func (t *Target) CleanResources(ctx context.Context, options target.CleanOptions, report func(target.Resource)) error {
	directory, err := getJournalDirectory()
	if err != nil {
		return err
	}
	files, _ := os.ReadDir(directory) // does not exist before the first run
	for _, file := range files {
		if runID, ok := strings.CutSuffix(file.Name(), recordExtension); ok && !strings.HasPrefix(runID, ".") {
			err = errors.Join(err, t.cleanRun(ctx, newJournal(directory, runID), options, report))
		}
	}
	return err
}

func (t *Target) cleanRun(ctx context.Context, j *journal, options target.CleanOptions, report func(target.Resource)) error {
	isFinished, err := j.lock.TryLock()
	if err != nil {
		return err
	}
	hasResources := true
	if isFinished {
		defer func() { j.closeJournal(hasResources) }()
	}
	// The run may have deleted its record since the directory was listed.
	if j.readRecord() != nil || j.record.Gateway != t.client.endpoint.Address {
		return nil
	}
	status := target.Removed
	if !isFinished {
		status = target.InUse
	} else if j.record.Kept && !options.Kept {
		status = target.Kept
	}
	resources, err := t.listResources(ctx, j, status)
	if err != nil {
		return err
	}
	removedCount := 0
	for _, resource := range resources {
		if resource.Status == target.Removed && !options.DryRun {
			if resource.IsNamespace {
				_, err = t.dropNamespace(ctx, resource.Name, j.runID)
			} else {
				err = t.dropTable(ctx, t.newRecordedClaim(j, resource.Name))
			}
			if err != nil {
				return err
			}
			removedCount++
		}
		report(resource)
	}
	hasResources = removedCount < len(resources)
	return nil
}

func (t *Target) newRecordedClaim(j *journal, table string) ownershipClaim {
	return ownershipClaim{
		table: table, runID: j.runID, isPrivate: true, creationID: j.record.CreationIDs[table],
		isUntagged: t.client.endpoint.Framed && !j.record.TagsFramedTables,
	}
}

// listResources returns the tables that a run still owns, followed by its namespace.
func (t *Target) listResources(ctx context.Context, j *journal, status target.CleanupStatus) (resources []target.Resource, _ error) {
	for _, table := range j.record.Tables {
		isOwned, err := t.ownsTable(ctx, t.newRecordedClaim(j, table))
		if err != nil {
			return nil, err
		}
		if isOwned {
			resources = append(resources, target.Resource{Name: table, Status: status})
		}
	}
	if j.record.Namespace == "" {
		return resources, nil
	}
	isOwned, tableCount, err := serviceV2{t.client}.inspectNamespace(ctx, j.record.Namespace, j.runID)
	if !isOwned {
		return resources, err
	}
	if status == target.Removed && tableCount > len(resources) {
		status = target.NotEmpty
	}
	return append(resources, target.Resource{Name: j.record.Namespace, IsNamespace: true, Status: status}), err
}
