// Package generators compiles a scenario's declarations into values, record streams, and the mappings from records
// to table cells.
//
// Only package runner is a stable API. This package may change in any release.
package generators

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
	_ "time/tzdata" // a scenario's zone must not depend on what the machine has installed

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/functions"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/random"
	"github.com/hbrun/hbrun/spec"
)

// Options are the settings of one run.
type Options struct {
	// Seed, if set, overrides the scenario's seed.
	Seed *int64
	// Vars override the scenario's vars, and are parsed as unquoted scalars.
	Vars map[string]string
	// RunID and RunDir are run.id and run.dir.
	RunID, RunDir string
	// Start is now() outside steps.
	Start time.Time
	// CompileScan compiles the source of a dataset that reads a table.
	CompileScan func(*Program, expression.Scope, *spec.Scan) RowSource
	// ExactNames treats every table that is not existing as if it had exact_name.
	ExactNames bool
	// RunMembers are the members of run that depend on the target.
	RunMembers []expression.Member
	// GetServerName returns the name of a table on the server, for the function table().
	GetServerName func(*expression.Env, *Table) (string, error)
}

// A RowSource is a compiled scan.
type RowSource struct {
	Dependencies expression.Dependencies
	Scan         func(env *expression.Env, emit func(rows hbase.Block) error) error
	// Decoded, if set, is used instead of Scan.
	Decoded *DecodedScan
	// NewCellsDecorator, if set, is called once for each stream. It may return nil.
	NewCellsDecorator func(env *expression.Env) CellsDecorator
}

// A CellsDecorator returns the mapping that replaces cells in the record of row.
type CellsDecorator = func(row hbase.Block, cells value.Value) value.Value

// A Program is a scenario's declarations, compiled for one run. It is safe for concurrent use once the entire
// scenario has been compiled.
type Program struct {
	Seed   int64
	Tables []*Table

	scenario    *spec.Scenario
	options     Options
	diagnostics *spec.Diagnostics
	zone        *time.Location
	root        random.Key

	names       map[string]*global
	serverNames map[hbase.TableName]*Table
	sortedNames func() []string
	listAlters  func() []*spec.Alter
	functions   map[string]*userFunction
	compiling   []string // the declarations that are being compiled, outermost first
	files       []fileUse
	usesRunDir  bool
	fixtures    fixtureRegistry
	schemas     functions.SchemaCache

	// compileMutex serializes run-time compilation, for records whose fields were unknown at compile time.
	compileMutex    sync.Mutex
	referencedNames map[string]bool
	// fileEpoch is incremented whenever a file may have changed.
	fileEpoch atomic.Int64
}

// CompileProgram appends all errors in the declarations to diagnostics. The program may run only if there are
// none. It reads a dataset only if a table's attributes or splits depend on it.
func CompileProgram(ctx context.Context, scenario *spec.Scenario, options Options, diagnostics *spec.Diagnostics) *Program {
	p := &Program{scenario: scenario, options: options, diagnostics: diagnostics, referencedNames: map[string]bool{}, serverNames: map[hbase.TableName]*Table{}}
	p.Seed, p.zone = p.resolveSeed(), p.resolveTimezone()
	p.root, p.listAlters = random.Key(p.Seed), sync.OnceValue(scenario.ListAlters)
	for _, entry := range scenario.Tables {
		p.Tables = append(p.Tables, newTable(p, entry))
	}
	p.compileDeclarations()
	ctx, cancel := context.WithTimeout(ctx, SchemaEvaluationTimeout)
	defer cancel()
	for _, table := range p.Tables {
		table.compileDefinition(ctx)
	}
	return p
}

func (p *Program) resolveSeed() int64 {
	if p.options.Seed != nil {
		return *p.options.Seed
	}
	if p.scenario.Seed == nil {
		return 1
	}
	seed, err := strconv.ParseInt(p.scenario.Seed.Text, 10, 64)
	if err != nil {
		p.diagnostics.Add(p.scenario.Seed.NewDiagnostic("the seed must be a 64-bit integer, not %q", p.scenario.Seed.Text))
	}
	return seed
}

func (p *Program) resolveTimezone() *time.Location {
	name := p.scenario.Timezone
	if name == nil {
		return time.UTC
	}
	if parsed, err := time.Parse("Z07:00", name.Text); err == nil {
		_, offset := parsed.Zone()
		return time.FixedZone(name.Text, offset)
	}
	zone, err := time.LoadLocation(name.Text)
	if err != nil || zone == time.Local {
		p.diagnostics.Add(name.NewDiagnostic("unknown time zone %q", name.Text).WithHint("use an IANA name such as Asia/Shanghai, or an offset such as +08:00"))
		return time.UTC
	}
	return zone
}

// GetGlobalScope returns a scope that contains only the global names.
func (p *Program) GetGlobalScope() expression.Scope {
	return expression.Scope{Globals: globals{p}, Diagnostics: p.diagnostics, HasUnknownFields: p.scenario.Incomplete, HasUnknownFunctions: p.scenario.Incomplete}
}

// NewEnv returns an environment for evaluation outside steps.
func (p *Program) NewEnv(ctx context.Context) *expression.Env {
	return &expression.Env{Context: ctx, Now: p.getStartTime}
}

func (p *Program) getStartTime() time.Time { return p.options.Start }

// GetRandomKey returns the key that seeds the random values at a key path of the scenario.
func (p *Program) GetRandomKey(path string) random.Key { return p.root.DeriveName(path) }

// UsesRunDir reports whether any expression reads run.dir.
func (p *Program) UsesRunDir() bool { return p.usesRunDir }

// InvalidateFileCache makes datasets read their files again.
func (p *Program) InvalidateFileCache() { p.fileEpoch.Add(1) }

// compileAtRunTime calls compile at run time, and returns the first diagnostic.
func (p *Program) compileAtRunTime(scope expression.Scope, compile func(expression.Scope)) error {
	p.compileMutex.Lock()
	defer p.compileMutex.Unlock()
	scope.Diagnostics, scope.HasUnknownFields = new(spec.Diagnostics), false
	compile(scope)
	if len(*scope.Diagnostics) > 0 {
		return scope.Diagnostics.SortUnique()[0]
	}
	return nil
}

func (p *Program) listReferencedNames() []string {
	p.compileMutex.Lock()
	defer p.compileMutex.Unlock()
	return slices.Sorted(maps.Keys(p.referencedNames))
}
