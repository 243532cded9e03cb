package scaffold

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFiles creates files under the working directory and returns the paths that it created. If any file
// already exists with different content, it creates none.
func WriteFiles(files []File) (createdPaths []string, err error) {
	var missing []File
	for _, file := range files {
		info, err := os.Lstat(file.Path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, file)
		case err != nil:
			return nil, err
		case !info.Mode().IsRegular() || !file.isIdenticalOnDisk():
			return nil, fmt.Errorf("%s %w; move it, or use another directory", file.Path, ErrFileExists)
		}
	}
	for _, file := range missing {
		if err := file.createFile(); err != nil {
			return createdPaths, err
		}
		createdPaths = append(createdPaths, file.Path)
	}
	return createdPaths, nil
}

// ErrFileExists reports that WriteFiles would have to overwrite a file.
var ErrFileExists = errors.New("exists with different content, so nothing was written")

func (f File) isIdenticalOnDisk() bool {
	content, err := os.ReadFile(f.Path)
	return err == nil && bytes.Equal(content, f.Content)
}

func (f File) createFile() error {
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o777); err != nil {
		return err
	}
	output, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = output.Write(f.Content)
	if err := errors.Join(err, output.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Path))
	}
	return nil
}
