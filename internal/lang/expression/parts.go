package expression

import "github.com/hbrun/hbrun/internal/lang/value"

// EvalParts returns the value of each part of a template. It returns nil unless x is a template with several parts
// that is not constant.
func (x *Expr) EvalParts(env *Env) (parts []value.Value, err error) {
	for _, part := range x.segments {
		v := value.NewText(part.bytes)
		if part.placeholder != nil {
			v, err = (&Expr{Pos: x.Pos, node: node{eval: part.placeholder}}).Eval(env)
			if err != nil {
				return nil, err
			}
		}
		parts = append(parts, v)
	}
	return parts, nil
}
