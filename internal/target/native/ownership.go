package native

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"

	"github.com/tsuna/gohbase/pb"
	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
)

const (
	ownerTagAttribute  = "hbrun.mark"
	maxConcurrentDrops = 16
)

// An ownerTag identifies the run that created a table or a namespace. Only the functions in this file
// disable, truncate or drop anything, and they first verify the tag on the server.
type ownerTag struct {
	RunID string `json:"run"`
	// Name is the tagged table or namespace. A clone of a table has the same attributes but another
	// name, and does not belong to the run.
	Name string `json:"name"`
	Kept bool   `json:"kept,omitzero"`
}

func (tag ownerTag) String() string {
	text, _ := json.Marshal(tag) // fails only for a name with invalid UTF-8, which HBase rejects
	return string(text)
}

// parseOwnerTag returns the zero tag unless text is a valid tag for name.
func parseOwnerTag(text, name string) (tag ownerTag) {
	if json.Unmarshal([]byte(text), &tag) != nil || tag.Name != name || !cluster.IsValidRunID(tag.RunID) {
		return ownerTag{}
	}
	return tag
}

func getTableTag(descriptor *pb.TableSchema) ownerTag {
	return parseOwnerTag(protocol.DecodeAttributes(descriptor)[ownerTagAttribute], protocol.DecodeTableName(descriptor.GetTableName()).String())
}

func getNamespaceTag(descriptor *pb.NamespaceDescriptor) ownerTag {
	for _, pair := range descriptor.GetConfiguration() {
		if pair.GetName() == ownerTagAttribute {
			return parseOwnerTag(pair.GetValue(), string(descriptor.GetName()))
		}
	}
	return ownerTag{}
}

// truncateOwnedTable returns an error unless the table has the expected tag.
func (t *Target) truncateOwnedTable(ctx context.Context, expected ownerTag) error {
	name := hbase.ParseTableName(expected.Name)
	descriptor, err := t.cluster.FindTable(ctx, name)
	switch {
	case err != nil:
		return err
	case descriptor == nil:
		return cluster.NewTableNotFoundError(name)
	case expected.RunID == "" || getTableTag(descriptor) != expected:
		actual := protocol.DecodeAttributes(descriptor)[ownerTagAttribute]
		return fmt.Errorf("cannot truncate table %s: its %s attribute is %#q, expected %#q", name, ownerTagAttribute, actual, expected)
	}
	return t.cluster.TruncateTable(ctx, name)
}

// dropOwnedTable does nothing unless the table has the expected tag.
func (t *Target) dropOwnedTable(ctx context.Context, expected ownerTag) error {
	name := hbase.ParseTableName(expected.Name)
	descriptor, err := t.cluster.FindTable(ctx, name)
	if err != nil || getTableTag(descriptor) != expected {
		return err
	}
	return t.cluster.DropTable(ctx, name)
}

// dropOwnedNamespace does nothing unless the namespace has the expected tag and is empty.
func (t *Target) dropOwnedNamespace(ctx context.Context, expected ownerTag) error {
	descriptor, err := t.cluster.FindNamespace(ctx, expected.Name)
	if err != nil || getNamespaceTag(descriptor) != expected {
		return err
	}
	return t.cluster.DeleteEmptyNamespace(ctx, expected.Name)
}

// dropConcurrently calls drop for each tag. It continues after any error except a connection error.
func dropConcurrently(ctx context.Context, tags []ownerTag, drop func(context.Context, ownerTag) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var group errgroup.Group
	group.SetLimit(maxConcurrentDrops)
	for _, tag := range tags {
		group.Go(func() error {
			err := drop(ctx, tag)
			if err == nil {
				return nil
			}
			if _, isConnectionError := errors.AsType[*rpc.ConnectionError](err); isConnectionError {
				cancel(err)
			}
			return fmt.Errorf("could not remove %s: %v", tag.Name, err) //nolint:errorlint // a wrapped RequestError would count as a scenario failure
		})
	}
	return group.Wait()
}
