package expect

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/executor/action"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/escape"
	"github.com/hbrun/hbrun/internal/support/panics"
	"github.com/hbrun/hbrun/spec"
)

// An eachCheck is a condition that must be true for every record that is decoded from a read's rows.
type eachCheck struct {
	node  *spec.Expression
	scope expression.Scope
	// conditions has the compiled condition for each *generators.Decoder, because a read's table may be computed.
	conditions sync.Map
}

func (c *Compiler) compileEach(scope expression.Scope, node *spec.Expression, compiled action.Action, hasColumns bool) *eachCheck {
	check := &eachCheck{node: node, scope: scope}
	if compiled.Table != nil && (!hasColumns || compiled.Columns != nil) {
		if decoder := compiled.Table.CheckDecoder(scope, node.Pos, compiled.Columns); decoder != nil {
			scope.OnUnknownName = func(diagnostic *spec.Diagnostic, _ string) {
				diagnostic.Hint = cmp.Or(diagnostic.Hint, "the decoded records have the fields "+strings.Join(decoder.Shape.Names, ", "))
			}
			check.conditions.Store(decoder, decoder.BindFields(scope).CompileCondition(node))
			return check
		}
	}
	scope.HasUnknownFields = true
	scope.CompileCondition(node)
	return check
}

// findEmptyAggregates is Expr.FindEmptyAggregates for all compilations of the condition.
func (c *eachCheck) findEmptyAggregates() (diagnostics spec.Diagnostics) {
	for _, condition := range c.conditions.Range {
		diagnostics = append(diagnostics, condition.(*expression.Expr).FindEmptyAggregates()...)
	}
	return diagnostics
}

// The reasons for which a row is an offender.
const (
	isFalse = iota
	isNotEvaluable
	isNotDecodable
	reasonCount
)

const maxShownOffenders = 5

// An offender is a row that fails the check.
type offender struct {
	// page is the segment and the page in it.
	page    [2]int
	key     []byte
	details []result.Named
}

// An eachEvaluation checks the rows of one execution of a read, on all cores.
type eachEvaluation struct {
	*eachCheck
	env       *expression.Env
	table     *action.Table
	decoder   *generators.Decoder
	condition *expression.Expr
	// workers has the idle workers, each of which is nil until its first use.
	workers chan *eachWorker

	mutex     sync.Mutex
	counts    [reasonCount]int64
	offenders []offender
	err       error
}

type eachWorker struct {
	env     *expression.Env
	decoder *generators.RowDecoder
}

func (c *eachCheck) startEvaluation(r *action.Runtime, read *action.Read) (*eachEvaluation, error) {
	decoder, err := read.GetDecoder()
	if err != nil {
		return nil, generators.AttachPosition(c.node.Pos, err)
	}
	condition, isCompiled := c.conditions.Load(decoder)
	if !isCompiled {
		compiled, err := decoder.CompileRecordCondition(c.scope, c.node)
		if err != nil {
			return nil, err
		}
		condition, _ = c.conditions.LoadOrStore(decoder, compiled)
	}
	workerCount := runtime.GOMAXPROCS(0)
	if r.Concurrent || read.Scan == nil {
		workerCount = 1
	}
	e := &eachEvaluation{eachCheck: c, env: r.Env.Fork(), table: read.Table, decoder: decoder, condition: condition.(*expression.Expr), workers: make(chan *eachWorker, workerCount)}
	for range workerCount {
		e.workers <- nil
	}
	return e, nil
}

// submitRows waits for an idle worker, and returns the error of an earlier page.
func (e *eachEvaluation) submitRows(page [2]int, rows hbase.Block) error {
	const minConcurrentBytes = 16 << 10
	worker := <-e.workers
	if worker == nil {
		worker = &eachWorker{env: e.env.Fork(), decoder: e.decoder.NewRowDecoder(e.env)}
	}
	checkPage := func() {
		counts, offenders, err := e.checkRows(worker, page, rows)
		e.mutex.Lock()
		for reason, count := range counts {
			e.counts[reason] += count
		}
		e.offenders, e.err = append(e.offenders, offenders...), cmp.Or(e.err, err)
		slices.SortStableFunc(e.offenders, func(a, b offender) int { return slices.Compare(a.page[:], b.page[:]) })
		e.offenders = e.offenders[:min(len(e.offenders), maxShownOffenders)]
		e.mutex.Unlock()
		e.workers <- worker
	}
	if len(rows) < minConcurrentBytes {
		checkPage()
	} else {
		go checkPage()
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return e.err
}

func (e *eachEvaluation) waitForWorkers() error {
	for range cap(e.workers) {
		<-e.workers
	}
	return e.err
}

var errConditionIsFalse = errors.New("the condition is false")

func (e *eachEvaluation) checkRows(worker *eachWorker, page [2]int, rows hbase.Block) (counts [reasonCount]int64, offenders []offender, err error) {
	defer panics.RecoverError(&err)
	checkRecord := func(record []value.Value) error {
		worker.env.Fields = record
		isTrue, err := e.condition.EvalCondition(worker.env)
		if err == nil && !isTrue {
			return errConditionIsFalse
		}
		return err
	}
	for row := range rows.IterateRows() {
		err := worker.decoder.DecodeRow(row, checkRecord)
		if err == nil {
			continue
		}
		reason, message := isFalse, ""
		if rowErr, isRowError := errors.AsType[*generators.RowError](err); isRowError {
			reason, message = isNotDecodable, rowErr.Reason
		} else if diagnostic, isDiagnostic := errors.AsType[*spec.Diagnostic](err); isDiagnostic {
			reason, message = isNotEvaluable, diagnostic.Message
		} else if !errors.Is(err, errConditionIsFalse) {
			return counts, nil, newEvaluationError(e.node.Pos, err)
		}
		counts[reason]++
		if len(offenders) < maxShownOffenders {
			offenders = append(offenders, offender{page: page, key: slices.Clone(row.GetRowKey()), details: e.describeOffender(worker, reason, message)})
		}
	}
	return counts, offenders, nil
}

// describeOffender reads the record that the worker has just checked.
func (e *eachEvaluation) describeOffender(worker *eachWorker, reason int, message string) []result.Named {
	if reason == isNotDecodable {
		return []result.Named{{Name: "  not decoded", Value: message}}
	}
	details := []result.Named{{Name: "  record", Value: e.decoder.Shape.NewMapping(worker.env.Fields...).String()}}
	if reason == isNotEvaluable {
		return append(details, result.Named{Name: "  error", Value: message})
	}
	for _, part := range e.condition.ExplainCondition(worker.env) {
		details = append(details, result.Named{Name: "  " + part.Source, Value: part.Value})
	}
	return details
}

func (e *eachEvaluation) reportOffenders(rowCount int64, coverage *Coverage, outcome *Outcome) {
	coverage.recordExpectedSize(eachKey, rowCount, 0)
	if len(e.offenders) == 0 {
		return
	}
	outcome.addMismatch(eachKey, func() result.Problem {
		var reasons []string
		var offenderCount int64
		for reason, description := range [reasonCount]string{"the condition is false for %s", "the condition cannot be evaluated for %s", "%s cannot be decoded"} {
			if count := e.counts[reason]; count > 0 {
				reasons, offenderCount = append(reasons, fmt.Sprintf(description, humanize.Comma(count))), offenderCount+count
			}
		}
		problem := NewProblem(e.node.Pos, result.Failed, fmt.Sprintf("each fails for %s of %s rows: %s", humanize.Comma(offenderCount), humanize.Comma(rowCount), strings.Join(reasons, ", ")))
		for _, offender := range e.offenders {
			row := result.Named{Name: "row", Value: escape.FormatBinary(offender.key)}
			if fields := listKeyFields(e.env, e.table, offender.key); fields != nil {
				row.Value += "  " + result.FormatFields(fields)
			}
			problem.Values = append(append(problem.Values, row), offender.details...)
		}
		if omittedCount := offenderCount - int64(len(e.offenders)); omittedCount > 0 {
			problem.Values = append(problem.Values, result.Named{Name: "not shown", Value: humanize.Comma(omittedCount) + " more"})
		}
		return problem
	})
}
