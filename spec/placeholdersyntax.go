package spec

import (
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// diagnoseSyntaxError converts the YAML error err to diagnostics. If the file parses with its placeholders masked, it
// reports the placeholders that conflict with YAML syntax.
func diagnoseSyntaxError(file *File, err error) Diagnostics {
	masked := maskPlaceholders(file.Text)
	roots, maskedErr := parseDocuments(masked)
	if maskedErr != nil {
		return Diagnostics{newSyntaxDiagnostic(file, masked, maskedErr)}
	}
	var diagnostics Diagnostics
	for _, root := range roots {
		reportPlaceholderConflicts(file, root, false, &diagnostics)
	}
	if len(diagnostics) == 0 {
		return Diagnostics{newSyntaxDiagnostic(file, file.Text, err)}
	}
	return diagnostics
}

// placeholderMask replaces each character of a placeholder. It is a private-use code point.
const placeholderMask = "\uE000"

func maskPlaceholders(text string) string {
	var masked strings.Builder
	for line := range strings.Lines(text) {
		for {
			start := strings.Index(line, placeholderStart)
			if start < 0 {
				break
			}
			end := findPlaceholderEnd(line, start+len(placeholderStart))
			if end < 0 {
				break
			}
			masked.WriteString(line[:start] + strings.Repeat(placeholderMask, utf8.RuneCountInString(line[start:end+1])))
			line = line[end+1:]
		}
		masked.WriteString(line)
	}
	return masked.String()
}

func reportPlaceholderConflicts(file *File, node *yaml.Node, inFlow bool, diagnostics *Diagnostics) {
	for _, child := range node.Content {
		reportPlaceholderConflicts(file, child, inFlow || node.Style&yaml.FlowStyle != 0, diagnostics)
	}
	if node.Kind != yaml.ScalarNode || !strings.Contains(node.Value, placeholderMask) || diagnostics.IsFull() {
		return
	}
	pos := Pos{File: file, Line: node.Line, Column: node.Column}
	start := pos.File.PosAt(len(file.Text) - len(skipProperties(pos.getRemainingText())))
	end := Pos{File: file, Line: start.Line, Column: start.Column + 1 + utf8.RuneCountInString(node.Value)}
	source := file.Text[start.GetOffset():end.GetOffset()]
	switch {
	case source == "":
	case node.Style == 0 && inFlow:
		diagnostics.Add(pos.NewDiagnostic("inside { } or [ ], a value with ${...} needs quotes").WithHint(quoteHint))
	case node.Style == 0 && strings.Contains(source, ": "):
		diagnostics.Add(pos.NewDiagnostic(`YAML reads the ": " in this placeholder as the end of a key`).WithHint(quoteHint))
	case node.Style == yaml.DoubleQuotedStyle && strings.Contains(strings.ReplaceAll(source[1:], `\"`, ""), `"`):
		diagnostics.Add(pos.NewDiagnostic("a double quote in this placeholder ends the quoted value").WithHint(quoteHint))
	case node.Style == yaml.SingleQuotedStyle && strings.Contains(strings.ReplaceAll(source[1:], "''", ""), "'"):
		diagnostics.Add(pos.NewDiagnostic("a single quote in this placeholder ends the quoted value").WithHint("use double quotes inside the placeholder"))
	}
}
