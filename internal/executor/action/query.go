package action

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/filter"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// queryOptions are the options that gets and scans share.
type queryOptions struct {
	node             *spec.Query
	table            tableOption
	columns          expression.Setting[[]hbase.Column]
	versions         expression.Setting[int64]
	timeRange        expression.Setting[hbase.TimeRange]
	filter           expression.Setting[filter.Filter]
	raw, cacheBlocks expression.Setting[bool]
}

// defaultQuery selects the newest version of every column.
var defaultQuery = hbase.Query{Versions: 1, TimeRange: hbase.AllTime}

func (c *Compiler) compileQuery(scope expression.Scope, program *generators.Program, node *spec.Query, versionsFeature target.Feature) *queryOptions {
	q := &queryOptions{node: node, table: c.compileTable(scope, program, node.Table, readAccess), filter: compileFilter(scope, node.Filter)}
	q.columns = c.compileColumns(scope, program, q.table.getStaticTable(), node.Columns)
	q.versions = CompileSetting(scope, node.Versions, 1, expression.NewIntRangeConverter("versions", 1, math.MaxInt32))
	q.timeRange = scope.NewSetting(scope.CompileValue(node.TimeRange), hbase.AllTime, convertTimeRange)
	q.raw = CompileSetting(scope, node.Raw, false, value.Value.ToBool)
	q.cacheBlocks = CompileSetting(scope, node.CacheBlocks, true, value.Value.ToBool)
	if raw, _ := q.raw.GetConstant(); raw {
		c.RequireFeature(target.RawRead, node.Raw.Pos)
	}
	if versions, _ := q.versions.GetConstant(); versions > 1 {
		c.RequireFeature(versionsFeature, node.Versions.Pos)
	}
	if q.timeRange.IsSet() {
		c.RequireFeature(target.TimeRanges, node.TimeRange.Pos)
	}
	return q
}

func (q *queryOptions) newReadAction(prepareRead func(*Runtime) (*Read, error)) Action {
	read := Action{Table: q.table.getStaticTable(), PrepareRead: prepareRead}
	if q.node.Columns != nil {
		read.Columns, _ = q.columns.GetConstant()
		read.ColumnsPos = q.node.Columns.Pos
	}
	return read
}

func (q *queryOptions) evalQuery(session *Session, env *expression.Env) (*Table, hbase.Query, error) {
	table, tableErr := q.table.resolveTable(session, env)
	columns, columnsErr := q.columns.Eval(env)
	versions, versionsErr := q.versions.Eval(env)
	timeRange, timeRangeErr := q.timeRange.Eval(env)
	parsed, filterErr := q.filter.Eval(env)
	raw, rawErr := q.raw.Eval(env)
	cacheBlocks, cacheBlocksErr := q.cacheBlocks.Eval(env)
	query := hbase.Query{
		Columns: removeRedundantColumns(columns), Versions: int(versions), TimeRange: timeRange, Filter: parsed, Raw: raw, SkipsBlockCache: !cacheBlocks,
	}
	return table, query, cmp.Or(tableErr, columnsErr, versionsErr, timeRangeErr, filterErr, rawErr, cacheBlocksErr)
}

// labelMarkers returns emit, or for a raw query a function that passes it hbase.LabelMarkers of the rows.
func labelMarkers(query *hbase.Query, emit RowSink) RowSink {
	if !query.Raw {
		return emit
	}
	return func(rows hbase.Block) error { return emit(hbase.LabelMarkers(rows)) }
}

func (q *queryOptions) getDependencies() (dependencies expression.Dependencies) {
	dependencies.Merge(q.table.GetDependencies())
	dependencies.Merge(q.columns.GetDependencies())
	dependencies.Merge(q.versions.GetDependencies())
	dependencies.Merge(q.timeRange.GetDependencies())
	dependencies.Merge(q.filter.GetDependencies())
	dependencies.Merge(q.raw.GetDependencies())
	dependencies.Merge(q.cacheBlocks.GetDependencies())
	return dependencies
}

func convertTimeRange(v value.Value) (hbase.TimeRange, error) {
	if v.GetKind() != value.ListKind || v.GetLength() != 2 {
		return hbase.TimeRange{}, v.NewTypeError("a time range, [from, to]")
	}
	from, fromErr := generators.ConvertTimestamp(v.GetItem(0))
	to, toErr := generators.ConvertTimestamp(v.GetItem(1))
	timeRange, err := hbase.TimeRange{From: from, To: to}, cmp.Or(fromErr, toErr)
	if rejected, ok := errors.AsType[*hbase.RequestError](hbase.ValidateQuery(hbase.Query{TimeRange: timeRange})); ok && err == nil {
		err = errors.New(rejected.Message) // an error in the scenario, which expect.error cannot match
	}
	return timeRange, err
}

func compileFilter(scope expression.Scope, node *spec.Template) expression.Setting[filter.Filter] {
	return scope.NewSetting(scope.CompileFilterTemplate(node), nil, func(v value.Value) (filter.Filter, error) {
		if strings.TrimSpace(v.GetText()) == "" {
			return nil, nil
		}
		parsed, err := filter.ParseFilter(v.GetText())
		syntaxErr, isSyntaxError := errors.AsType[*filter.SyntaxError](err)
		if !isSyntaxError {
			return parsed, err
		}
		hint := node.GetTruncationHint()
		if syntaxErr.Hint != "" {
			hint = fmt.Sprintf("did you mean %q?", syntaxErr.Hint)
		}
		if v.GetText() == node.Text {
			return nil, node.GetPosAt(syntaxErr.Offset).NewDiagnostic("in the filter: %s", syntaxErr.Message).WithHint(hint)
		}
		return nil, node.NewDiagnostic("in the filter %s, at byte %d: %s", v, syntaxErr.Offset+1, syntaxErr.Message).WithHint(hint)
	})
}
