package shellimport

import (
	"io"
	"strings"
)

// minTerminalWidth is the smallest terminal width at which wrapped commands are rejoined.
const minTerminalWidth = 40

// A reader consumes the lines of an input and separates commands from shell output.
type reader struct {
	lines    []line // not yet consumed
	openFile func(name string) (io.ReadCloser, error)

	tables        Tables
	definedTables map[string]*Table // excludes dropped tables
	notedTopics   map[string]bool
	scope         scope
	// describedTable is the argument of the most recent describe command.
	describedTable *value
}

func newReader(input Input, texts []string) *reader {
	return &reader{
		lines: newLines(input.Name, texts), openFile: input.Open,
		definedTables: map[string]*Table{}, notedTopics: map[string]bool{},
		scope: scope{variables: map[string]value{}},
	}
}

func (r *reader) readInput() error {
	for len(r.lines) > 0 {
		var err error
		switch next := &r.lines[0]; {
		case next.promptLength > 0:
			err = r.readPromptedCommands()
		case r.isAtDescription():
			err = r.readDescription()
		case next.getTrimmedText() == "QUOTAS":
			r.skipQuotas()
		case next.getTrimmedText() == "" || isStatusLine(next):
			r.consumeLine()
		case isFailure(next):
			err = next.newError("the shell reported an error here").withHint("remove the command that failed, and its output")
		default:
			err = r.readScript()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) consumeLine() *line {
	consumed := &r.lines[0]
	r.lines = r.lines[1:]
	return consumed
}

func isStatusLine(l *line) bool { return getPatterns().statusLine.MatchString(l.getTrimmedText()) }
func isFailure(l *line) bool    { return getPatterns().failure.MatchString(l.getTrimmedText()) }

// isAtUnpromptedLine reports whether a next line exists and has no prompt.
func (r *reader) isAtUnpromptedLine() bool { return len(r.lines) > 0 && r.lines[0].promptLength == 0 }

// isAtScriptLine reports whether the next line has no prompt and is not recognized as shell output.
func (r *reader) isAtScriptLine() bool {
	return r.isAtUnpromptedLine() && !isStatusLine(&r.lines[0]) && !isFailure(&r.lines[0]) && !r.isAtHeading()
}

// readScript executes consecutive commands that have no prompt.
func (r *reader) readScript() error {
	var script sourceText
	for more := true; more; {
		next := r.consumeLine()
		script.addSegment(next, 0, next.source+"\n")
		// A line that starts with a family is output if it follows describe, and otherwise part of a create.
		more = r.isAtScriptLine() && (!r.isAtFamily() || !strings.HasPrefix(next.getTrimmedText(), "desc"))
	}
	return r.executeStatements(&script, false)
}

// readPromptedCommands executes the commands entered at prompts, and skips output that contains no schema.
func (r *reader) readPromptedCommands() error {
	var commands sourceText
	isDefinition := false
	for len(r.lines) > 0 && (r.lines[0].promptLength > 0 || isDefinition && r.isAtScriptLine()) {
		next := r.consumeLine()
		if text := next.getCommandText(); next.promptLength > 0 && (getPatterns().command.MatchString(text) || getPatterns().definition.MatchString(text)) {
			isDefinition = getPatterns().definition.MatchString(text)
		}
		end := "\n"
		if isDefinition && r.isWrappedLine(next) {
			end = ""
		}
		commands.addSegment(next, next.promptLength, next.getCommandText()+end)
	}
	r.describedTable = nil
	if err := r.executeStatements(&commands, r.skipFailure()); err != nil || isDefinition {
		return err
	}
	for r.isAtUnpromptedLine() && !r.isAtHeading() && !getPatterns().createOrAlter.MatchString(r.lines[0].source) {
		if r.describedTable != nil && !isStatusLine(&r.lines[0]) && r.lines[0].getTrimmedText() != "" {
			return r.readDescription()
		}
		r.consumeLine()
	}
	return nil
}

// isWrappedLine reports whether the terminal wrapped last onto the next line, possibly within a word.
func (r *reader) isWrappedLine(last *line) bool {
	return len(last.source) >= minTerminalWidth && r.isAtScriptLine() && !strings.Contains(last.source, " #") &&
		!getPatterns().createOrAlter.MatchString(r.lines[0].source)
}

// skipFailure skips the output of a command if it is an error message with help text, and reports whether it
// was.
func (r *reader) skipFailure() bool {
	for _, next := range r.lines {
		if isFailure(&next) {
			for r.isAtUnpromptedLine() {
				r.consumeLine()
			}
			return true
		}
		if next.promptLength > 0 || next.getTrimmedText() != "" && !isStatusLine(&next) {
			break
		}
	}
	return false
}

func (r *reader) skipQuotas() {
	r.consumeLine()
	for r.isAtUnpromptedLine() && !isStatusLine(&r.lines[0]) && !r.isAtHeading() {
		if next := r.consumeLine(); next.getTrimmedText() != "" {
			r.addNoteOnce("quota", "Not imported: quotas, first on line %d.", next.number)
		}
	}
}

func (r *reader) addNoteOnce(topic, format string, arguments ...any) {
	if !r.notedTopics[topic] {
		r.notedTopics[topic] = true
		r.tables.addNote(format, arguments...)
	}
}

func (r *reader) defineTable(table *Table) {
	r.definedTables[table.Name] = table
	r.tables.putTable(table)
}
