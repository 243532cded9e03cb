package action

import "github.com/hbrun/hbrun/spec"

// GetSubject returns the option that follows the action's key in the label of a step without a name, or nil.
func GetSubject(step *spec.Step) *spec.Template {
	if definition, found := definitions[step.Action]; found {
		return definition.getSubject(step)
	}
	return nil
}
