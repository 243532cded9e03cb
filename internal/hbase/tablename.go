package hbase

import "strings"

// DefaultNamespace is the namespace of unqualified table names.
const DefaultNamespace = "default"

// A TableName is a table's name on the server.
type TableName struct {
	Namespace, Qualifier string
}

// ParseTableName parses "name" or "namespace:name". It does not validate the parts.
func ParseTableName(text string) TableName {
	if namespace, qualifier, ok := strings.Cut(text, ":"); ok {
		return TableName{namespace, qualifier}
	}
	return TableName{DefaultNamespace, text}
}

// String omits the default namespace, as HBase does.
func (n TableName) String() string {
	if n.Namespace == DefaultNamespace {
		return n.Qualifier
	}
	return n.Namespace + ":" + n.Qualifier
}
