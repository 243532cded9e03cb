package localhbase

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// The environment variables that configure the local HBase.
const (
	JarCacheVariable = "HBRUN_JAR_CACHE"
	DirVariable      = "HBRUN_HBASE_DIR"
	JVMFlagsVariable = "HBRUN_HBASE_OPTS"
)

const pollInterval = 10 * time.Millisecond

// resolveCacheDir returns the value of the environment variable or, if it is unset, the subdirectory
// name of hbrun's user cache directory.
func resolveCacheDir(variable, name string) (string, error) {
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Abs(dir)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("cannot determine the user cache directory (%w): set %s", err, variable)
	}
	return filepath.Join(cache, "hbrun", name), nil
}

// acquireLock waits for an exclusive lock on path. The operating system releases it if the process
// exits.
func acquireLock(ctx context.Context, path string) (unlock func(), err error) {
	file := flock.New(path)
	if _, err := file.TryLockContext(ctx, pollInterval); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	return func() { _ = file.Unlock() }, nil
}

func writeFiles(dir string, files map[string][]byte) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
