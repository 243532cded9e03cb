package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/target/connect"
	"github.com/hbrun/hbrun/runner"
)

// An input is one column of a table of operations.
type input struct {
	title string
	count int
	// size is the number of bytes or items in a function's argument.
	size int
	// isLarge is true if operation.Large overrides count.
	isLarge bool
}

const smallSize = 10

var smallInput = input{title: "Small", count: 10, size: smallSize}

func newLargeInput(n int) input {
	return input{title: "Large", count: n, size: smallSize, isLarge: true}
}

func (b *benchmark) measureActions(ctx context.Context) error {
	c, err := readCatalog()
	if err != nil {
		return err
	}
	inputs := []input{smallInput, newLargeInput(1000)}
	if err := b.timeOperations(ctx, "Actions on the embedded engine", "actions", connect.Embedded, c.Actions, inputs...); err != nil {
		return err
	}
	address, err := b.ensureServer(ctx)
	if err != nil {
		return err
	}
	return b.timeOperations(ctx, "Actions on HBase", "actions", address, c.Actions, inputs...)
}

func (b *benchmark) measureStages(ctx context.Context) error {
	c, err := readCatalog()
	if err != nil {
		return err
	}
	return b.timeOperations(ctx, "Dataset stages", "stages", connect.Embedded, c.Stages, smallInput, newLargeInput(200_000))
}

func (b *benchmark) measureFunctions(ctx context.Context) error {
	c, err := readCatalog()
	if err != nil {
		return err
	}
	long := input{title: "100 calls on 10,000 bytes or items", count: 100, size: max(smallSize, b.scaleCount(10_000))}
	return b.timeOperations(ctx, "Functions", "functions", connect.Embedded, c.listFunctionOperations(), smallInput, newLargeInput(50_000), long)
}

// timeOperations prints a row for each operation, with its duration as a process and through the Go
// API.
func (b *benchmark) timeOperations(ctx context.Context, title, directory, targetName string, operations map[string]operation, inputs ...input) error {
	header := []string{"Command line / Go API"}
	for _, in := range inputs {
		header = append(header, in.title)
	}
	var rows [][]string
	defer func() { b.printTable(title, header, rows) }()
	for _, name := range slices.Sorted(maps.Keys(operations)) {
		o, row := operations[name], []string{"`" + name + "`"}
		if !b.isSelected(name) || o.Real && targetName == connect.Embedded {
			continue
		}
		for _, in := range inputs {
			if in.size > smallSize && !o.hasVariableSize {
				row = append(row, "")
				continue
			}
			if in.isLarge {
				in.count = b.scaleCount(cmp.Or(o.Large, in.count))
			}
			times, err := b.timeOperation(ctx, targetName, o, in, directory, name)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			if in.isLarge {
				times += " for " + formatCount(in.count)
			}
			row = append(row, times)
		}
		fmt.Fprintln(b.log, strings.Join(row, "; "))
		rows = append(rows, row)
	}
	return nil
}

func (b *benchmark) writeOperation(o operation, in input, directory, name string) (path string, err error) {
	steps, err := o.formatSteps()
	if err != nil {
		return "", err
	}
	for _, schema := range []string{"operation.proto", "operation.avsc"} {
		if _, err := b.renderTemplate(schema, nil, directory, schema); err != nil {
			return "", err
		}
	}
	file := fmt.Sprintf("%s-%d-%d.yaml", strings.NewReplacer(", ", "-", " ", "-", "(", "", ")", "").Replace(name), in.count, in.size)
	return b.renderTemplate("operation.yaml", struct {
		N, Size int
		Steps   string
	}{in.count, in.size, steps}, directory, file)
}

func (b *benchmark) timeOperation(ctx context.Context, targetName string, o operation, in input, directory, name string) (string, error) {
	path, err := b.writeOperation(o, in, directory, name)
	if err != nil {
		return "", err
	}
	medianSamples, err := measureMedians(b.rounds,
		func() (sample, error) { return b.measureRun(ctx, targetName, "--allow-exec", path) },
		func() (sample, error) { return runFromGo(ctx, targetName, path) })
	if err != nil {
		return "", err
	}
	return formatDuration(medianSamples[0].wall) + " / " + formatDuration(medianSamples[1].wall), nil
}

func runFromGo(ctx context.Context, targetName, path string) (sample, error) {
	started := time.Now()
	runResult, err := runner.Run(ctx, runner.Options{Target: targetName, AllowExec: true}, path)
	wall := time.Since(started)
	if err == nil && runResult.Status() != runner.Passed {
		var report strings.Builder
		runner.WriteText(&report, runResult.Scenarios[0])
		err = errors.New(report.String())
	}
	return sample{wall: wall}, err
}
