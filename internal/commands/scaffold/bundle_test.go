package scaffold

import (
	"errors"
	"os"
	"slices"
	"testing"
	"testing/fstest"
)

func readTestBundle(t *testing.T) *Bundle {
	t.Helper()
	b, err := ReadBundle(fstest.MapFS{
		"plain.yaml":      {Data: []byte("steps: [{export: {file: out.csv}}]")},
		"set/first.yaml":  {Data: []byte("{include: [lib.yaml], steps: []}")},
		"set/second.yaml": {Data: []byte("{include: lib.yaml, steps: []}")},
		"set/lib.yaml":    {Data: []byte("data: {d: {file: ../data/d.csv}}")},
		"data/d.csv":      {Data: []byte("a\n1\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestSelectFilesIncludesDependencies(t *testing.T) {
	for _, testCase := range []struct {
		description, name, runPath string
		paths                      []string
	}{
		{"an exported file is not a dependency", "plain", "plain.yaml", []string{"plain.yaml"}},
		{"dependencies are transitive", "set/second.yaml", "set/second.yaml", []string{"set/second.yaml", "set/lib.yaml", "data/d.csv"}},
		{"a directory lists each file once", "set/", "set/", []string{"set/first.yaml", "set/lib.yaml", "data/d.csv", "set/second.yaml"}},
		{"a library is not a scenario", "set/lib", "", nil},
		{"a data directory is not a scenario", "data", "", nil},
	} {
		runPath, files := readTestBundle(t).SelectFiles(testCase.name)
		var paths []string
		for _, file := range files {
			paths = append(paths, file.Path)
		}
		if runPath != testCase.runPath || !slices.Equal(paths, testCase.paths) {
			t.Errorf("%s: SelectFiles() = %q, %q, expected %q, %q", testCase.description, runPath, paths, testCase.runPath, testCase.paths)
		}
	}
}

func TestFindNearestNameAddsDirectory(t *testing.T) {
	if nearest := readTestBundle(t).FindNearestName("secnd"); nearest != "set/second" {
		t.Errorf("FindNearestName() = %q, expected set/second", nearest)
	}
}

func TestWriteFilesNeverOverwrites(t *testing.T) {
	t.Chdir(t.TempDir())
	library := File{"set/lib.yaml", []byte("one")}
	if _, err := WriteFiles([]File{library}); err != nil {
		t.Fatal(err)
	}
	if written, err := WriteFiles([]File{{"a", nil}, library}); err != nil || !slices.Equal(written, []string{"a"}) {
		t.Errorf("WriteFiles() with an identical existing file = %q, %v, expected only file a", written, err)
	}
	if _, err := WriteFiles([]File{{"b", nil}, {library.Path, []byte("two")}}); !errors.Is(err, ErrFileExists) || !library.isIdenticalOnDisk() {
		t.Errorf("WriteFiles() with a modified file = %v, expected ErrFileExists and an unchanged file", err)
	}
	if _, err := os.Stat("b"); err == nil {
		t.Error("WriteFiles() created file b although it returned ErrFileExists")
	}
}
