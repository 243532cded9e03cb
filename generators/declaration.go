package generators

import "github.com/hbrun/hbrun/internal/hbase/drift"

// GetDeclaration returns the table's schema for a comparison with a server.
func (t *Table) GetDeclaration() drift.Declaration {
	return drift.Declaration{Schema: t.Schema, HasSplits: t.Spec.Splits != nil, HasAttribute: func(family, name string) bool {
		_, isDeclared := t.AttributePositions[AttributeKey{Family: family, Name: name}]
		return isDeclared
	}}
}
