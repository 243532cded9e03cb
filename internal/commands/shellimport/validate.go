package shellimport

import (
	"errors"

	"github.com/hbrun/hbrun/internal/hbase"
)

// ValidateTableName returns an error if HBase would reject name.
func ValidateTableName(name string) error {
	return validateSchema(hbase.Schema{Name: name, Ownership: hbase.Existing})
}

// validateSchema is hbase.ValidateSchema without the Java exception name in the message.
func validateSchema(schema hbase.Schema) error {
	if requestError, ok := errors.AsType[*hbase.RequestError](hbase.ValidateSchema(schema)); ok {
		return errors.New(requestError.Message)
	}
	return nil
}
