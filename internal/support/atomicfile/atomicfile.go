// Package atomicfile writes a temporary file in the destination's directory and then renames it, so
// that a failure leaves the previous content intact.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const defaultMode = 0o666

// fileSystem is the subset of *os.Root's methods that this package uses.
type fileSystem interface {
	Stat(name string) (fs.FileInfo, error)
	MkdirAll(name string, mode fs.FileMode) error
	OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error)
	Rename(oldName, newName string) error
	Remove(name string) error
}

// hostFileSystem is a fileSystem that is not confined to a directory.
type hostFileSystem struct{}

func (hostFileSystem) Stat(name string) (fs.FileInfo, error)        { return os.Stat(name) }
func (hostFileSystem) MkdirAll(name string, mode fs.FileMode) error { return os.MkdirAll(name, mode) }
func (hostFileSystem) Rename(oldName, newName string) error         { return os.Rename(oldName, newName) }
func (hostFileSystem) Remove(name string) error                     { return os.Remove(name) }
func (hostFileSystem) OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, mode)
}

// A File is a temporary file that replaces its destination on Commit.
type File struct {
	*os.File
	fileSystem                     fileSystem
	temporaryPath, destinationPath string
}

// CreateFile opens a temporary file for path and creates missing parent directories. An existing
// file's permissions are preserved.
func CreateFile(path string) (*File, error) {
	return createTemporaryFile(hostFileSystem{}, resolveSymlinks(path), defaultMode)
}

// CreateFileInRoot is CreateFile for a name relative to root. No operation can affect a file outside
// root, which must stay open until Commit and Discard have returned.
func CreateFileInRoot(root *os.Root, name string) (*File, error) {
	rootPath, err := filepath.Abs(root.Name())
	if err != nil {
		return nil, err
	}
	rootPath = resolveSymlinks(rootPath)
	if filepath.IsLocal(name) { // root rejects any other name
		name, err = filepath.Rel(rootPath, resolveSymlinks(filepath.Join(rootPath, name)))
		if err != nil {
			return nil, err
		}
	}
	return createTemporaryFile(root, name, defaultMode)
}

// resolveSymlinks returns path unchanged if it does not exist. Renaming onto an unresolved symbolic
// link would replace the link instead of its target.
func resolveSymlinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func createTemporaryFile(files fileSystem, path string, mode fs.FileMode) (*File, error) {
	existing, err := files.Stat(path)
	if err == nil && !existing.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	directory := filepath.Dir(path)
	if err := files.MkdirAll(directory, 0o777); err != nil {
		return nil, err
	}
	file := &File{fileSystem: files, temporaryPath: filepath.Join(directory, ".hbrun-"+rand.Text()), destinationPath: path}
	file.File, err = files.OpenFile(file.temporaryPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	if existing != nil {
		if err := file.Chmod(existing.Mode().Perm()); err != nil {
			file.Discard()
			return nil, err
		}
	}
	return file, nil
}

// Commit syncs and closes the file and renames it to its destination.
func (f *File) Commit() error {
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	return f.fileSystem.Rename(f.temporaryPath, f.destinationPath)
}

// Discard removes the temporary file. It has no effect after Commit. It ignores errors, because the
// caller is already reporting one.
func (f *File) Discard() {
	_ = f.Close()
	_ = f.fileSystem.Remove(f.temporaryPath)
}

// WriteFile is WriteFileWithMode with mode 0o666.
func WriteFile(path string, content []byte) error {
	return WriteFileWithMode(path, content, defaultMode)
}

// WriteFileWithMode atomically replaces the content of path. As with os.WriteFile, a new file gets
// mode (before umask) and an existing file keeps its permissions.
func WriteFileWithMode(path string, content []byte, mode fs.FileMode) error {
	file, err := createTemporaryFile(hostFileSystem{}, resolveSymlinks(path), mode)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(content); err != nil {
		return err
	}
	return file.Commit()
}
