package runner

import (
	"context"

	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/connect"
)

// parseOtherTarget validates the target of a same_as.
func (o *Options) parseOtherTarget(name string) (target.Opener, error) {
	return func(ctx context.Context) (target.Target, error) {
		return connect.OpenTarget(ctx, name, connect.Options{Progress: o.Progress})
	}, connect.ValidateTarget(name)
}
