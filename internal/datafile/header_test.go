package datafile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/datafile"
)

// joinRecords returns the fields of each record separated by "/", and the records separated by spaces.
func joinRecords(path string, options datafile.ReadOptions) (string, error) {
	reader, err := datafile.OpenReader(path, options)
	if err != nil {
		return "", err
	}
	defer func() { _ = reader.Close() }()
	var records []string
	for {
		fields, err := reader.ReadRecord()
		if errors.Is(err, io.EOF) {
			return strings.Join(records, " "), nil
		} else if err != nil {
			return "", err
		}
		var texts []string
		for _, field := range fields {
			texts = append(texts, field.Text)
		}
		records = append(records, strings.Join(texts, "/"))
	}
}

func TestRepeatedHeaderIsNotReadAsRecord(t *testing.T) {
	for _, test := range []struct {
		content                 string
		header                  []string
		expected, expectedError string
	}{
		{content: "a,b\n1,2\na,b\n3,4\n", expected: "1/2 3/4"},
		{content: "a,b\n1,2\n\"A\",\"B\"\n\uFEFFa, b,\n3,4\n", expected: "1/2 3/4"},
		{content: "Report,\na,b\n1,2\nReport,\na,b\n3,4\n", expected: "1/2 3/4"},
		{content: "sep=;\na;b\n1;2\nsep=;\na;b\n3;4\n", expected: "1/2 3/4"},
		{content: "a,b\n1,2\n", header: []string{"a", "b"}, expected: "1/2"},
		{content: "a,b\na,a\n\"a\",b\n", expected: "a/a a/b"},
		{content: "a\nA\n\"a\"\n", expected: "A a"},
		{content: "a\n1\na\n", expectedError: `:3: "a" could be a repeated header`},
		{content: "a,b\n1,2\nb,a\n4,3\n", expectedError: ":3: the row repeats the header with the columns in another order"},
	} {
		path := filepath.Join(t.TempDir(), "data.csv")
		if err := os.WriteFile(path, []byte(test.content), 0o600); err != nil {
			t.Fatal(err)
		}
		actual, err := joinRecords(path, datafile.ReadOptions{Header: test.header})
		if actual != test.expected || (err != nil) != (test.expectedError != "") || err != nil && !strings.Contains(err.Error(), test.expectedError) {
			t.Errorf("%q yields %q and the error %v, expected %q and %q", test.content, actual, err, test.expected, test.expectedError)
		}
	}
}

func TestRecordEqualToHeaderRoundTrips(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data.csv")
	writer, err := datafile.CreateWriter(path, []string{"a", "b"}, datafile.WriteOptions{})
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(writer.WriteRecord([]datafile.Field{{Text: "a"}, {Text: "b"}}), writer.WriteRecord([]datafile.Field{{Text: "B"}, {Text: "a"}}), writer.Commit())
	if err != nil {
		t.Fatal(err)
	}
	if actual, err := joinRecords(path, datafile.ReadOptions{}); actual != "a/b B/a" || err != nil {
		t.Errorf("the records are %q with the error %v, expected \"a/b B/a\"", actual, err)
	}
}
