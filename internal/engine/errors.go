package engine

import (
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/support/escape"
)

const constraintException = "org.apache.hadoop.hbase.constraint.ConstraintException"

func newTableNotFoundError(name hbase.TableName) error {
	return hbase.NewRequestError(hbase.TableNotFound, "table %s does not exist", name)
}

func newNamespaceNotFoundError(name string) error {
	return hbase.NewRequestError(hbase.NamespaceNotFound, "namespace %s does not exist", name)
}

func newNoSuchFamilyError(family []byte, tableName string) error {
	return hbase.NewRequestError(hbase.NoSuchFamily, "Column family %s does not exist in region %s", escape.FormatBinary(family), tableName)
}

// NewUnsupportedError returns the error for a feature that HBase has and the engine does not.
func NewUnsupportedError(feature string) *hbase.UnsupportedError {
	return &hbase.UnsupportedError{Target: "the embedded engine", Feature: feature, Hint: "use --target local"}
}

// newHBaseBugError returns the error for a request on which HBase itself hangs, crashes or returns
// undefined results.
func newHBaseBugError(request, behavior, hint string) error {
	err := NewUnsupportedError(request + ", on which HBase 2.6.4 " + behavior)
	err.Hint = hint
	return err
}
