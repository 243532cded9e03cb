package protocol

import (
	"fmt"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// A decoder decodes one payload.
type decoder struct {
	protofield.Decoder
	cells hbase.Block // the part of the cell block that has not been consumed
}

// finishPayload returns the first error, and verifies that all cells were consumed.
func (d *decoder) finishPayload() error {
	d.Require(len(d.cells) == 0, "the cell block has more cells than the message declares")
	return d.Err()
}

func newUnsupportedError(feature string) *hbase.UnsupportedError {
	return &hbase.UnsupportedError{Target: "hbrun's protocol decoder", Feature: feature}
}

// requireSupported records an *hbase.UnsupportedError for feature if isSupported is false.
func (d *decoder) requireSupported(isSupported bool, feature string) {
	if !isSupported {
		d.RecordError(newUnsupportedError(feature))
	}
}

// A fieldPolicy specifies how to handle a request field that the decoded type cannot represent.
type fieldPolicy int

const (
	rejectAlways  fieldPolicy = iota
	rejectNonZero             // zero is the field's default
	ignoreField               // the field never changes a result
)

type fieldRule struct {
	number protofield.Number
	name   string
	policy fieldPolicy
}

// checkUnhandledField applies the matching rule to a field of messageName, and rejects a field
// that has no rule.
func (d *decoder) checkUnhandledField(messageName string, field protofield.Field, rules ...fieldRule) {
	for _, rule := range rules {
		if rule.number != field.Number {
			continue
		}
		if rule.policy == rejectAlways || rule.policy == rejectNonZero && field.Uint != 0 {
			d.RecordError(newUnsupportedError(messageName + "." + rule.name))
		}
		return
	}
	d.RecordError(newUnsupportedError(fmt.Sprintf("field %d of %s", field.Number, messageName)))
}

// Fields of NameBytesPair and NameInt64Pair.
const (
	pairName  = 1
	pairValue = 2
)

func (d *decoder) decodePair(message []byte) (name string, value []byte) {
	return string(d.FindField(message, pairName).Bytes), d.FindField(message, pairValue).Bytes
}
