//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

func requireNoError(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// assertOnlyFile also checks that the mode is 0o600 and that no temporary file remains in the directory of path.
func assertOnlyFile(t *testing.T, path, content string) {
	t.Helper()
	const mode fs.FileMode = 0o600
	actual, readErr := os.ReadFile(path)
	info, statErr := os.Lstat(path)
	entries, listErr := os.ReadDir(filepath.Dir(path))
	requireNoError(t, readErr, statErr, listErr)
	if string(actual) != content || info.Mode() != mode || len(entries) != 1 {
		t.Errorf("actual content %q, mode %v, directory %v; expected %q, %v and one entry", actual, info.Mode(), entries, content, mode)
	}
}

func TestModeAppliesOnlyToNewFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "file")
	requireNoError(t, WriteFileWithMode(path, []byte("old"), 0o600))
	assertOnlyFile(t, path, "old")
	requireNoError(t, WriteFile(path, []byte("new")))
	assertOnlyFile(t, path, "new")
}

func TestWriteFileRejectsDirectory(t *testing.T) {
	errtest.AssertErrorContains(t, WriteFile(t.TempDir(), nil), "not a regular file")
}

func openRoot(t *testing.T) *os.Root {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, root.Close()) })
	return root
}

func TestOnlyCommitReplacesSymlinkTarget(t *testing.T) {
	root := openRoot(t)
	path, link := filepath.Join(root.Name(), "directory", "file"), filepath.Join(root.Name(), "link")
	requireNoError(t, os.Symlink(path, link))
	for name, createFile := range map[string]func() (*File, error){
		"CreateFile":       func() (*File, error) { return CreateFile(link) },
		"CreateFileInRoot": func() (*File, error) { return CreateFileInRoot(root, "link") },
	} {
		t.Run(name, func(t *testing.T) {
			requireNoError(t, WriteFileWithMode(path, []byte("old"), 0o600))
			for _, expected := range []string{"old", "new"} {
				file, err := createFile()
				requireNoError(t, err)
				_, err = file.WriteString("new")
				requireNoError(t, err)
				if expected == "new" {
					requireNoError(t, file.Commit())
				}
				file.Discard()
				assertOnlyFile(t, path, expected)
			}
		})
	}
}

func TestCreateFileInRootCreatesParentDirectories(t *testing.T) {
	root := openRoot(t)
	file, err := CreateFileInRoot(root, "a/b/file")
	requireNoError(t, err)
	requireNoError(t, file.Chmod(0o600), file.Commit())
	assertOnlyFile(t, filepath.Join(root.Name(), "a/b/file"), "")
}

func TestCreateFileInRootRejectsPathsOutsideRoot(t *testing.T) {
	root, outside := openRoot(t), filepath.Join(t.TempDir(), "file")
	requireNoError(t, os.WriteFile(outside, []byte("old"), 0o600), root.Symlink(outside, "file"), root.Symlink(filepath.Dir(outside), "directory"))
	for _, name := range []string{"../new", outside, "file", "directory/file", "directory/new", "directory/a/new"} {
		if _, err := CreateFileInRoot(root, name); err == nil {
			t.Errorf("CreateFileInRoot(%q) succeeded, expected an error", name)
		}
	}
	assertOnlyFile(t, outside, "old")
}
