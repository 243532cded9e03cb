package spec

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// parseYAML returns the root of the file's one document, which is nil for an empty file.
func parseYAML(file *File) (*yaml.Node, Diagnostics) {
	if diagnostic := checkCharacters(file); diagnostic != nil {
		return nil, Diagnostics{diagnostic}
	}
	roots, err := parseDocuments(file.Text)
	if err != nil {
		return nil, diagnoseSyntaxError(file, err)
	}
	if len(roots) == 0 {
		return nil, nil
	}
	if len(roots) > 1 {
		pos := Pos{File: file, Line: roots[1].Line, Column: roots[1].Column}
		return nil, Diagnostics{pos.NewDiagnostic("a file can contain only one scenario, but a second YAML document starts here")}
	}
	checker := limitChecker{file: file, anchors: map[*yaml.Node]nodeSize{}}
	if _, diagnostic := checker.measureNode(roots[0], 0); diagnostic != nil {
		return nil, Diagnostics{diagnostic}
	}
	return roots[0], nil
}

func parseDocuments(text string) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for reader := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := reader.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; !isBlank(root) {
			roots = append(roots, root)
		}
	}
}

// keyBeforeSpace matches a line prefix after which YAML requires an ASCII space.
var keyBeforeSpace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ *(- +)*(-|[\w:]+:)$`) })

const maxKeyLength = 200

// checkCharacters reports the first character that the YAML parser would misread, or reject without a position.
func checkCharacters(file *File) *Diagnostic {
	inIndentation, lineStart := true, 0
	for at, r := range file.Text {
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(file.Text[at:], string(utf8.RuneError)):
			return file.PosAt(at).NewDiagnostic(`the byte \x%02X is not UTF-8`, file.Text[at]).
				WithHint(`save the file as UTF-8, and write other bytes as \xNN`)
		case r < ' ' && r != '\t' && r != '\n' && r != '\r' || r >= 0x7F && r < 0xA0 || r == 0xFFFE || r == 0xFFFF:
			return file.PosAt(at).NewDiagnostic("YAML does not allow the control character %U", r).
				WithHint(`save the file as UTF-8, and write other bytes as \xNN`)
		case r == '\u00A0' && inIndentation:
			return file.PosAt(at).NewDiagnostic("this line is indented with a no-break space").WithHint("indent with ASCII spaces")
		case r == '\u00A0' && at-lineStart <= maxKeyLength && keyBeforeSpace().MatchString(file.Text[lineStart:at]):
			return file.PosAt(at).NewDiagnostic("this is a no-break space, which YAML treats as part of the text").WithHint("replace it with an ASCII space")
		case r == '\n' || r == '\r':
			lineStart = at + 1
		}
		inIndentation = r == '\n' || r == '\r' || inIndentation && r == ' '
	}
	return nil
}
