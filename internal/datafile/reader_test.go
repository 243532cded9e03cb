package datafile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type contents struct {
	Columns []string
	Records [][]Field
	Lines   []int
}

func readAllRecords(path string, options ReadOptions) (all contents, err error) {
	reader, err := OpenReader(path, options)
	if err != nil {
		return all, err
	}
	all.Columns = reader.GetColumns()
	for {
		fields, err := reader.ReadRecord()
		if errors.Is(err, io.EOF) {
			return all, reader.Close()
		} else if err != nil {
			return all, errors.Join(err, reader.Close())
		}
		all.Records, all.Lines = append(all.Records, slices.Clone(fields)), append(all.Lines, reader.GetLine())
	}
}

func writeTempFile(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// String formats columns and records as a|b / 1|2.
func (c contents) String() string {
	rows := []string{strings.Join(c.Columns, "|")}
	for _, record := range c.Records {
		var texts []string
		for _, field := range record {
			texts = append(texts, field.Text)
		}
		rows = append(rows, strings.Join(texts, "|"))
	}
	return strings.Join(rows, " / ")
}

func TestReaderAcceptsDialectVariants(t *testing.T) {
	const canonical = "id|name / 1|Ann / 2|Bo"
	referencedNames, withHeader := ReadOptions{ReferencedNames: []string{"id", "name", "other"}}, ReadOptions{Header: []string{"id", "name"}}
	for _, c := range []struct {
		description, name, text string
		options                 ReadOptions
		expected                string
	}{
		{"no final line end", "a.csv", "id,name\n1,Ann\n2,Bo", referencedNames, canonical},
		{"byte-order mark, CRLF and an uppercase extension", "a.CSV", "\uFEFFid,name\r\n1,Ann\r\n2,Bo\r\n", referencedNames, canonical},
		{"CR alone", "a.csv", "id,name\r1,Ann\r2,Bo\r", referencedNames, canonical},
		{"UTF-16", "a.tsv", "\xFF\xFEa\x00\t\x00b\x00\n\x00\xE9\x00\t\x002\x00", referencedNames, "a|b / é|2"},
		{"semicolons", "a.csv", "id;name\n1;Ann\n2;Bo\n", ReadOptions{}, canonical},
		{"semicolons beside decimal commas", "a.csv", "id;net, EUR\n1;1,5\n", referencedNames, "id|net, EUR / 1|1,5"},
		{"a sep line", "a.csv", "sep=:\nid:name\n1:Ann\n2:Bo\n", referencedNames, canonical},
		{"empty rows", "a.csv", "\n,\nid,name\n\n1,Ann\n  \n\"\",\"\"\n2,Bo\n,\n", referencedNames, canonical},
		{"a title", "a.csv", "Users\n\nid,name\n1,Ann\n2,Bo\n", ReadOptions{}, canonical},
		{"a padded title", "a.csv", "Users, 2024;\n;\nid;name\n1;Ann\n2;Bo\n", referencedNames, canonical},
		{"a title that is a referenced name", "a.csv", "Other\nid,name\n1,Ann\n2,Bo\n", referencedNames, canonical},
		{"a title above one column", "a.csv", "Users\n\nname\nAnn\n", referencedNames, "name / Ann"},
		{"data that is a referenced name is not a header", "a.csv", "word\nname\nid\n", referencedNames, "word / name / id"},
		{"one column with semicolons", "a.csv", "name\na;b\nc;d\n", referencedNames, "name / a;b / c;d"},
		{"empty columns at the end", "a.csv", "id,name,,\n1,Ann,,\n2,Bo\n", referencedNames, canonical},
		{"letter case and spaces in the header", "a.csv", " ID ,Name\n1,Ann\n2,Bo\n", referencedNames, canonical},
		{"the exact spelling wins", "a.csv", "ID,id\n1,2\n", referencedNames, "ID|id / 1|2"},
		{"a space after each comma", "a.csv", "id, name\n1, \"Ann\"\n2, Bo\n", referencedNames, canonical},
		{"spaces in values are data", "a.csv", "id,name\n1, Ann \n", referencedNames, "id|name / 1| Ann "},
		{"an unnamed index column", "a.csv", ",name\n0,Ann\n", referencedNames, "column1|name / 0|Ann"},
		{"no header", "a.tsv", "1\tAnn\n2\tBo\n", withHeader, canonical},
		{"no header and semicolons", "a.csv", "1;Ann\n2;Bo\n", withHeader, canonical},
		{"no header and one column", "a.csv", "a;b\n", ReadOptions{Header: []string{"x"}}, "x / a;b"},
		{"a converted line break", "a.csv", "id\r\n\"a\r\nb\"\r\n\"c\r\nd\"", referencedNames, "id / a\nb / c\nd"},
		{"stray quotes in TSV", "a.tsv", "1\t\"Hi\" there\n2\t\"so\n", withHeader, `id|name / 1|"Hi" there / 2|"so`},
		{"a spreadsheet's line break in TSV", "a.tsv", "1\t\"a\nb\"\n", withHeader, "id|name / 1|a\nb"},
		{"nothing is expanded", "a.csv", "id,name\n\\x41,${x}\n", referencedNames, `id|name / \x41|${x}`},
		{"an unquoted apostrophe is data", "a.csv", "id,name\n'=1,\"'tis\"\n", referencedNames, "id|name / '=1|'tis"},
		{"commas under the wrong extension", "a.tsv", "id,name\n1,Ann\n2,Bo\n", referencedNames, canonical},
		{"commas in one column of TSV", "a.tsv", "x\nid,name\n", referencedNames, "x / id,name"},
		{"an empty file", "a.jsonl", "", referencedNames, ""},
		{"plain lines keep empty ones", "a.txt", "\uFEFFa,b\r\n\r\n c", referencedNames, "line / a,b /  /  c"},
		{"keys in any order and case", "a.ndjson", "{\"ID\":1, \"name\":\"Ann\"}\r\n\n{\"Name\":\"Bo\",\"x\":[],\"id\":2}", referencedNames, canonical},
		{"JSON's escapes", "a.jsonl", `{"a":"\ud83d\udc80\/\n\u00e9\ud83d\u0041"}`, referencedNames, "a / 💀/\né\uFFFDA"},
	} {
		if actual, err := readAllRecords(writeTempFile(t, c.name, c.text), c.options); err != nil || actual.String() != c.expected {
			t.Errorf("%s: actual %q, %v; expected %q", c.description, actual, err, c.expected)
		}
	}
}

func TestReadErrorsIncludePathLineAndCause(t *testing.T) {
	referencedNames, withHeader := ReadOptions{ReferencedNames: []string{"id", "name"}}, ReadOptions{Header: []string{"id", "name"}}
	for _, c := range []struct {
		name, text string
		options    ReadOptions
		expected   string
	}{
		{"short.csv", "id,name\n1,\"a\nb\"\n\n2\n", referencedNames, ":5: the row has 1 field separated by ',', but the header has 2 columns: id, name"},
		{"long.csv", "id;name\n1;a;b\n", referencedNames, ":2: the row has 3 fields separated by ';'"},
		{"narrow.csv", "id\n1,a\n2,b\n", ReadOptions{}, ":2: the row has 2 fields"},
		{"wide.csv", "1,a\n", ReadOptions{Header: []string{"id"}}, ":1: the row has 2 fields"},
		{"twice.csv", "Id,ID\n1,2\n", referencedNames, `:1: columns 1 and 2 are both named "id"`},
		{"unclosed.csv", "id,name\n1,\"a\n2,b\n", referencedNames, ":2: the quote that opens field 2 is not closed"},
		{"quote.csv", "id,name\n1,\"a\"b\n", referencedNames, ":2: field 2 continues after its closing quote"},
		{"either.csv", "a,b;c\n1,2;3\n", referencedNames, ":1: both ',' and ';' could separate the fields"},
		{"words.tsv", "\"so\t1\nend\"\t2\n", withHeader, ":1: lines 1 to 2 could be one record"},
		{"empty.csv", "", referencedNames, ": the file is empty"},
		{"unmarked.csv", "i\x00d\x00\n\x00", referencedNames, ":1: the header contains NUL bytes"},
		{"endless.txt", "a\n" + strings.Repeat("x", maxRecordSize+1), referencedNames, ":2: the record is longer than the limit of 64 MB"},
		{"columns.txt", "a\tb\n", withHeader, ": header names 2 columns"},
		{"array.jsonl", "[{\"id\":1}]\n", referencedNames, ":1: the line is not a JSON object"},
		{"truncated.jsonl", "{\"id\":1}\n{\"id\":\n", referencedNames, ":2: the line is not one complete JSON object"},
		{"trailing.jsonl", `{"id":1} {"id":2}`, referencedNames, `:1: the line is not one complete JSON object: unexpected " {\"id\":2}"`},
		{"comma.jsonl", `{"id":1,}`, referencedNames, ":1: the line is not one complete JSON object"},
		{"unclosed.jsonl", `{"id":1`, referencedNames, ":1: the line is not one complete JSON object"},
		{"late.jsonl", "{\"id\":1}\n{\"name\":2}\n", referencedNames, `:2: the key "name" is not in the first record`},
		{"twice.jsonl", "{\"id\":1}\n{\"id\":1,\"id\":2}\n", referencedNames, `:2: the key "id" occurs twice`},
		{"header.jsonl", "{}", withHeader, ": header does not apply"},
	} {
		if _, err := readAllRecords(writeTempFile(t, c.name, c.text), c.options); err == nil || !strings.Contains(err.Error(), c.name+c.expected) {
			t.Errorf("error is %v, expected %s%s", err, c.name, c.expected)
		}
	}
}

func TestJSONLinesPreservesKindsAndLiterals(t *testing.T) {
	path := writeTempFile(t, "a.jsonl", "\n"+`{"i":9223372036854775807,"f":1e3,"b":true,"n":null,"j":{"a":["}",1]},"t":"1"}`+"\n{ }\n")
	null := Field{Kind: Null}
	expected := contents{
		Columns: []string{"i", "f", "b", "n", "j", "t"},
		Records: [][]Field{
			{{Int, "9223372036854775807"}, {Float, "1e3"}, {Bool, "true"}, null, {JSON, `{"a":["}",1]}`}, {Text, "1"}},
			slices.Repeat([]Field{null}, 6),
		},
		Lines: []int{2, 3},
	}
	actual, err := readAllRecords(path, ReadOptions{})
	if difference := cmp.Diff(expected, actual); err != nil || difference != "" {
		t.Error(err, difference)
	}
}

func TestRowMaySpanBufferBoundaryAtAnyOffset(t *testing.T) {
	const row = "\"a\"\"\r\nb\",c\r\n"
	rows := chunkSize/len(row) + 2
	for padding := range len(row) {
		actual, err := readAllRecords(writeTempFile(t, "a.csv", "x,y"+strings.Repeat("y", padding)+"\r\n"+strings.Repeat(row, rows)), ReadOptions{})
		if err != nil || strings.Count(actual.String(), " / a\"\nb|c") != rows || actual.Lines[rows-1] != 2*rows {
			t.Fatalf("with %d bytes of padding: %d of %d records, %v", padding, len(actual.Records), rows, err)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for name, row := range map[string]string{
		"a.csv":   "15812345678,%d,\"Smith, Ann\",2019-03-01T10:00:00Z\n",
		"a.jsonl": `{"phone":15812345678,"n":%d,"name":"Smith, Ann","at":"2019-03-01T10:00:00Z"}` + "\n",
		"a.txt":   "line %d of a text that is about as long as a line of prose is\n",
	} {
		text := strings.Repeat(fmt.Sprintf(row, 123456), 100_000)
		path := writeTempFile(b, name, text)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				reader, err := OpenReader(path, ReadOptions{})
				for err == nil {
					_, err = reader.ReadRecord()
				}
				if !errors.Is(err, io.EOF) || reader.Close() != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
