package thrift

import (
	"context"

	"github.com/hbrun/hbrun/internal/target"
)

// GetClusterIdentity implements target.Identifier. It fails on a gateway before HBase 2.4, which lacks the call.
func (t *Target) GetClusterIdentity(ctx context.Context) (identity target.ClusterIdentity, err error) {
	if t.client.endpoint.Version2 {
		identity.ID, err = serviceV2{t.client}.newReadStub().GetClusterId(ctx)
	} else {
		identity.ID, err = serviceV1{t.client}.newReadStub().GetClusterId(ctx)
	}
	return identity, err
}
