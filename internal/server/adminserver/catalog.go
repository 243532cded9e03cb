package adminserver

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter/javaregex"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

// systemFamilies are the families of the system tables, which rpcserver computes from the catalog.
var systemFamilies = map[hbase.TableName][]string{
	protocol.MetaTable:      {"info", "rep_barrier", "table"},
	protocol.NamespaceTable: {"info"},
}

// A table is a table of the engine or a system table.
type table struct {
	name hbase.TableName
	data *engine.Table // nil for a system table
}

func (c *call) findTable(name hbase.TableName) (table, error) {
	if systemFamilies[name] != nil {
		return table{name: name}, nil
	}
	data, err := c.engine.OpenTable(name)
	return table{name, data}, err
}

// openUserTable returns a table that a procedure may modify.
func (c *call) openUserTable(name *pb.TableName) (*engine.Table, error) {
	t, err := c.findTable(protocol.DecodeTableName(name))
	if err != nil {
		return nil, err
	}
	return t.data, t.checkUserTable()
}

func (t table) checkUserTable() error {
	if t.data == nil {
		return newUnsupportedError("modifying the system table %s", t.name)
	}
	return nil
}

func (t table) isEnabled() bool { return t.data == nil || t.data.IsEnabled() }

func (t table) checkEnabled() error {
	if !t.isEnabled() {
		return hbase.NewRequestError(hbase.TableNotEnabled, "table %s is disabled", t.name)
	}
	return nil
}

func (c *call) findEnabledTable(name hbase.TableName) (table, error) {
	t, err := c.findTable(name)
	return t, cmp.Or(err, t.checkEnabled())
}

// listTables returns all tables in the master's order, which is that of namespace:qualifier.
func (c *call) listTables() (tables []table) {
	for _, name := range append(c.engine.ListTables(), protocol.MetaTable, protocol.NamespaceTable) {
		if t, err := c.findTable(name); err == nil { // otherwise it was deleted concurrently
			tables = append(tables, t)
		}
	}
	slices.SortFunc(tables, func(a, b table) int {
		return cmp.Or(strings.Compare(a.name.Namespace+":", b.name.Namespace+":"), strings.Compare(a.name.Qualifier, b.name.Qualifier))
	})
	return tables
}

// selectTables implements the parameters of GetTableDescriptors, which include those of the other listings.
func (c *call) selectTables(request *pb.GetTableDescriptorsRequest) (tables []table, _ error) {
	for _, name := range request.TableNames {
		if t, err := c.findTable(protocol.DecodeTableName(name)); err == nil {
			tables = append(tables, t)
		}
	}
	if namespace := request.GetNamespace(); len(request.TableNames) == 0 {
		if _, err := c.describeNamespace(cmp.Or(namespace, hbase.DefaultNamespace)); err != nil {
			return nil, err
		}
		tables = slices.DeleteFunc(c.listTables(), func(t table) bool {
			isSystemTable := t.name.Namespace == protocol.MetaTable.Namespace
			return namespace != "" && t.name.Namespace != namespace || isSystemTable && !request.GetIncludeSysTables()
		})
	}
	if request.Regex == nil {
		return tables, nil
	}
	return filterTablesByRegex(tables, request.GetRegex())
}

// filterTablesByRegex matches the whole name. A table of the default namespace has two names.
func filterTablesByRegex(tables []table, regex string) (matches []table, _ error) {
	// The anchors could balance the parentheses of an invalid regex, so it is also compiled alone.
	_, syntaxErr := javaregex.CompilePattern(regex, false)
	pattern, err := javaregex.CompilePattern(`\A(?:`+regex+`)\z`, false)
	if err := cmp.Or(syntaxErr, err); err != nil {
		return nil, hbase.NewRequestError(hbase.DoNotRetry, "the table name regex %q is invalid or unsupported: %v", regex, err)
	}
	for _, t := range tables {
		for _, name := range []string{t.name.String(), t.name.Namespace + ":" + t.name.Qualifier} {
			isMatch, err := pattern.FindMatch([]byte(name))
			if err != nil {
				return nil, newUnsupportedError("%v", err)
			}
			if isMatch {
				matches = append(matches, t)
				break
			}
		}
	}
	return matches, nil
}

func (c *call) selectTablesByNamespace(namespace *string) ([]table, error) {
	return c.selectTables(&pb.GetTableDescriptorsRequest{Namespace: namespace, IncludeSysTables: new(true)})
}

func (c *call) selectTablesByState(isEnabled bool) ([]table, error) {
	tables, err := c.selectTables(&pb.GetTableDescriptorsRequest{})
	return slices.DeleteFunc(tables, func(t table) bool { return t.isEnabled() != isEnabled }), err
}

func encodeDescriptors(tables []table, err error) (*pb.GetTableDescriptorsResponse, error) {
	var response pb.GetTableDescriptorsResponse
	for _, t := range tables {
		response.TableSchema = append(response.TableSchema, protocol.EncodeTableDescriptor(t.getDescriptor()))
	}
	return &response, err
}

func encodeNames(tables []table, err error) (*pb.GetTableNamesResponse, error) {
	var response pb.GetTableNamesResponse
	for _, t := range tables {
		response.TableNames = append(response.TableNames, protocol.EncodeTableName(t.name))
	}
	return &response, err
}

func (c *call) getTableDescriptors(request *pb.GetTableDescriptorsRequest) (*pb.GetTableDescriptorsResponse, error) {
	return encodeDescriptors(c.selectTables(request))
}

func (c *call) getTableNames(request *pb.GetTableNamesRequest) (*pb.GetTableNamesResponse, error) {
	return encodeNames(c.selectTables(&pb.GetTableDescriptorsRequest{
		Regex: request.Regex, IncludeSysTables: request.IncludeSysTables, Namespace: request.Namespace,
	}))
}

func (c *call) listTableDescriptorsByNamespace(request *pb.ListTableDescriptorsByNamespaceRequest) (*pb.GetTableDescriptorsResponse, error) {
	return encodeDescriptors(c.selectTablesByNamespace(request.NamespaceName))
}

func (c *call) listTableNamesByNamespace(request *pb.ListTableNamesByNamespaceRequest) (*pb.GetTableNamesResponse, error) {
	return encodeNames(c.selectTablesByNamespace(request.NamespaceName))
}

func (c *call) listTableDescriptorsByState(request *hbase2pb.BoolRequest) (*pb.GetTableDescriptorsResponse, error) {
	return encodeDescriptors(c.selectTablesByState(request.GetValue()))
}

func (c *call) listTableNamesByState(request *hbase2pb.BoolRequest) (*pb.GetTableNamesResponse, error) {
	return encodeNames(c.selectTablesByState(request.GetValue()))
}

func (c *call) getTableState(request *hbase2pb.TableRequest) (*hbase2pb.GetTableStateResponse, error) {
	t, err := c.findTable(protocol.DecodeTableName(request.TableName))
	state := hbase2pb.TableState_DISABLED
	if t.isEnabled() {
		state = hbase2pb.TableState_ENABLED
	}
	return &hbase2pb.GetTableStateResponse{TableState: &hbase2pb.TableState{State: &state}}, err
}
