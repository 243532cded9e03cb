package bulkload

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/hfile"
)

// stagingVariable is the environment variable that overrides the staging directory on the cluster's file system.
const stagingVariable = "HBRUN_STAGING_DIR"

// The server may run as another user, and must read, write and move the files. The files and the inner
// directory are therefore world-writable. The inner directory has a random name, and the outer one cannot be listed.
const (
	outerDirectoryMode fs.FileMode = 0o711
	innerDirectoryMode fs.FileMode = 0o777
	fileMode           fs.FileMode = 0o666
)

// A fileSystem stores a cluster's data. Paths are absolute and slash-separated.
type fileSystem interface {
	Mkdir(path string, mode fs.FileMode) error
	Chmod(path string, mode fs.FileMode) error
	RemoveAll(path string) error
	Close() error
	createFile(path string) (io.WriteCloser, error)
	openFile(path string) (io.ReadSeekCloser, error)
	// listTemporaryDirectories returns directories that are usually writable.
	listTemporaryDirectories() []string
}

// A stagingArea is the directory that contains the files of one load.
type stagingArea struct {
	fileSystem                     fileSystem
	uriPrefix                      string // scheme://authority
	outerDirectory, innerDirectory string
	fileCount                      int
}

func openStagingArea(ctx context.Context, storage Storage) (_ *stagingArea, err error) {
	scheme, authority, rootPath := splitHadoopURI(storage.RootDir)
	s := &stagingArea{uriPrefix: scheme + "://" + authority}
	switch scheme {
	case "file":
		s.fileSystem, err = openLocalFileSystem(rootPath)
	case "hdfs":
		s.fileSystem, err = connectHDFS(ctx, authority, storage)
	default:
		err = CheckRootDir(storage.RootDir)
	}
	if err != nil {
		return nil, err
	}
	parents := append([]string{path.Join(rootPath, "staging")}, s.fileSystem.listTemporaryDirectories()...)
	if override := os.Getenv(stagingVariable); override != "" {
		parents = []string{override}
	}
	if err := s.createDirectories(parents); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot stage HFiles on %s (set %s to a writable directory): %w", s.uriPrefix, stagingVariable, err), s.Close())
	}
	return s, nil
}

// CheckRootDir returns a *hbase.UnsupportedError if files cannot be staged on the file system of rootDir.
func CheckRootDir(rootDir string) error {
	if scheme, _, _ := splitHadoopURI(rootDir); scheme != "file" && scheme != "hdfs" {
		return newUnsupportedError("data in "+rootDir, "HFiles can be staged only on HDFS or the local file system")
	}
	return nil
}

// splitHadoopURI parses uri as Hadoop does, without percent-decoding.
func splitHadoopURI(uri string) (scheme, authority, path string) {
	scheme, path, hasScheme := strings.Cut(uri, ":")
	if !hasScheme || strings.HasPrefix(uri, "/") {
		scheme, path = "file", uri
	}
	if rest, hasAuthority := strings.CutPrefix(path, "//"); hasAuthority {
		authority, path, _ = strings.Cut(rest, "/")
		path = "/" + path
	}
	return scheme, authority, path
}

func newUnsupportedError(feature, reason string) error {
	return &hbase.UnsupportedError{Target: "bulk load", Feature: feature, Hint: reason + ", so load without bulk: true"}
}

// createDirectories uses the first of parents that exists and is writable.
func (s *stagingArea) createDirectories(parents []string) error {
	var errs []error
	for _, parent := range parents {
		if !path.IsAbs(parent) {
			return fmt.Errorf("%s is not an absolute path", parent)
		}
		outer := path.Join(parent, "hbrun-bulk-"+rand.Text())
		err := s.fileSystem.Mkdir(outer, outerDirectoryMode)
		if err == nil {
			s.outerDirectory, s.innerDirectory = outer, path.Join(outer, rand.Text())
			// Chmod is required because the umask applies to Mkdir.
			return errors.Join(s.fileSystem.Chmod(outer, outerDirectoryMode),
				s.fileSystem.Mkdir(s.innerDirectory, innerDirectoryMode), s.fileSystem.Chmod(s.innerDirectory, innerDirectoryMode))
		}
		errs = append(errs, err)
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			break
		}
	}
	return errors.Join(errs...)
}

// readAndRemoveFiles yields the cells of each staged file and then removes it.
func (s *stagingArea) readAndRemoveFiles(paths []string) iter.Seq2[hbase.Block, error] {
	return func(yield func(hbase.Block, error) bool) {
		for _, path := range paths {
			file, err := s.fileSystem.openFile(path)
			if err != nil {
				yield(nil, err)
				return
			}
			for block, err := range hfile.ReadBlocks(file) {
				if !yield(block, err) {
					_ = file.Close() // the caller already has an error
					return
				}
			}
			if !yield(nil, errors.Join(file.Close(), s.fileSystem.RemoveAll(path))) {
				return
			}
		}
	}
}

// Close removes all staged files, even if the context of the load has ended.
func (s *stagingArea) Close() error {
	if s.outerDirectory != "" {
		if err := s.fileSystem.RemoveAll(s.outerDirectory); err != nil {
			return errors.Join(fmt.Errorf("cannot remove the staged files in %s: %w", s.uriPrefix+s.outerDirectory, err), s.fileSystem.Close())
		}
	}
	return s.fileSystem.Close()
}
