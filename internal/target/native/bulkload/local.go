package bulkload

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// localFileSystem is the storage of a standalone server on this machine.
type localFileSystem struct{}

func openLocalFileSystem(rootPath string) (fileSystem, error) {
	if _, err := os.Stat(rootPath); errors.Is(err, fs.ErrNotExist) {
		return nil, newUnsupportedError("a server that stores its data on the local file system of another machine", rootPath+" does not exist on this machine")
	}
	return localFileSystem{}, nil
}

func (localFileSystem) Mkdir(path string, mode fs.FileMode) error       { return os.Mkdir(path, mode) }
func (localFileSystem) Chmod(path string, mode fs.FileMode) error       { return os.Chmod(path, mode) }
func (localFileSystem) RemoveAll(path string) error                     { return os.RemoveAll(path) }
func (localFileSystem) Close() error                                    { return nil }
func (localFileSystem) createFile(path string) (io.WriteCloser, error)  { return os.Create(path) }
func (localFileSystem) openFile(path string) (io.ReadSeekCloser, error) { return os.Open(path) }
func (localFileSystem) listTemporaryDirectories() []string              { return []string{os.TempDir()} }
