package shellimport

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/hbrun/hbrun/spec"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func convertToYAML(text string) (string, error) {
	tables, err := ParseInput(Input{Name: "input", Text: strings.NewReader(text), Open: func(name string) (io.ReadCloser, error) {
		return os.OpenInRoot("testdata", name)
	}})
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = tables.WriteYAML(&out)
	return out.String(), err
}

func mustConvert(t *testing.T, text string) string {
	t.Helper()
	out, err := convertToYAML(text)
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	return out
}

func readSample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// The session samples, create.rb, describe.txt and describe-wrapped.txt were run in a real HBase shell.
var sampleNames = []string{
	"create.rb", "script.rb", "describe.txt", "describe-wrapped.txt", "describe-1.x.txt", "describe-2.x.txt",
	"session.txt", "session-with-errors.txt",
}

func TestSamplesMatchGoldenFiles(t *testing.T) {
	for _, name := range sampleNames {
		t.Run(name, func(t *testing.T) {
			golden, actual := strings.TrimSuffix(name, filepath.Ext(name))+".yaml", mustConvert(t, readSample(t, name))
			if *update {
				if err := os.WriteFile(filepath.Join("testdata", golden), []byte(actual), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(readSample(t, golden), actual); diff != "" {
				t.Errorf("-expected +actual (-update accepts it):\n%s", diff)
			}
		})
	}
}

func mapLines(change func(string) string) func(string) string {
	return func(text string) string {
		return regexp.MustCompile(`(?m)^.+$`).ReplaceAllStringFunc(text, change)
	}
}

func TestImportIgnoresEncodingAndWhitespace(t *testing.T) {
	for description, reformat := range map[string]func(string) string{
		"CRLF":                 func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"a byte-order mark":    func(text string) string { return "\uFEFF" + text },
		"no final newline":     strings.TrimSpace,
		"trimmed lines":        mapLines(func(line string) string { return strings.TrimRight(line, " ") }),
		"an indented paste":    mapLines(func(line string) string { return "    " + line }),
		"terminal color codes": mapLines(func(line string) string { return "\x1b[1;32m" + line + "\x1b[0m" }),
		"no-break spaces":      func(text string) string { return strings.ReplaceAll(text, " ", "\u00A0") },
		"UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		},
	} {
		for _, name := range sampleNames {
			if diff := cmp.Diff(mustConvert(t, readSample(t, name)), mustConvert(t, reformat(readSample(t, name)))); diff != "" {
				t.Errorf("%s with %s:\n%s", name, description, diff)
			}
		}
	}
}

func TestImportRejoinsWrappedLines(t *testing.T) {
	// Other shell output is either short or skipped.
	long := regexp.MustCompile(`(?m)^(hbase:.* (create|alter) |\{NAME|.*TABLE_ATTRIBUTES).*$`)
	for _, name := range []string{"describe.txt", "session.txt"} {
		text := readSample(t, name)
		expected := mustConvert(t, text)
		for width := minTerminalWidth; width <= 200; width++ {
			wrapped := long.ReplaceAllStringFunc(text, func(line string) string {
				var rows []string
				for row := range slices.Chunk([]rune(line), width) {
					rows = append(rows, string(row))
				}
				return strings.Join(rows, "\n")
			})
			if diff := cmp.Diff(expected, mustConvert(t, wrapped)); diff != "" {
				t.Fatalf("%s at width %d:\n%s", name, width, diff)
			}
		}
	}
}

func TestEquivalentSyntaxImportsSameTable(t *testing.T) {
	const expected = "tables:\n  t:\n    families:\n      f:\n        versions: 3\n"
	const family = "{NAME => 'f', VERSIONS => '3'}\n"
	for description, text := range map[string]string{
		"no braces or spaces":                  "create't',NAME=>'f',VERSIONS=>3",
		"keys in quotes":                       `create "t", {"NAME" => "f", 'VERSIONS' => '3'}`,
		"a newline after an arrow":             "create 't', NAME =>\n 'f', \\\n VERSIONS => 3",
		"the prompt of the manual":             "hbase> create 't', " + family,
		"a prompt on each line":                "hbase(main):001:0> create 't',\nhbase(main):002:0* {NAME => 'f',\nhbase(main):003:1* VERSIONS => 3}\n0 row(s) in 1.2 seconds",
		"output of other commands":             "hbase:001:0> list\nTABLE\nother\nhbase:002:0> create 't', " + family,
		"a scan's wrapped output":              "hbase:001:0> scan 'x'\n create  column=f:a,\n   value=it's\nhbase:002:0> create 't', " + family,
		"a later alter":                        "create 't', 'f', 'g'\nalter 't', {NAME => 'f', VERSIONS => 3}, {NAME => 'g', METHOD => 'delete'}",
		"a drop and a second create":           "create 't', 'old'\ndrop 't'\ncreate 't', " + family,
		"families after the command":           "describe 't'\n" + family,
		"output that starts at the table name": "t\nCOLUMN FAMILIES DESCRIPTION\n" + family,
		"a paste in a Markdown fence":          "```\nTable t is ENABLED\nt\nCOLUMN FAMILIES DESCRIPTION\n" + family + "```",
	} {
		if actual := mustConvert(t, text); !strings.HasSuffix(actual, expected) {
			t.Errorf("%s: expected the suffix:\n%s\nactual:\n%s", description, expected, actual)
		}
	}
}

func TestInvalidInputReportsPosition(t *testing.T) {
	const heading = "Table t is ENABLED\nt\nCOLUMN FAMILIES DESCRIPTION\n"
	for _, testCase := range []struct{ description, text, expected string }{
		{"a loop", "create 'a', 'f'\n\n(1..3).each { |i| create \"t#{i}\", 'f' }", "3:1: unsupported Ruby syntax"},
		{"a loop over a command's result", "list.each do |t|\n drop t\nend", "1:1: unsupported Ruby syntax"},
		{"computed splits", "create 't', 'f',\n  SPLITS => (1..9).map(&:to_s)", "2:13: unsupported Ruby syntax"},
		{"a method of a literal", "create 't', 'f'.upcase", "1:16: unsupported Ruby syntax"},
		{"a condition", "create 't', 'f' unless exists 't'", "1:17: unsupported Ruby syntax"},
		{"a create after another command", "exists 't' or create 't', 'f'", "1:15: unsupported Ruby syntax"},
		{"a create after an open bracket", "scan 'a', {\ncreate 't', 'f'", "1:6: this command has an unclosed bracket"},
		{"a create after an open quote", "scan 'a\ncreate \"t\", \"f\"", "1:6: this string has no closing '"},
		{"an unknown variable", `create "#{ENV['NS']}:t", 'f'`, "1:9: unsupported Ruby syntax"},
		{"a word without quotes", "create 't', {NAME => 'f', COMPRESSION => GZ}", "1:42: GZ is not defined"},
		{"typographic quotes", "create ‘t’, ‘f’", "1:8: typographic quotes are not valid"},
		{"a truncated script", "create 't', 'f',\n", "1:17: unexpected end of input"},
		{"deep nesting", "create 't', " + strings.Repeat("[", 1000), "1:45: nesting exceeds the limit of 32 levels"},
		{"text that doubles", "a = 'xxxx'\n" + strings.Repeat("a = \"#{a}#{a}\"\n", 99), "21:10: variables and split points expand"},
		{"a list that doubles", "a = ['f']\n" + strings.Repeat("a = [a, a]\n", 99) + "create 't', a", "20:6: variables and split points expand"},
		{"overflow", "create 't', {NAME => 'f', TTL => 4294967296 * 4294967296}", "1:47: the factors and their product must be 64-bit"},
		{"no family", "create 't'", "1:1: the table t has no column family"},
		{"an illegal name", "create 'a b', 'f'", "1:8: the table name"},
		{"an illegal family", "create 't', 'f:q'", "1:13: the family name"},
		{"an unknown codec", "create 't', {NAME => 'f', COMPRESSION => 'ZIP'}", "1:13: in family f, compression is"},
		{"a TTL in an unknown unit", "create 't', {NAME => 'f', TTL => '2 WEEKS'}", "1:34: invalid TTL value '2 WEEKS'"},
		{"a table twice", "create 't', 'f'\ncreate 'default:t', 'g'", "2:1: the table t is created twice"},
		{"an alter of an unknown table", "alter 't', 'f'", "1:1: cannot alter t: no earlier command creates it"},
		{"a split point twice", `create 't', 'f', SPLITS => ['A', '\x41']`, "1:34: the split point A is specified twice"},
		{"a missing splits file", "create 't', 'f', SPLITS_FILE => 'none'", "1:33: cannot read SPLITS_FILE"},
		{"a custom split algorithm", "create 't', 'f', {NUMREGIONS => 3, SPLITALGO => 'my.Split'}", "1:49: cannot compute"},
		{"a family with no table", "{NAME => 'f'}", "1:1: this describe output has no table name"},
		{"truncated describe output", heading + "{NAME => 'f', VERS\nIONS => '1', TT", "5:16: unexpected end of input"},
		{"describe output with a missing family", heading + "{NAME => 'f'}\n2 row(s)", "5:1: describe reported 2 families"},
		{"the two columns of HBase 0.9x", "hbase(main):001:0> describe 't'\nDESCRIPTION   ENABLED\n 't', {NAME => 'f'} true", "2:1: expected describe output in the format"},
	} {
		_, err := convertToYAML(testCase.text)
		inputError, ok := errors.AsType[*InputError](err)
		if !ok {
			t.Errorf("%s: error = %v, expected an *InputError", testCase.description, err)
		} else if actual := fmt.Sprintf("%d:%d: %s", inputError.Position.Line, inputError.Position.Column, inputError.Message); !strings.HasPrefix(actual, testCase.expected) {
			t.Errorf("%s: error = %q, expected %q", testCase.description, actual, testCase.expected)
		}
	}
}

func TestEmptyOrOversizedInputIsRejected(t *testing.T) {
	for text, expected := range map[string]string{"# nothing\nlist\n": "contains no successful create command", strings.Repeat("\n", MaxSize+1): "exceeds the limit"} {
		if _, err := convertToYAML(text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error = %v, expected %q", err, expected)
		}
	}
}

func TestMetadataBytesRoundTrip(t *testing.T) {
	pieces := rapid.OneOf(rapid.SampledFrom([]string{"$", "${", "}", `\x`, "41", "'", " #", ": ", "no", "-", "!"}),
		rapid.Map(rapid.Byte(), func(b byte) string { return string([]byte{b}) }))
	rapid.Check(t, func(t *rapid.T) {
		key := strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "key"), "")
		out, err := convertToYAML(`create 't', {NAME => 'f', METADATA => {'k' => "` + escapeRubyBytes(key) + `"}}`)
		if err != nil {
			t.Fatal(err)
		}
		scenario, err := spec.ParseScenario("out.yaml", []byte(out))
		if err != nil {
			t.Fatalf("%v, in:\n%s", err, out)
		}
		if actual, _ := scenario.Tables[0].Value.Families[0].Value.Config[0].Value.GetLiteral(); actual != key {
			t.Fatalf("expected %q, actual %q, parsed from:\n%s", key, actual, out)
		}
	})
}

func escapeRubyBytes(data string) (escaped string) {
	for _, b := range []byte(data) {
		escaped += fmt.Sprintf(`\x%02x`, b)
	}
	return escaped
}

func FuzzParseInput(f *testing.F) {
	for _, name := range sampleNames {
		f.Add(readSample(f, name))
	}
	f.Fuzz(func(t *testing.T, text string) {
		out, err := convertToYAML(text)
		if err != nil {
			return
		}
		if _, err := spec.ParseScenario("out.yaml", []byte(out)); err != nil {
			t.Fatalf("%v, in:\n%s", err, out)
		}
	})
}
