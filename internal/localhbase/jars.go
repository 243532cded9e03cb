package localhbase

import (
	"bufio"
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/support/progress"
)

// Version is the HBase release that Maven downloads.
const Version = "2.6.4"

//go:embed pom.xml
var builtInPOM []byte

// A JarSet is a profile of a POM.
type JarSet string

// The jar sets of the built-in POM. serverJars also contains HBase's HFile tool and HDFS.
const (
	serverJars    JarSet = "server"
	thriftJars    JarSet = "thrift"
	BenchmarkJars JarSet = "benchmark" // PerformanceEvaluation
)

// findJars returns class path entries.
func findJars(ctx context.Context, reporter progress.Reporter, sets []JarSet) ([]string, error) {
	if home := os.Getenv("HBASE_HOME"); home != "" {
		return getDistributionClassPath(home)
	}
	return findCachedJars(ctx, reporter, builtInPOM, sets...)
}

// findCachedJars returns the class path entries of the profiles sets of pom, and downloads the
// missing ones.
func findCachedJars(ctx context.Context, reporter progress.Reporter, pom []byte, sets ...JarSet) ([]string, error) {
	cache, err := resolveCacheDir(JarCacheVariable, "jars")
	if err != nil {
		return nil, err
	}
	var classPath []string
	for _, set := range sets {
		dir := filepath.Join(cache, fmt.Sprintf("%s-%s-%.4x", set, Version, sha256.Sum256(pom)))
		if err := ensureJars(ctx, reporter, pom, set, dir); err != nil {
			return nil, err
		}
		classPath = append(classPath, filepath.Join(dir, "*"))
	}
	return classPath, nil
}

// getDistributionClassPath returns the class path of a binary distribution, which includes every
// JarSet.
func getDistributionClassPath(home string) ([]string, error) {
	lib, err := filepath.Abs(filepath.Join(home, "lib"))
	if err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(lib)
	if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), "hbase-server") }) {
		return nil, fmt.Errorf("HBASE_HOME (%s) has no lib/hbase-server jar: set it to an HBase 2 binary distribution, or unset it to download HBase %s with Maven", home, Version)
	}
	var classPath []string
	for _, subdirectory := range []string{"", "client-facing-thirdparty", "jdk11"} {
		classPath = append(classPath, filepath.Join(lib, subdirectory, "*"))
	}
	return classPath, nil
}

const manifestName = "manifest.txt"

// buildManifest lists the name and size of each jar in dir.
func buildManifest(dir string) string {
	var list strings.Builder
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == ".jar" {
			fmt.Fprintln(&list, entry.Name(), info.Size())
		}
	}
	return list.String()
}

// isCacheComplete reports whether a download finished and no jar has since been removed or truncated.
func isCacheComplete(dir string) bool {
	manifest, _ := os.ReadFile(filepath.Join(dir, manifestName))
	return len(manifest) > 0 && string(manifest) == buildManifest(dir)
}

func ensureJars(ctx context.Context, reporter progress.Reporter, pom []byte, set JarSet, dir string) error {
	if isCacheComplete(dir) {
		return nil
	}
	maven, err := exec.LookPath("mvn")
	if err != nil {
		return newMissingToolError("a local HBase requires Maven to download its jars, but there is no mvn on PATH: install Maven 3.10, or set HBASE_HOME to an HBase 2 binary distribution")
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return fmt.Errorf("cannot create the jar cache directory (set %s to change it): %w", JarCacheVariable, err)
	}
	task := reporter.Start(fmt.Sprintf("downloading HBase's %s jars", set), 0, "files")
	defer task.Done()
	// All sets share one lock, because Maven's local repository does not support concurrent writers.
	unlock, err := acquireLock(ctx, filepath.Join(filepath.Dir(dir), "download.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	if isCacheComplete(dir) {
		return nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := writeFiles(dir, map[string][]byte{"pom.xml": pom}); err != nil {
		return err
	}
	if err := runMaven(ctx, maven, set, dir, task); err != nil {
		return err
	}
	return writeFiles(dir, map[string][]byte{manifestName: []byte(buildManifest(dir))})
}

func runMaven(ctx context.Context, maven string, set JarSet, dir string, task progress.Task) error {
	command := exec.CommandContext(ctx, maven, "--batch-mode", "--strict-checksums", "--update-snapshots",
		"--activate-profiles", string(set), "dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=.")
	command.Dir = dir
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	command.Stderr = command.Stdout
	if err := command.Start(); err != nil {
		return fmt.Errorf("cannot run Maven: %w", err)
	}
	defer context.AfterFunc(ctx, func() { _ = output.Close() })()
	var firstError, lastLine string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		lastLine = lines.Text()
		if strings.Contains(lastLine, "Downloaded from") {
			task.Add(1)
		} else if _, message, found := strings.Cut(lastLine, "[ERROR] "); found && firstError == "" {
			firstError, _, _ = strings.Cut(message, " -> [Help")
		}
	}
	_ = output.Close()
	switch err := command.Wait(); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case firstError == "":
		firstError = fmt.Sprintf("%s (%v)", lastLine, err)
	}
	return fmt.Errorf("Maven could not download HBase's %s jars: %s", set, firstError)
}
