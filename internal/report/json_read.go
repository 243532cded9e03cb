package report

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hbrun/hbrun/internal/result"
)

// ReadMeasurements reads the names, statuses, counts and workloads of a JSON report. It omits the
// problems. A count that the report does not have is result.UnknownCount.
func ReadMeasurements(r io.Reader) (*result.Run, error) {
	var document jsonRun
	err := json.UnmarshalRead(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), &document)
	switch {
	case document.Version > jsonVersion:
		return nil, fmt.Errorf("its version is %d, and this hbrun reads version %d; upgrade hbrun", document.Version, jsonVersion)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("it is empty or truncated; expected the output of hbrun run --json")
	case err != nil:
		return nil, fmt.Errorf("expected the output of hbrun run --json: %w", err)
	case document.Version != jsonVersion || document.Scenarios == nil:
		return nil, errors.New("it has no version or no scenarios; expected the output of hbrun run --json")
	}
	parseStatus := func(name string) result.Status {
		for status := result.Skipped; status <= result.Aborted; status++ {
			if status.String() == name {
				return status
			}
		}
		err = fmt.Errorf("unknown status %q; expected the output of hbrun run --json", name)
		return result.Invalid
	}
	run := &result.Run{Target: string(document.Target), ServerVersion: string(document.ServerVersion), Partitions: document.Partitions}
	run.Scenarios = mapSlice(document.Scenarios, func(s jsonScenario) *result.Scenario {
		return &result.Scenario{
			Name: string(s.Name), File: string(s.File), Seed: s.Seed, Command: string(s.Command), Status: parseStatus(s.Status),
			Steps: mapSlice(s.Steps, func(step jsonStep) *result.Step { return step.toStep(parseStatus(step.Status)) }),
		}
	})
	return run, err
}

func (s jsonStep) toStep(status result.Status) *result.Step {
	getCount := func(count *int64) int64 {
		if count == nil || *count < 0 {
			return result.UnknownCount
		}
		return *count
	}
	return &result.Step{
		Name: string(s.Name), Action: s.Action, Position: result.Position{Line: s.Position.Line}, Status: status, Rows: s.Rows,
		Calls: getCount(s.Calls), RowsExamined: getCount(s.RowsExamined), RowsLoaded: getCount(s.RowsLoaded), HasRetried: s.HasRetried,
		Workloads: mapSlice(s.Workloads, jsonWorkload.toWorkload), Events: mapSlice(s.Events, jsonEvent.toEvent),
	}
}

func (w jsonWorkload) toWorkload() *result.Workload {
	return &result.Workload{
		Workers: w.Workers, Rate: w.Rate, PlannedOperations: w.PlannedOperations, PlannedDuration: time.Duration(w.PlannedDuration),
		Start: time.Duration(w.Start), Duration: time.Duration(w.Duration), Throughput: w.Throughput,
		Stages: mapSlice(w.Stages, jsonWorkload.toWorkload), Intervals: mapSlice(w.Intervals, jsonInterval.toInterval), Events: mapSlice(w.Events, jsonEvent.toEvent),
		Operations: mapSlice(w.Operations, func(o jsonOperation) result.Operation {
			return result.Operation{
				Name: string(o.Name), Count: o.Count, Runs: o.Runs, Errors: o.Errors, Mean: time.Duration(o.Mean),
				P50: time.Duration(o.P50), P95: time.Duration(o.P95), P99: time.Duration(o.P99), Intervals: mapSlice(o.Intervals, jsonInterval.toInterval),
			}
		}),
	}
}

func (i jsonInterval) toInterval() result.Interval {
	return result.Interval{
		Start: time.Duration(i.Start), Duration: time.Duration(i.Duration), Count: i.Count,
		P50: time.Duration(i.P50), P95: time.Duration(i.P95), P99: time.Duration(i.P99),
	}
}

func (e jsonEvent) toEvent() result.Event {
	return result.Event{Name: string(e.Name), Start: time.Duration(e.Start), Duration: time.Duration(e.Duration), Failed: e.Failed}
}
