package executor

import (
	"slices"
	"strings"
	"sync"

	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/spec"
)

// compileName sets the step's label if its placeholders are constant, and its name otherwise.
func compileName(scope expression.Scope, s *step, hasResult bool) {
	name := scope.CompileTemplate(s.node.Name)
	if subject := action.GetSubject(s.node); s.node.Name == nil && subject != nil && hasResult && strings.Contains(subject.Text, "${") {
		// The action reports the errors of its subject.
		name = compileIfValid(scope, &spec.Template{Scalar: subject.Scalar, Parts: append([]spec.Part{{Bytes: s.node.Action + " "}}, subject.Parts...)})
	}
	if name == nil {
		return
	}
	if constant, isConstant := name.GetConstantValue(); isConstant {
		s.label, _ = constant.ToText()
	} else {
		s.name = name
	}
}

// compileIfValid returns nil, and reports nothing, if template has an error in scope.
func compileIfValid(scope expression.Scope, template *spec.Template) *expression.Expr {
	scope.Diagnostics = new(spec.Diagnostics)
	compiled := scope.CompileTemplate(template)
	if len(*scope.Diagnostics) > 0 {
		return nil
	}
	return compiled
}

// evalName leaves the random state of env unchanged, so that a name does not affect generated data.
func evalName(env *expression.Env, name *expression.Expr) (string, error) {
	text, _, err := name.AppendBytes(env.Fork(), nil)
	return string(text), err
}

// A runLog records the iterations of a step that has a name in the results: a top-level step, or a
// step of during. It is safe for concurrent use.
type runLog struct {
	// depth is the length of the call stack while the step runs.
	depth int
	// didRun is unset while the step's if has been false in every iteration.
	didRun expect.Flag

	mutex       sync.Mutex
	first, last sequencedName
}

type sequencedName struct {
	sequence []int64
	name     string
}

func (l *runLog) addName(sequence []int64, name string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.first.sequence == nil || slices.Compare(sequence, l.first.sequence) < 0 {
		l.first = sequencedName{slices.Clone(sequence), name}
	}
	if slices.Compare(sequence, l.last.sequence) >= 0 {
		l.last = sequencedName{append(l.last.sequence[:0], sequence...), name}
	}
}

// formatName returns the names of the first and the last iteration, or label if the step has no computed name.
func (l *runLog) formatName(label string) string {
	switch {
	case l.first.sequence == nil:
		return label
	case l.first.name == l.last.name:
		return l.first.name
	}
	return l.first.name + " ... " + l.last.name
}
