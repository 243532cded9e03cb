package spec

import (
	"regexp"
	"sort"
	"strconv"
	"strings"
)

// syntaxHints map the YAML library's messages to hints. The library reports no column, so the first matching group
// of columnPattern locates the likely one.
var syntaxHints = []struct{ problem, columnPattern, hint string }{
	{"mapping values are not allowed", `^.*?: .*?(:)(\s|$)`, `a value that contains ": " needs quotes; otherwise, check the indentation`},
	{"unknown escape character", `(\\)[^\\0abtnvfre "/N_LPxuU]`, "in double quotes a backslash is YAML's escape: use single quotes"},
	{"hexdecimal number", `(\\)[xuU]`, `in double quotes \x needs two hex digits; a backslash is \x5C`},
	{"tab character", `(\t)`, "indent with spaces, not tabs"},
	{"cannot start any token", "^ *(\t)|[ \\[{,]([@%`])", "indent with spaces, not tabs, and quote a value that starts with @, % or `"},
	{"did not find expected ','", "", "look for a missing bracket, or an unquoted value that contains a bracket or a ?, in the collection that starts here"},
	{"did not find expected key", `: +(["'\[{]).*["'\]}] +[^ #]`, "check the indentation, and that a value that starts with a quote or bracket ends with it"},
	{"did not find expected '-'", "", "check the indentation of the list's items"},
	{"alphabetic or numeric", `[:-] +([*&])`, "a value that starts with * or & needs quotes"},
	{"unknown anchor", "", "a value that starts with * needs quotes, unless it is an alias"},
}

// newSyntaxDiagnostic converts the error from parsing text, which has the same lines as file, to a diagnostic.
func newSyntaxDiagnostic(file *File, text string, err error) *Diagnostic {
	pos, problem := locateSyntaxError(file, text, err)
	if strings.Contains(problem, "exceeded max depth") {
		return newNestingDiagnostic(pos)
	}
	diagnostic, line := pos.NewDiagnostic("this is not valid YAML: %s", problem), pos.GetSourceLine()
	for _, known := range syntaxHints {
		if !strings.Contains(problem, known.problem) {
			continue
		}
		diagnostic.Hint = known.hint
		found := regexp.MustCompile(known.columnPattern).FindStringSubmatchIndex(line)
		for group := 2; group < len(found); group += 2 {
			if found[group] >= 0 {
				diagnostic.Pos = file.PosAt(int(file.getLineSpan(pos.Line).start) + found[group])
				break
			}
		}
	}
	switch leadingTag := regexp.MustCompile(`(\w:|^ *-) +!`); {
	case strings.HasPrefix(line, "```"):
		diagnostic.Hint = "this is the fence of a Markdown code block: remove it, and the one at the end"
	case leadingTag.MatchString(line):
		diagnostic.Pos = file.PosAt(int(file.getLineSpan(pos.Line).start) + leadingTag.FindStringIndex(line)[1] - 1)
		diagnostic.Hint = "YAML reads a leading ! as a tag: write not, or " + quoteHint
	case strings.ContainsAny(line, TypographicQuotes):
		diagnostic.Hint = `this line has typographic quotes, which YAML does not treat as quotes: use ' or "`
	}
	return diagnostic
}

func locateSyntaxError(file *File, text string, err error) (pos Pos, problem string) {
	pos, problem = Pos{File: file, Line: 1}, strings.TrimPrefix(err.Error(), "yaml: ")
	if found := regexp.MustCompile(`^unknown anchor '(.*)'`).FindStringSubmatch(problem); found != nil {
		return file.PosAt(max(strings.Index(file.Text, "*"+found[1]), 0)), problem
	}
	if found := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(problem); found != nil {
		pos.Line, _ = strconv.Atoi(found[1])
		problem = found[2]
		// The library's parser counts lines from 0, and its scanner from 1.
		if regexp.MustCompile(`^did not find expected (key|node|'-'|',')`).MatchString(problem) {
			pos.Line++
		}
	}
	if regexp.MustCompile(`^did not find expected (key|'-')|tab character`).MatchString(problem) {
		pos.Line = findFailingLine(text, pos.Line, err)
	}
	pos.Line = min(pos.Line, file.PosAt(len(strings.TrimRight(file.Text, lineBreaks))).Line)
	line := pos.GetSourceLine()
	pos.Column = len(line) - len(strings.TrimLeft(line, " ")) + 1
	return pos, problem
}

// findFailingLine finds the invalid line of a block, for which the library reports only the first line. It
// searches for the shortest prefix of text that fails with the same error.
func findFailingLine(text string, first int, failure error) int {
	const maxSearchBytes = 1 << 20 // each iteration parses a prefix of text
	if len(text) > maxSearchBytes {
		return first
	}
	lines := &File{Text: text}
	return first + sort.Search(lines.PosAt(len(text)).Line-first, func(i int) bool {
		_, err := parseDocuments(text[:lines.getLineSpan(first+i).end])
		return err != nil && err.Error() == failure.Error()
	})
}
