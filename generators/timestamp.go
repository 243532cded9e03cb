package generators

import (
	"github.com/hbrun/hbrun/internal/lang/value"
)

// ConvertTimestamp converts an integer, or a time in epoch milliseconds, to a cell timestamp.
func ConvertTimestamp(v value.Value) (int64, error) {
	if v.GetKind() == value.TimeKind {
		return v.GetTime().UnixMilli(), nil
	}
	timestamp, err := v.ToInt()
	if err != nil {
		return 0, v.NewTypeError(`a timestamp: an integer, or a time such as ${millis("2019-03-01")}`)
	}
	return timestamp, nil
}
