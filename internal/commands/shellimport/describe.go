package shellimport

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

const familiesHeading = "COLUMN FAMILIES DESCRIPTION"

// isAtHeading reports whether the next line is part of the heading that describe prints before the families.
func (r *reader) isAtHeading() bool {
	if !r.isAtUnpromptedLine() {
		return false
	}
	text := r.lines[0].getTrimmedText()
	name, _, hasAttributes := strings.Cut(text, ", {TABLE_ATTR")
	return text == familiesHeading || getPatterns().heading.MatchString(text) || getPatterns().tableName.MatchString(name) &&
		(hasAttributes || len(r.lines) > 1 && r.lines[1].getTrimmedText() == familiesHeading)
}

func (r *reader) isAtFamily() bool {
	return r.isAtUnpromptedLine() && getPatterns().familyStart.MatchString(r.lines[0].getTrimmedText())
}

func (r *reader) isAtDescription() bool { return r.isAtHeading() || r.isAtFamily() }

// readDescription parses the output of one describe command, which resembles Ruby but is not valid Ruby.
func (r *reader) readDescription() error {
	first := &r.lines[0]
	if !r.isAtDescription() {
		return first.newError("expected describe output in the format of HBase 1.0 or later")
	}
	table, err := r.readHeading()
	if err != nil {
		return err
	}
	for r.isAtFamily() {
		if err := r.readFamily(table); err != nil {
			return err
		}
	}
	if len(table.Families) == 0 {
		return first.newError("the description of %s has no column family", table.Name)
	}
	if err := r.checkFamilyCount(table); err != nil {
		return err
	}
	if created := r.definedTables[table.Name]; created != nil {
		table.Splits = created.Splits
	} else {
		r.addNoteOnce("splits", "describe does not print split points; hbrun import --target reads them from a live table.")
	}
	r.defineTable(table)
	r.describedTable = nil
	return nil
}

// readHeading reads the table's name and attributes.
func (r *reader) readHeading() (*Table, error) {
	first := &r.lines[0]
	var headingName string
	if match := getPatterns().heading.FindStringSubmatch(first.getTrimmedText()); match != nil {
		headingName = match[1]
		r.consumeLine()
	}
	heading := unwrapLines(r.consumeOutput())
	name, attributes, _ := strings.Cut(strings.TrimSuffix(heading.text.String(), familiesHeading), ",")
	if headingName != "" {
		name = headingName
	}
	if name == "" && r.describedTable != nil {
		name = r.describedTable.text
	}
	if !getPatterns().tableName.MatchString(name) {
		return nil, first.newError("this describe output has no table name").withHint(`include the line "Table NAME is ENABLED"`)
	}
	table := newTable(name)
	// Some HBase versions print an unclosed brace here, so the attributes are matched rather than parsed.
	for _, match := range getPatterns().tableAttribute.FindAllStringSubmatch(attributes, -1) {
		text, _ := normalizeTableAttribute(match[1], unescapeBytes(match[2]))
		table.putAttribute(match[1], text)
	}
	return table, nil
}

// consumeOutput appends lines to consumed up to the next family or the end of the describe output.
func (r *reader) consumeOutput(consumed ...*line) []*line {
	for r.isAtUnpromptedLine() && !r.isAtFamily() {
		next := &r.lines[0]
		// Inside an item, line wrapping can put any text at the start of a line.
		isItemComplete := len(consumed) > 0 && strings.HasSuffix(consumed[len(consumed)-1].getTrimmedText(), "}")
		if getPatterns().heading.MatchString(next.getTrimmedText()) || getPatterns().rowCount.MatchString(next.getTrimmedText()) ||
			isItemComplete && (isStatusLine(next) || strings.HasPrefix(next.getTrimmedText(), "#") || getPatterns().command.MatchString(next.source)) {
			break
		}
		r.consumeLine()
		if next.getTrimmedText() != "" {
			consumed = append(consumed, next)
		}
	}
	return consumed
}

func (r *reader) readFamily(table *Table) error {
	p := newParser(unwrapLines(r.consumeOutput(r.consumeLine())), &scope{})
	p.isDescribeOutput = true
	attributes, err := p.parseSingleValue()
	if err != nil {
		return err
	}
	return table.defineFamily(attributes, true)
}

// checkFamilyCount compares the number of parsed families with the row count that describe printed.
func (r *reader) checkFamilyCount(table *Table) error {
	if !r.isAtUnpromptedLine() {
		return nil
	}
	footer := &r.lines[0]
	if match := getPatterns().rowCount.FindStringSubmatch(footer.getTrimmedText()); match != nil && match[1] != strconv.Itoa(len(table.Families)) {
		return footer.newError("describe reported %s families for %s, but the output above contains %d", match[1], table.Name, len(table.Families))
	}
	return nil
}

// unwrapLines joins lines that were wrapped at a fixed width. Whitespace at a line break is significant only
// inside quotes.
func unwrapLines(lines []*line) *sourceText {
	width := 0
	for _, l := range lines {
		width = max(width, utf8.RuneCountInString(l.source))
	}
	joined, isQuoted := &sourceText{}, false
	for i, l := range lines {
		from := measureIndent(l.source)
		if isQuoted {
			from = min(from, measureIndent(lines[0].source))
		}
		text := l.source[from:]
		following := ""
		if i+1 < len(lines) {
			following = lines[i+1].getTrimmedText()
		}
		isQuoted = endsInsideQuotes(isQuoted, text, following)
		switch {
		case !isQuoted:
			text = strings.TrimRight(text, " \t")
		case utf8.RuneCountInString(l.source) == width-1:
			text += " " // Restore a trailing space that an editor removed.
		}
		joined.addSegment(l, from, text)
	}
	return joined
}

// endsInsideQuotes reports whether a quoted string is open at the end of text. Whether the last quote closes
// the string may depend on the following line.
func endsInsideQuotes(isQuoted bool, text, following string) bool {
	joined := strings.TrimRight(text, " \t") + following
	for i := range len(text) {
		if text[i] == '\'' {
			isQuoted = !isQuoted || !isClosingQuote(joined[i+1:])
		}
	}
	return isQuoted
}
