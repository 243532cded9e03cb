package localhbase

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// A cdsArchive is the JVM's class data sharing (CDS) archive for the server's jars. It halves the
// startup time without reducing throughput. The first server records the classes that it loads, and
// the archive is built from that list. The archive is optional, so all errors are ignored.
type cdsArchive struct {
	path string // empty if CDS is unavailable
}

// newCDSArchive names the archive with a hash of the JVM path and a hash of the properties whose
// change would invalidate it.
func newCDSArchive(java, versionOutput, jarDir string) cdsArchive {
	manifest, err := os.Stat(filepath.Join(jarDir, manifestName))
	if err != nil {
		return cdsArchive{}
	}
	fingerprint := fmt.Append(nil, versionOutput, jarDir, manifest.ModTime().Unix())
	return cdsArchive{filepath.Join(jarDir, fmt.Sprintf("%.4x-%.4x.jsa", sha256.Sum256([]byte(java)), sha256.Sum256(fingerprint)))}
}

func (a cdsArchive) isMissing() bool {
	_, err := os.Stat(a.path)
	return a.path != "" && err != nil
}

func getClassListPath(server *Server) string { return filepath.Join(server.Dir, "classes.txt") }

// getJVMFlags returns the flags that use the archive or, if it is missing, record the master's class
// list.
func (a cdsArchive) getJVMFlags(server *Server, daemon string) []string {
	switch {
	case a.path != "" && !a.isMissing():
		return []string{"-XX:SharedArchiveFile=" + a.path}
	case a.path != "" && daemon == Master:
		return []string{"-XX:DumpLoadedClassList=" + getClassListPath(server)}
	}
	return nil
}

func (r Runtime) createCDSArchive(ctx context.Context, server *Server, options Options) {
	classes, err := os.ReadFile(getClassListPath(server))
	if err != nil || !r.cdsArchive.isMissing() {
		return
	}
	dir, name := filepath.Split(r.cdsArchive.path)
	archiveLock := flock.New(filepath.Join(dir, "archive.lock"))
	if locked, _ := archiveLock.TryLock(); !locked {
		return
	}
	defer func() { _ = archiveLock.Unlock() }()
	defer options.startTask("creating the JVM class archive").Done()
	jvmHash, _, _ := strings.Cut(name, "-")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), jvmHash+"-") {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	// The server is still appending to the list, so the last line may be incomplete.
	listPath, partialPath := getClassListPath(server)+".complete", r.cdsArchive.path+".partial"
	if os.WriteFile(listPath, classes[:bytes.LastIndexByte(classes, '\n')+1], 0o644) != nil {
		return
	}
	r.ClassPath = r.ClassPath[:1] // BuildCommand inserts the configuration directory after this entry
	dump := r.BuildCommand(ctx, "", maxHeapFlag, "-Xshare:dump", "-XX:SharedClassListFile="+listPath, "-XX:SharedArchiveFile="+partialPath)
	dump.Dir = server.Dir
	if dump.Run() == nil {
		_ = os.Rename(partialPath, r.cdsArchive.path)
	} else if ctx.Err() == nil {
		_ = os.WriteFile(r.cdsArchive.path, nil, 0o644) // the JVM ignores an empty archive, and it prevents retries
	}
}
