package rewrite

import (
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// IsLiteral reports whether v contains no placeholder, anchor or alias, so that rewriting it changes
// no other value.
func IsLiteral(v *spec.Value) bool {
	start := v.GetOffset()
	// An alias has the position of its anchor, which precedes start or begins with "&".
	isUnshared := func(pos spec.Pos) bool {
		return pos.GetOffset() >= start && !strings.HasPrefix(pos.File.Text[pos.GetOffset():], "&")
	}
	isLiteralScalar := func(t *spec.Template) bool {
		_, isLiteral := t.GetLiteral()
		return isLiteral && isUnshared(t.Pos)
	}
	isLiteralChild := func(child *spec.Value) bool { return isUnshared(child.Pos) && IsLiteral(child) }
	switch v.Kind {
	case spec.ListValue:
		return isUnshared(v.Pos) && !slices.ContainsFunc(v.List, func(item *spec.Value) bool { return !isLiteralChild(item) })
	case spec.MappingValue:
		return isUnshared(v.Pos) && !slices.ContainsFunc(v.Mapping, func(pair spec.Pair[*spec.Value]) bool {
			return !isLiteralScalar(pair.Key) || !isLiteralChild(pair.Value)
		})
	}
	return isLiteralScalar(v.Scalar)
}

// A member is a list item or a mapping entry of the old or the actual value.
type member struct {
	// identity pairs old members with actual ones: it is the key, or the bytes of a scalar item.
	identity string
	start    int // offset of the key, or of the item's dash
	old      *spec.Value
	actual   value.Value
}

func (e *editor) listOldMembers(old *spec.Value) (members []member) {
	for _, pair := range old.Mapping {
		key, _ := pair.Key.GetLiteral()
		members = append(members, member{identity: key, start: pair.Key.GetOffset(), old: pair.Value})
	}
	for _, item := range old.List {
		m := member{start: strings.LastIndexByte(e.text[:item.GetOffset()], '-'), old: item}
		if item.Kind == spec.ScalarValue {
			m.identity, _ = item.Scalar.GetLiteral()
		}
		members = append(members, m)
	}
	return members
}

func listNewMembers(actual value.Value) (members []member) {
	if actual.GetKind() == value.MapKind {
		for i, name := range actual.GetMap().GetNames() {
			members = append(members, member{identity: name, actual: actual.GetMap().GetValueAt(i)})
		}
		return members
	}
	for _, item := range actual.GetItems() {
		text, _ := item.ToText()
		members = append(members, member{identity: text, actual: item})
	}
	return members
}

// editValue adds the smallest edits that turn the literal old into actual.
func (e *editor) editValue(old *spec.Value, actual value.Value) {
	switch {
	case old.Kind == spec.ScalarValue:
		oldText, _ := old.Scalar.GetLiteral()
		if text, err := actual.ToText(); err != nil || text != oldText {
			e.replaceValue(old, actual)
		}
		return
	case old.Kind == spec.ListValue && actual.GetKind() != value.ListKind, old.Kind == spec.MappingValue && actual.GetKind() != value.MapKind:
		e.replaceValue(old, actual)
		return
	}
	oldMembers, newMembers := e.listOldMembers(old), listNewMembers(actual)
	hasSameKeys := slices.EqualFunc(oldMembers, newMembers, func(a, b member) bool { return a.identity == b.identity })
	switch {
	case hasSameKeys || old.Kind == spec.ListValue && len(oldMembers) == len(newMembers):
		for i := range oldMembers {
			e.editValue(oldMembers[i].old, newMembers[i].actual)
		}
	case !e.isFlowStyle(old) && len(newMembers) > 0 && e.isFirstOnLine(oldMembers[0].start):
		e.editBlock(actual.GetKind(), oldMembers, newMembers)
	default:
		e.replaceValue(old, actual)
	}
}

// editBlock edits a block collection line by line, so that retained members keep their comments.
func (e *editor) editBlock(kind value.Kind, oldMembers, newMembers []member) {
	indent := e.text[e.findLineStart(oldMembers[0].start):oldMembers[0].start]
	indexesByIdentity := map[string][]int{}
	for i, m := range newMembers {
		indexesByIdentity[m.identity] = append(indexesByIdentity[m.identity], i)
	}
	nextIndex := 0
	for _, m := range oldMembers {
		start, end := e.findLineStart(m.start), e.findLineEnd(e.findValueEnd(m.old))
		indexes := indexesByIdentity[m.identity]
		skipCount, _ := slices.BinarySearch(indexes, nextIndex)
		if skipCount == len(indexes) {
			e.addEdit(start, end, e.extractComments(m.start, end, indent, m.old))
			continue
		}
		index := indexes[skipCount]
		e.addEdit(start, start, e.formatBlock(kind, newMembers[nextIndex:index], indent))
		e.editValue(m.old, newMembers[index].actual)
		nextIndex = index + 1
	}
	end := e.findLineEnd(e.findValueEnd(oldMembers[len(oldMembers)-1].old))
	added := e.formatBlock(kind, newMembers[nextIndex:], indent)
	if added != "" && !strings.HasSuffix(e.text[:end], "\n") {
		added = "\n" + added
	}
	e.addEdit(end, end, added)
}

// replaceValue replaces the literal old with actual. Comments inside old are moved before actual.
func (e *editor) replaceValue(old *spec.Value, actual value.Value) {
	start, end := old.GetOffset(), e.findValueEnd(old)
	indent := e.getIndent(old.Column + 1)
	text := e.formatFlow(actual, indent)
	if comments := e.extractComments(start, end, indent, old); comments != "" {
		e.addEdit(start, end, strings.TrimLeft(comments, " ")+indent+text)
		return
	}
	if e.isFirstOnLine(start) {
		before := strings.TrimRight(e.text[:start], " \r\n")
		if strings.HasSuffix(before, ":") && !strings.Contains(before[e.findLineStart(len(before)):], "#") {
			start, text = len(before), " "+text
		} else {
			text = "  " + text // Only a block list may have the same indent as its key.
		}
	}
	e.addEdit(start, end, text)
}

// insertValue writes update.Actual after the key at update.Blank, which has no value.
func (e *editor) insertValue(update Update, inFlow bool) {
	start, actual := update.Blank.GetOffset(), update.Actual
	keyEnd := len(e.text)
	if keyLength := strings.IndexAny(e.text[start:], ":,}"); keyLength >= 0 {
		keyEnd = start + keyLength
	}
	isEmptyExpect := !strings.Contains(e.text[start:keyEnd], update.Key)
	colon := ":"
	if strings.HasPrefix(e.text[keyEnd:], ":") {
		keyEnd, colon = keyEnd+1, ""
	}
	indent := e.getIndent(update.Blank.Column + 1)
	flowText := e.formatFlow(actual, indent)
	if isEmptyExpect {
		flowText = "{" + update.Key + ": " + flowText + "}"
	}
	rest := strings.TrimLeft(e.text[keyEnd:], " \t\r\n")
	appendToLine := func(text string) {
		lineEnd := len(strings.TrimRight(e.text[:e.findLineEnd(keyEnd)], "\r\n"))
		e.addEdit(lineEnd, lineEnd, text)
	}
	switch {
	case strings.HasPrefix(rest, "{") && strings.HasPrefix(strings.TrimLeft(rest[1:], " \t\r\n"), "}"):
		braceOffset := len(e.text) - len(rest)
		e.addEdit(braceOffset, braceOffset+strings.IndexByte(rest, '}')+1, flowText)
	case inFlow || !isEmptyExpect && !needsBlockStyle(actual):
		e.addEdit(keyEnd, keyEnd, colon+" "+flowText)
	case isEmptyExpect:
		appendToLine("\n" + indent + update.Key + ":" + e.formatAfterKey(actual, indent+"  "))
	default:
		appendToLine(e.formatAfterKey(actual, indent))
	}
}
