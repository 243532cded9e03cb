package thrift

import (
	"cmp"
	"context"
	"errors"
)

const (
	// ownerTagKey is the key under which Thrift 2 stores the run ID in a table or a namespace.
	ownerTagKey       = "hbrun.thrift.run"
	unknownCreationID = 0
)

// An ownershipClaim identifies a table that a run created. A table is truncated or dropped only
// after the claim has been checked on the server, because another client may have re-created it.
type ownershipClaim struct {
	table, runID string
	isPrivate    bool // the table's name contains runID
	// isUntagged accepts a table without an ownership tag. See runRecord.TagsFramedTables.
	isUntagged bool
	// creationID is the ID of the table's initial region. Only Thrift 1 uses it.
	creationID int64
}

// ownsTable reports whether the claimed table exists and matches the claim.
func (t *Target) ownsTable(ctx context.Context, claim ownershipClaim) (bool, error) {
	isOwned, err := t.service.matchesClaim(ctx, claim)
	if err != nil && t.isTableAbsent(ctx, claim.table) {
		return false, nil
	}
	return isOwned, err
}

func (t *Target) isTableAbsent(ctx context.Context, table string) bool {
	exists, err := t.service.hasTable(ctx, table)
	return err == nil && !exists
}

// dropTable drops the claimed table, even if it is already disabled. It does nothing if the table
// has been dropped or re-created.
func (t *Target) dropTable(ctx context.Context, claim ownershipClaim) error {
	isOwned, err := t.ownsTable(ctx, claim)
	if isOwned {
		disableErr := t.service.disableTable(ctx, claim.table)
		if deleteErr := t.service.deleteTable(ctx, claim.table); deleteErr != nil && !t.isTableAbsent(ctx, claim.table) {
			err = cmp.Or(disableErr, deleteErr)
		}
	}
	if err != nil {
		return newOpaqueError("cannot drop table "+claim.table, err)
	}
	return nil
}

// dropNamespace drops namespace if it has the ownership tag runID and is empty. isRetained reports
// that it has the tag but contains a table.
func (t *Target) dropNamespace(ctx context.Context, namespace, runID string) (isRetained bool, _ error) {
	namespaces := serviceV2{t.client}
	isOwned, tableCount, err := namespaces.inspectNamespace(ctx, namespace, runID)
	if err == nil && isOwned && tableCount == 0 {
		err = namespaces.deleteNamespace(ctx, namespace)
	}
	if err != nil {
		return false, newOpaqueError("cannot drop namespace "+namespace, err)
	}
	return tableCount > 0, nil
}

// The following methods require t.adminMu once the table is shared.

func (t *table) requireOwnership(ctx context.Context) error {
	isOwned, err := t.ownsTable(ctx, t.claim)
	if err == nil && !isOwned {
		return errors.New("another client has dropped or re-created it since this run created it")
	}
	return err
}

func (t *table) recordCreationID(ctx context.Context) error {
	id, err := t.service.getCreationID(ctx, t.name)
	t.setCreationID(id)
	return err
}

func (t *table) setCreationID(id int64) {
	if id != t.claim.creationID && t.claim.isPrivate {
		t.journal.updateRecord(func(record *runRecord) { record.CreationIDs[t.name] = id })
	}
	t.claim.creationID = id
}
