package target

import (
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
)

func TestResolveTableName(t *testing.T) {
	for _, test := range []struct {
		name                string
		ownership           hbase.TableOwnership
		namespace           string
		canCreateNamespaces bool
		expected            string
	}{
		{"users", hbase.Private, "", true, "hbrun_a1:users"},
		{"users", hbase.Private, "", false, "hbrun_a1_users"},
		{"users", hbase.Private, "qa", true, "qa:hbrun_a1_users"},
		{"users", hbase.Private, "qa", false, "qa:hbrun_a1_users"},
		{"users", hbase.Private, "default", true, "hbrun_a1_users"},
		{"default:users", hbase.Exact, "qa", true, "users"},
		{"shop:users", hbase.Existing, "qa", false, "shop:users"},
	} {
		schema := hbase.Schema{Name: test.name, Ownership: test.ownership}
		actual := ResolveTableName(schema, SessionOptions{ID: "a1", Namespace: test.namespace}, test.canCreateNamespaces)
		if actual.String() != test.expected {
			t.Errorf("%+v: actual name is %s", test, actual)
		}
	}
}
