package expect

import (
	"reflect"
	"testing"
)

// A flag that ListFlags omits would not be merged across partitions.
func TestListFlagsIsComplete(t *testing.T) {
	expected := reflect.TypeFor[Coverage]().Size() / reflect.TypeFor[Flag]().Size()
	if actual := len(new(Coverage).ListFlags()); actual != int(expected) {
		t.Errorf("ListFlags returns %d flags, and Coverage has the size of %d", actual, expected)
	}
}
