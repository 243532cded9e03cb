package expression

import (
	"errors"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// A segment is one part of a template: a placeholder, or literal bytes if placeholder is nil.
type segment struct {
	bytes       string
	escaped     bool
	placeholder evaluator
	location    site
}

func (p *segment) appendBytes(env *Env, dst []byte) []byte {
	if p.placeholder == nil {
		return append(dst, p.bytes...)
	}
	dst, err := p.placeholder(env).AppendText(dst)
	if errors.Is(err, value.ErrNil) {
		panic(evalPanic{p.location.newDiagnostic("%s is nil, which cannot be interpolated into text", strings.TrimSpace(p.location.source.Source)).
			WithHint(`give it a default with ?? ""`)})
	} else if err != nil {
		p.location.abortEvaluation(err)
	}
	return dst
}

// CompileTemplate compiles a scalar.
func (s Scope) CompileTemplate(template *spec.Template) *Expr {
	if template == nil {
		return nil
	}
	c := &compiler{Scope: s}
	compiled, segments := c.compileTemplate(template)
	x := c.newExpr(template.Pos, compiled)
	if !compiled.isConstant {
		x.segments = segments
	}
	return x
}

// CompileTemplatePart compiles only template.Parts[i], for a row key prefix that omits later placeholders.
func (s Scope) CompileTemplatePart(template *spec.Template, i int) *Expr {
	return s.CompileTemplate(&spec.Template{Scalar: spec.Scalar{Pos: template.Pos}, Parts: template.Parts[i : i+1]})
}

// CompileFilterTemplate compiles a filter string. Inside single quotes, it doubles the quotes that a placeholder or an
// escape produces, so that they cannot end the literal.
func (s Scope) CompileFilterTemplate(template *spec.Template) *Expr {
	if template == nil {
		return nil
	}
	c := &compiler{Scope: s}
	c.checkForeignPlaceholders(template)
	segments, placeholders := c.compileSegments(template)
	location := newSite(template.Pos)
	return c.newExpr(template.Pos, foldAnySize(node{eval: func(env *Env) value.Value {
		var text strings.Builder
		quoted := false
		for i := range segments {
			part := string(segments[i].appendBytes(env, nil))
			if quoted && (segments[i].placeholder != nil || segments[i].escaped) {
				part = strings.ReplaceAll(part, "'", "''")
			}
			quoted = quoted != (strings.Count(part, "'")%2 == 1)
			if text.Len()+len(part) > value.MaxTextLength {
				location.abortEvaluation(value.ErrTextTooLong)
			}
			if segments[i].placeholder != nil {
				env.chargeMemory(location, len(part))
			}
			text.WriteString(part)
		}
		return value.NewText(text.String())
	}}, placeholders))
}

func (c *compiler) compileSegments(template *spec.Template) (segments []segment, placeholders []node) {
	for _, part := range template.Parts {
		if part.Placeholder == nil {
			segments = append(segments, segment{bytes: part.Bytes, escaped: part.Escaped})
			continue
		}
		placeholder := c.compileSource(part.Placeholder)
		segments, placeholders = append(segments, segment{placeholder: placeholder.eval, location: site{source: part.Placeholder}}), append(placeholders, placeholder)
	}
	return segments, placeholders
}

func (c *compiler) compileTemplate(template *spec.Template) (node, []segment) {
	c.checkForeignPlaceholders(template)
	if literal, ok := template.GetLiteral(); ok {
		if template.Plain && literal == template.Text {
			return newConstantNode(value.ParseUnquoted(literal)), nil
		}
		return newConstantNode(value.NewText(literal)), nil
	}
	segments, placeholders := c.compileSegments(template)
	if len(segments) == 1 {
		return placeholders[0], nil
	}
	location := segments[slices.IndexFunc(segments, func(p segment) bool { return p.placeholder != nil })].location
	return foldConstant(node{eval: func(env *Env) value.Value {
		var buffer [128]byte
		text := buffer[:0]
		for i := range segments {
			text = segments[i].appendBytes(env, text)
			if len(text) > value.MaxTextLength {
				location.abortEvaluation(value.ErrTextTooLong)
			}
		}
		env.chargeMemory(location, len(text))
		return env.commitBuffer(append(env.allocateBuffer(len(text)), text...))
	}}, placeholders...), segments
}

// CompileValue compiles a tree of templates.
func (s Scope) CompileValue(tree *spec.Value) *Expr {
	if tree == nil {
		return nil
	}
	if tree.Kind == spec.ScalarValue && tree.Scalar != nil {
		return s.CompileTemplate(tree.Scalar)
	}
	c := &compiler{Scope: s}
	return c.newExpr(tree.Pos, c.compileTree(tree))
}

func (c *compiler) compileTree(tree *spec.Value) node {
	switch {
	case tree == nil:
	case tree.Kind == spec.ListValue:
		c.Globals.RegisterFixture(tree)
		items := make([]node, len(tree.List))
		for i, item := range tree.List {
			items[i] = c.compileTree(item)
		}
		return newListNode(newSite(tree.Pos), items)
	case tree.Kind == spec.MappingValue:
		entries := make([]mapEntry, len(tree.Mapping))
		for i, entry := range tree.Mapping {
			key, _ := c.compileTemplate(entry.Key)
			entries[i] = mapEntry{key: key, value: c.compileTree(entry.Value), getPos: func() spec.Pos { return entry.Key.Pos }}
		}
		return c.compileMapping(newSite(tree.Pos), entries)
	case tree.Scalar != nil:
		compiled, _ := c.compileTemplate(tree.Scalar)
		return compiled
	}
	return invalidNode
}
