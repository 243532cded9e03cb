package datafile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func writeAllRecords(path string, columns []string, options WriteOptions, records ...[]Field) error {
	writer, err := CreateWriter(path, columns, options)
	if err != nil {
		return err
	}
	for _, record := range records {
		_ = writer.WriteRecord(record) // Commit repeats the error
	}
	return writer.Commit()
}

var edgeCaseField = rapid.Custom(func(t *rapid.T) Field {
	pieces := rapid.SampledFrom([]string{
		"\r", "\n", "\r\n", "\"", "\t", ",", ";", "|", " ", "\x00", "\xff\xfe", "\xfe\xff", "\uFEFF", "\uFFFD", "\xed\xb2\x80",
		"\xc3", "é", "💀", "'", "=", "-", "1", "sep=", "a", "b", `\`, `\udc80`,
	})
	return Field{Text: strings.Join(rapid.SliceOfN(pieces, 0, 4).Draw(t, "pieces"), "")}
})

func TestArbitraryBytesRoundTrip(t *testing.T) {
	directory := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		columns := []string{"a", "b", "c"}[:rapid.IntRange(1, 3).Draw(t, "columns")]
		records := rapid.SliceOfN(rapid.SliceOfN(edgeCaseField, len(columns), len(columns)), 1, 5).Draw(t, "records")
		for _, name := range []string{"a.csv", "a.tsv", "a.jsonl", "headerless.csv", "headerless.tsv"} {
			path, isHeaderless := filepath.Join(directory, name), strings.HasPrefix(name, "headerless")
			if err := writeAllRecords(path, columns, WriteOptions{NoHeader: isHeaderless}, records...); err != nil {
				t.Fatal(err)
			}
			options := ReadOptions{ReferencedNames: []string{"b"}}
			if isHeaderless {
				options.Header = columns
			}
			actual, err := readAllRecords(path, options)
			if difference := cmp.Diff(records, actual.Records); err != nil || difference != "" {
				t.Fatal(name, err, difference)
			}
		}
	})
}

func TestWriterEncodesEachFormat(t *testing.T) {
	columns := []string{"a", "b", "c", "d", "e"}
	record := []Field{{Text, "=1+1"}, {Int, "-7"}, {Null, ""}, {Float, "NaN"}, {Text, "x,\"\xff"}}
	for name, expected := range map[string]string{
		"new/a.csv": "a,b,c,d,e\n\"'=1+1\",-7,,NaN,\"x,\"\"\xff\"\n",
		"a.tsv":     "a\tb\tc\td\te\n=1+1\t-7\t\tNaN\tx,\"\xff\n",
		"a.jsonl":   `{"a":"=1+1","b":-7,"c":null,"d":"NaN","e":"x,\"\udcff"}` + "\n",
	} {
		path := filepath.Join(t.TempDir(), name)
		err := writeAllRecords(path, columns, WriteOptions{}, record)
		if actual, _ := os.ReadFile(path); err != nil || string(actual) != expected {
			t.Errorf("%s contains %q, %v; expected %q", name, actual, err, expected)
		}
	}
}

func TestFailedWriteLeavesDestinationUnchanged(t *testing.T) {
	for expected, record := range map[string][]Field{
		"has a line break":              {{Text, "a\nb"}},
		"is nil":                        {{Null, ""}},
		"starts with a byte-order mark": {{Text, "\uFEFFa"}},
		"has 2 fields for 1 column":     {{}, {}},
	} {
		path := writeTempFile(t, "a.txt", "earlier")
		if err := writeAllRecords(path, []string{"line"}, WriteOptions{}, record); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error is %v, expected it to contain %q", err, expected)
		}
		files, _ := os.ReadDir(filepath.Dir(path))
		if text, _ := os.ReadFile(path); string(text) != "earlier" || len(files) != 1 {
			t.Errorf("after %q the file contains %q and the directory contains %v", expected, text, files)
		}
	}
}

func TestWriterFollowsSymlink(t *testing.T) {
	target := writeTempFile(t, "a.txt", "earlier")
	link := filepath.Join(t.TempDir(), "link.txt")
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	err := writeAllRecords(link, nil, WriteOptions{}, []Field{{Text, "a\tb"}}, []Field{{}})
	if text, _ := os.ReadFile(target); err != nil || string(text) != "a\tb\n\n" {
		t.Errorf("the link's target contains %q, %v", text, err)
	}
}

func TestWriterCreatesFileInsideRoot(t *testing.T) {
	directory := t.TempDir()
	root, err := os.OpenRoot(directory)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = root.Close() }()
	err = writeAllRecords("displayed.csv", []string{"a"}, WriteOptions{Root: root, RelativePath: "new/data"}, []Field{{Text, "1"}})
	if actual, _ := os.ReadFile(filepath.Join(directory, "new", "data")); err != nil || string(actual) != "a\n1\n" {
		t.Errorf("content is %q with error %v, expected a CSV header and one record", actual, err)
	}
	err = writeAllRecords("displayed.csv", []string{"a"}, WriteOptions{Root: root, RelativePath: "../outside.csv"})
	if err == nil || !strings.Contains(err.Error(), "cannot write displayed.csv") {
		t.Errorf("error for a path outside the root is %v, expected one that names displayed.csv", err)
	}
}
