package shadow

import (
	"context"

	"github.com/hbrun/hbrun/internal/target"
)

// GetClusterIdentity implements target.Identifier.
func (t *shadowTarget) GetClusterIdentity(ctx context.Context) (target.ClusterIdentity, error) {
	return target.GetClusterIdentity(ctx, t.actual), nil
}
