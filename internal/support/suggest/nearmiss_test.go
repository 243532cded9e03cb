package suggest_test

import (
	"testing"

	"github.com/hbrun/hbrun/internal/support/suggest"
)

func TestIsNearMissAcceptsTyposAndRejectsDistinctNames(t *testing.T) {
	for pair, expected := range map[[2]string]bool{
		{"uesr", "user"}: true, {"amont", "amount"}: true, {"staus", "status"}: true, {"emial", "email"}: true, {"ag", "age"}: true,
		{"userId", "user_id"}: true, {"ID", "id"}: true, {"prize", "price"}: true,
		{"name", "name"}: false, {"x", "y"}: false, {"line1", "line2"}: false, {"tag", "tag2"}: false, {"min", "max"}: false,
		{"cat", "car"}: false, {"created_at", "created_by"}: false,
	} {
		if actual := suggest.IsNearMiss(pair[0], pair[1]); actual != expected {
			t.Errorf("IsNearMiss(%q, %q) = %t, expected %t", pair[0], pair[1], actual, expected)
		}
	}
}
