package inverse

import (
	"slices"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// An encoding is the way in which the value of a template is stored.
type encoding int

const (
	asBytes encoding = iota
	asTimestamp
	asValue
)

// A template is a term whose stored value is given.
type template struct {
	*term
	// slot has the stored value.
	slot        int
	encoding    encoding
	placeholder *spec.Expression // set if it is the entire template
	variant     *variant
}

// A Group is templates whose values are stored together or not at all, such as the value and the column of a cell.
// Nothing is stored if the first template is nil.
type Group struct {
	templates []*template
	// each is set if the templates apply to each item of a collection.
	each *term
	pos  spec.Pos
	// index is the position in System.groups.
	index int
}

// The names that each defines.
const keyName, itemName = "key", "value"

// AddGroup starts a group at pos. If each is not nil, the group's templates apply to each of its items.
func (b *Builder) AddGroup(pos spec.Pos, each *spec.Expression) *Group {
	group := &Group{pos: pos}
	if each != nil {
		items := &itemTemplates{key: b.addInput(keyName), item: b.addInput(itemName)}
		group.each = b.addTerm(&term{operation: itemsOperation, kind: value.ListKind, args: []*term{b.buildSource(b.record, each)}, items: items})
	}
	return group
}

func (b *Builder) buildGroupTemplate(group *Group, source *spec.Template, stored encoding) *template {
	n := b.record
	if group.each != nil {
		n = n.withLocal(keyName, group.each.items.key).withLocal(itemName, group.each.items.item)
	}
	root := b.buildTemplate(n, source)
	root.resolveAliases().isUsedWhole = true
	if root.expr == nil { // an input
		root = b.addAlias(&term{expr: expression.NewFieldExpr(root.slot), reads: []*term{root}}, root)
	}
	built := &template{term: root, slot: b.allocateSlot(), encoding: stored, variant: findVariant(root)}
	if len(source.Parts) == 1 {
		built.placeholder = source.Parts[0].Placeholder
	}
	return built
}

func (g *Group) appendTemplate(added *template) {
	g.templates = append(g.templates, added)
	if g.each != nil {
		g.each.items.templates = g.templates
	}
}

// AddBytes adds a template whose stored value is text.
func (b *Builder) AddBytes(group *Group, source *spec.Template) {
	group.appendTemplate(b.buildGroupTemplate(group, source, asBytes))
}

// AddName is AddBytes for a template by which a stored value is recognized. It adds nothing if the template is constant.
func (b *Builder) AddName(group *Group, source *spec.Template) Pattern {
	built := b.buildGroupTemplate(group, source, asBytes)
	pattern := Pattern{Literals: []string{""}, minLength: built.minLength, maxLength: built.maxLength}
	for _, part := range flattenParts(nil, part{term: built.term}, true) {
		if literal, isLiteral := part.getConstantText(); isLiteral {
			pattern.Literals[len(pattern.Literals)-1] = literal
		} else {
			pattern.Literals = append(pattern.Literals, "")
		}
	}
	if !pattern.IsConstant() {
		group.appendTemplate(built)
	}
	return pattern
}

// AddTimestamp adds a template whose stored value is an integer. If it does not depend on the items of the group's each
// and requiresItem is true, it adds nothing and returns false.
func (b *Builder) AddTimestamp(group *Group, source *spec.Template, requiresItem bool) bool {
	built := b.buildGroupTemplate(group, source, asTimestamp)
	if requiresItem && !slices.ContainsFunc(listInputs(built.term), group.isItemInput) {
		return false
	}
	group.appendTemplate(built)
	return true
}

func (g *Group) isItemInput(input *term) bool {
	return g.each != nil && (input == g.each.items.key || input == g.each.items.item)
}

func listTemplateInputs(templates []*template) []*term {
	terms := make([]*term, len(templates))
	for i, template := range templates {
		terms[i] = template.term
	}
	return listInputs(terms...)
}

// listRecordInputs returns the fields of the record on which the group depends.
func (g *Group) listRecordInputs() []*term {
	inputs := listTemplateInputs(slices.Concat(g.templates[1:], g.templates[:1]))
	if g.each != nil {
		inputs = append(listInputs(g.each.args[0]), inputs...)
	}
	return slices.DeleteFunc(inputs, g.isItemInput)
}

// ListFieldNames returns the fields of the record on which the group depends.
func (g *Group) ListFieldNames() (names []string) {
	for _, input := range g.listRecordInputs() {
		names = append(names, input.name)
	}
	return names
}

// A Pattern describes the texts that a template can produce.
type Pattern struct {
	// Literals are the texts before, between and after the parts that depend on the record.
	Literals             []string
	minLength, maxLength int
}

// IsConstant reports whether the template always produces Literals[0].
func (p *Pattern) IsConstant() bool { return len(p.Literals) == 1 }

// MatchText reports whether text has the pattern's literals and length, and returns the part between its first and last literal.
func (p *Pattern) MatchText(text string) (variablePart string, isMatch bool) {
	rest, hasPrefix := strings.CutPrefix(text, p.Literals[0])
	if p.IsConstant() {
		return "", hasPrefix && rest == ""
	}
	variablePart, hasSuffix := strings.CutSuffix(rest, p.Literals[len(p.Literals)-1])
	rest, isMatch = variablePart, hasPrefix && hasSuffix && p.minLength <= len(text) && len(text) <= p.maxLength
	for i := 1; isMatch && i < len(p.Literals)-1; i++ {
		_, rest, isMatch = strings.Cut(rest, p.Literals[i])
	}
	return variablePart, isMatch
}

func (p *planner) addTemplateEquation(from origin, root *template) {
	if root.placeholder != nil {
		from.placeholder = root.placeholder
	}
	e, zone := equation{origin: from, term: root.term, read: newSlotReader(root.slot), isStored: root.encoding == asBytes}, p.zone
	if root.encoding == asTimestamp {
		e.loss = getTimeLoss(time.Millisecond) // the field may be a time that another template has in full
	}
	if root.encoding == asTimestamp && root.getKind() == value.TimeKind {
		e.read = func(env *workspace) (value.Value, error) {
			return value.NewTime(time.UnixMilli(env.Fields[root.slot].GetInt()).In(zone)), nil
		}
	}
	p.equations = append(p.equations, e)
}

// encodeValue computes the stored value, or nil, from the slots of the template's reads.
func (t *template) encodeValue(env *workspace) (value.Value, error) {
	v, err := t.expr.Eval(env.Env)
	switch {
	case err != nil || v.IsNil():
		return v, err
	case t.encoding == asTimestamp && v.GetKind() == value.TimeKind:
		return value.NewInt(v.GetTime().UnixMilli()), nil
	case t.encoding == asTimestamp:
		timestamp, err := v.ToInt()
		return value.NewInt(timestamp), err
	}
	text, err := v.ToText()
	return value.NewText(text), err
}

// A variant is a part of a template that other programs may encode as other bytes, as with gzip or JSON.
type variant struct {
	// prefixLength and suffixLength are the lengths of the other parts.
	prefixLength, suffixLength int
	decoders                   []decoder
}

func findVariant(root *term) *variant {
	found := &variant{}
	for _, part := range flattenParts(nil, part{term: root}, true) {
		width, isFixed := part.getFixedWidth()
		switch {
		case isFixed && found.decoders == nil:
			found.prefixLength += width
		case isFixed:
			found.suffixLength += width
		case found.decoders != nil || !part.resolveAliases().rule.hasVariants:
			return nil
		}
		for call := part.resolveAliases(); call.rule.hasVariants; call = call.args[len(call.args)-1].resolveAliases() {
			found.decoders = append(found.decoders, call.decoders[len(call.args)-1])
		}
	}
	if found.decoders == nil {
		return nil
	}
	return found
}

// appendIdentity appends bytes that are equal for two stored values if they have the same meaning.
func (t *template) appendIdentity(env *workspace, dst []byte, stored value.Value) []byte {
	if v := t.variant; v != nil && stored.GetKind() == value.TextKind && len(stored.GetText()) >= v.prefixLength+v.suffixLength {
		text := stored.GetText()
		end := len(text) - v.suffixLength
		dst, stored = append(append(dst, text[:v.prefixLength]...), text[end:]...), value.NewText(text[v.prefixLength:end])
		for _, decode := range v.decoders {
			decoded, err := decode(env, stored)
			if err != nil {
				return value.NewText(text).AppendIdentity(dst)
			}
			stored = decoded
		}
	}
	return stored.AppendIdentity(dst)
}
