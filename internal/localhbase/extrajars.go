package localhbase

import (
	"context"
	"slices"

	"github.com/hbrun/hbrun/internal/support/progress"
)

// AddJars returns r with the jars of a profile of another POM, and downloads those that are not cached.
func (r Runtime) AddJars(ctx context.Context, pom []byte, set JarSet) (Runtime, error) {
	classPath, err := findCachedJars(ctx, progress.None{}, pom, set)
	r.ClassPath = slices.Concat(r.ClassPath, classPath)
	return r, err
}
