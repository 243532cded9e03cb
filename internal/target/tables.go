package target

import "github.com/hbrun/hbrun/internal/hbase"

// NamePrefix precedes the session ID in the name of every private namespace and of every private
// table outside one.
const NamePrefix = "hbrun_"

// ResolveTableName returns the name that a table has on the server. A private table is in the
// session's own namespace, unless options.Namespace is set or canCreateNamespaces is false. In
// those cases its qualifier contains the session ID.
func ResolveTableName(schema hbase.Schema, options SessionOptions, canCreateNamespaces bool) hbase.TableName {
	sessionName := NamePrefix + options.ID
	switch {
	case schema.Ownership != hbase.Private:
		return hbase.ParseTableName(schema.Name)
	case options.Namespace != "":
		return hbase.TableName{Namespace: options.Namespace, Qualifier: sessionName + "_" + schema.Name}
	case !canCreateNamespaces:
		return hbase.TableName{Namespace: hbase.DefaultNamespace, Qualifier: sessionName + "_" + schema.Name}
	}
	return hbase.TableName{Namespace: sessionName, Qualifier: schema.Name}
}
