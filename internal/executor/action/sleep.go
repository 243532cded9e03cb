package action

import (
	"fmt"
	"time"

	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

// ConvertDuration converts the value of an option that is a non-negative duration.
func ConvertDuration(v value.Value) (time.Duration, error) {
	duration, err := v.ToDuration()
	if duration < 0 {
		return 0, fmt.Errorf("%s is negative", v)
	}
	return duration, err
}

func (c *Compiler) compileSleep(scope expression.Scope, node *spec.Template) Action {
	option, program := CompileSetting(scope, node, 0, ConvertDuration), c.Program
	return Action{Execute: func(r *Runtime) (value.Value, error) {
		duration, err := option.Eval(r.Env)
		if err != nil {
			return value.Nil, err
		}
		defer program.InvalidateFileCache()
		return value.Nil, r.GetWaitClock().Sleep(r.Env.Context, duration)
	}}
}
