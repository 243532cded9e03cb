package action

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/spec"
)

// ErrSelfComparison is an expectation that is computed from the table that it checks.
var ErrSelfComparison = errors.New("these records come from a scan of the table that is being read, so they could not differ from it")

// ExpectedSide identifies the expected records that are being generated, for the scans that they read.
type ExpectedSide struct {
	// Table is the table that the records are compared with.
	Table *Table
	// DecorateCells, if set, replaces the cells of each row that the scan at ScanPos returns,
	// unless its filter selects only row keys.
	DecorateCells func(row hbase.Block, cells value.Value) value.Value
	ScanPos       spec.Pos
}

type expectedSideKey struct{}

// WithExpectedSide makes side visible to the scan sources that run under the returned context.
func WithExpectedSide(ctx context.Context, side ExpectedSide) context.Context {
	return context.WithValue(ctx, expectedSideKey{}, side)
}

func getExpectedSide(ctx context.Context) ExpectedSide {
	side, _ := ctx.Value(expectedSideKey{}).(ExpectedSide)
	return side
}

// CompileScanSource compiles the scan source of a dataset.
func (c *Compiler) CompileScanSource(program *generators.Program, scope expression.Scope, node *spec.Scan) generators.RowSource {
	options := c.compileScanOptions(scope, program, node)
	source := generators.RowSource{Dependencies: options.getDependencies()}
	tableName := ""
	if table := options.table.getStaticTable(); table != nil {
		tableName = table.Name.Text
	}
	source.Dependencies.Scans = append(slices.Clip(source.Dependencies.Scans), tableName)
	readsOnlyKeys := node.Filter != nil && strings.Contains(node.Filter.Text, "KeyOnlyFilter")
	source.NewCellsDecorator = func(env *expression.Env) func(hbase.Block, value.Value) value.Value {
		if side := getExpectedSide(env.Context); side.ScanPos == node.Pos && !readsOnlyKeys {
			return side.DecorateCells
		}
		return nil
	}
	buildPlan := func(env *expression.Env) (*ScanPlan, error) {
		session := GetSession(env.Context)
		if session == nil {
			return nil, node.NewDiagnostic("this dataset reads a table, which does not exist until the scenario runs")
		}
		plan, err := options.buildPlan(session, env.Fork())
		if compared := getExpectedSide(env.Context).Table; err == nil && compared != nil && compared.Handle.GetName() == plan.table.Handle.GetName() {
			err = node.NewDiagnostic("%v", ErrSelfComparison)
		}
		return plan, err
	}
	source.Scan = func(env *expression.Env, emit func(hbase.Block) error) error {
		plan, err := buildPlan(env)
		if err == nil {
			_, err = plan.executeScans(env.Context, emit)
		}
		return err
	}
	decode := CompileSetting(scope, node.Decode, false, value.Value.ToBool)
	if decodes, isConstant := decode.GetConstant(); !isConstant {
		scope.ReportDiagnostic(node.Decode.NewDiagnostic("decode determines the fields of the records, so it must be true or false before the scenario runs"))
	} else if decodes {
		source.Decoded = compileDecodedScan(scope, node, options, buildPlan)
	}
	return source
}

func compileDecodedScan(scope expression.Scope, node *spec.Scan, options *scanOptions, buildPlan func(*expression.Env) (*ScanPlan, error)) *generators.DecodedScan {
	decoded, audit := &generators.DecodedScan{ConvertError: convertRowError}, NewAudit(scope, &node.Query, false)
	if columns, areConstant := options.columns.GetConstant(); areConstant && options.table.getStaticTable() != nil {
		decoded.Decoder = options.table.getStaticTable().CheckDecoder(scope, node.Decode.Pos, removeRedundantColumns(columns))
	}
	decoded.Scan = func(env *expression.Env, emit func(*generators.Decoder, hbase.Block) error) error {
		plan, err := buildPlan(env)
		if err != nil {
			return err
		}
		decoder, err := plan.getDecoder()
		if err != nil {
			return generators.AttachPosition(node.Decode.Pos, err)
		}
		audit.ApplyDefaults(&Read{Scan: plan})
		task := (&Runtime{Session: GetSession(env.Context)}).startTask(audit.isRepeated, "decode", plan.table, 0, "rows")
		defer task.Done()
		return audit.scanInOrder(env.Context, plan, func(rows hbase.Block) error {
			rowCount := int64(0)
			for range rows.IterateRows() {
				rowCount++
			}
			task.Add(rowCount)
			return emit(decoder, rows)
		})
	}
	return decoded
}

func (p *ScanPlan) getDecoder() (*generators.Decoder, error) {
	columns := p.Requests[0].Columns
	if slices.ContainsFunc(p.Requests[1:], func(other hbase.Scan) bool { return !reflect.DeepEqual(other.Columns, columns) }) {
		return nil, &generators.UsageError{Message: "columns determines the fields of the decoded records, so it must be the same in all scans of each"}
	}
	return p.table.GetDecoder(columns)
}

// convertRowError makes a row that cannot be decoded a failure of the data, and not an error in the scenario.
func convertRowError(decoder *generators.Decoder, err error) error {
	rowErr, isRowError := errors.AsType[*generators.RowError](err)
	if !isRowError {
		return err
	}
	return &Error{
		Message: fmt.Sprintf("a row of table %s cannot be decoded: %s", decoder.Table.Name.Text, rowErr.Reason),
		Hint:    "to count all such rows, scan the table with expect: {each: true}",
		Values:  []result.Named{{Name: "row", Value: escape.FormatBinary(rowErr.Key)}},
	}
}
