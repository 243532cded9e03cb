package inverse

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/lang/java"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// expandTerm adds the equations of the arguments of a known term. It returns false if that is not possible yet.
func (p *planner) expandTerm(e equation) bool {
	t := e.term
	switch t.operation {
	case aliasOperation:
		p.equations = append(p.equations, equation{origin: e.selectArgument(t, 0), term: t.args[0], read: newSlotReader(t.slot), loss: e.loss})
		return true
	case concatOperation:
		parts := flattenParts(nil, part{e.origin, t}, true)
		for i := range parts {
			parts[i].position = cmp.Or(e.position, i+1)
		}
		p.splits = append(p.splits, &split{origin: e.origin, parts: parts, slot: t.slot, loss: e.loss})
		return true
	case listOperation, mappingOperation:
		for i, member := range t.args {
			p.equations = append(p.equations, equation{origin: e.origin, term: member, read: newMemberReader(t, t.keys[i]), loss: e.loss})
		}
		return true
	case itemsOperation:
		return p.expandItems(e)
	case "formatTime":
		return p.expandTimeFormat(e)
	case "%", "floorMod":
		return p.expandRemainder(e)
	}
	for i, argument := range t.args {
		decode, others := t.decoders[i], slices.Delete(slices.Clone(t.args), i, i+1)
		if decode == nil || p.canCompute(argument) && t.decoded == nil || !p.canComputeAll(others) {
			continue
		}
		p.computeTerms(e.origin, slices.DeleteFunc(others, func(other *term) bool { return other.isConstant })...)
		p.equations = append(p.equations, equation{
			origin: e.origin, term: cmp.Or(t.decoded, argument), isStored: t.rule.argument == value.TextKind, loss: max(e.loss, t.rule.loss),
			read: func(env *workspace) (value.Value, error) { return decode(env, env.Fields[t.slot]) },
		})
		return true
	}
	return false
}

// newMemberReader reads a member of the list or mapping t. A missing member is nil.
func newMemberReader(t *term, key value.Value) reader {
	return func(env *workspace) (member value.Value, err error) {
		switch collection := env.Fields[t.slot]; {
		case collection.GetKind() != t.kind:
			err = collection.NewTypeError(t.kind.String())
		case t.kind == value.MapKind:
			member, _ = collection.GetMap().LookupValue(key.GetText())
		case key.GetInt() < int64(collection.GetLength()):
			member = collection.GetItem(int(key.GetInt()))
		}
		return member, err
	}
}

// expandRemainder computes x from x % m, if div(x, m) or floorTo(x, m) is also known.
func (p *planner) expandRemainder(e equation) bool {
	remainder := e.term
	if len(remainder.args) != 2 {
		return false
	}
	modulus, isConstant := remainder.args[1].getConstantInt()
	for _, quotient := range remainder.args[0].resolveAliases().listUsers("div", "floorTo") {
		if !isConstant || !p.known[quotient] || len(quotient.args) != 2 || quotient.args[1] != remainder.args[1] {
			continue
		}
		factor := value.NewInt(1)
		if quotient.operation == "div" {
			factor = value.NewInt(modulus)
		}
		p.equations = append(p.equations, equation{origin: e.origin, term: remainder.args[0], loss: max(e.loss, notationLoss), read: func(env *workspace) (value.Value, error) {
			multiple, err := value.Multiply(env.Fields[quotient.slot], factor)
			if err != nil {
				return multiple, err
			}
			return value.Add(multiple, env.Fields[remainder.slot])
		}})
		return true
	}
	return false
}

// sampleTime has no field at its minimum, so it shows how much a time pattern truncates.
var sampleTime = time.Date(2019, time.December, 31, 23, 59, 59, 999_999_999, time.UTC)

// compileTimePattern joins the patterns of calls of formatTime with "|". It returns nil unless all are constant.
func compileTimePattern(calls ...*term) *java.TimePattern {
	var sources []string
	for _, call := range calls {
		source, isConstant := call.args[len(call.args)-1].getConstantText()
		if !isConstant {
			return nil
		}
		sources = append(sources, source)
	}
	pattern, _ := java.CompileTimePattern(strings.Join(sources, "|"))
	return pattern
}

// expandTimeFormat parses all known formats of a time together, because one may have the date and another the hour.
func (p *planner) expandTimeFormat(e equation) bool {
	formats := slices.DeleteFunc(e.term.args[0].resolveAliases().listUsers("formatTime"), func(format *term) bool { return !p.known[format] })
	pattern, zone := compileTimePattern(formats...), p.zone
	if pattern == nil {
		return false
	}
	parsed, err := pattern.ParseTime(string(pattern.AppendFormat(nil, sampleTime)), time.UTC)
	if err != nil {
		return false
	}
	p.equations = append(p.equations, equation{origin: e.origin, term: e.term.args[0], loss: max(e.loss, getTimeLoss(sampleTime.Sub(parsed))), read: func(env *workspace) (value.Value, error) {
		text, err := env.Fields[formats[0].slot].ToText()
		for _, format := range formats[1:] {
			next, nextErr := env.Fields[format.slot].ToText()
			text, err = text+"|"+next, cmp.Or(err, nextErr)
		}
		parsed, parseErr := pattern.ParseTime(text, zone)
		return value.NewTime(parsed), cmp.Or(err, parseErr)
	}})
	return true
}
