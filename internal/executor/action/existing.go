package action

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/drift"
	"github.com/hbrun/hbrun/internal/result"
)

// checkExistingTable returns an *Error if the table on the server differs from what it declares, and another
// error if the target does not report a declared part. If deniedErr is set, description is unknown.
func checkExistingTable(declared *generators.Table, description *hbase.Description, deniedErr error) error {
	if deniedErr != nil {
		description = nil
	}
	differences := drift.SelectDeclared(drift.CompareSchema(declared.GetDeclaration(), description))
	if len(differences) == 0 {
		return nil
	}
	failure := &Error{
		Message: fmt.Sprintf("the existing table %s differs from its declaration", declared.Schema.Name),
		Hint:    "correct the declaration, or run hbrun diff for the statements that change the table",
	}
	var subjects []string
	for _, difference := range differences {
		subjects = append(subjects, difference.FormatSubject())
		failure.Values = append(failure.Values, result.Named{Name: difference.FormatSubject(), Value: difference.FormatValues()})
	}
	if drift.HasKnownDifference(differences) {
		return failure
	}
	cause := cmp.Or(deniedErr, errors.New("Thrift 1 does not report them; use Thrift 2 or a zk:// target, or remove them from the declaration"))
	return fmt.Errorf("cannot check these settings of the existing table %s: %s: %w", declared.Schema.Name, strings.Join(subjects, ", "), cause)
}
