package executor

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hbrun/hbrun/internal/executor/expect"
	"github.com/hbrun/hbrun/internal/executor/partition"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/spec"
)

// checkPartitionSettings verifies that all processes run the same scenario on the same data.
func (p *Plan) checkPartitionSettings(ctx context.Context) error {
	if p.options.Partition == nil {
		return nil
	}
	s, settings := p.scenario, partition.Settings{"the seed": strconv.FormatInt(p.Program.Seed, 10)}
	addFile := func(path string, content io.Reader) error {
		digest := sha256.New()
		_, err := io.Copy(digest, content)
		settings["the file "+filepath.Base(path)] += string(digest.Sum(nil))
		return err
	}
	files := []*spec.File{s.File}
	for _, name := range slices.Concat(listDeclarations(s.Vars), listDeclarations(s.Functions), listDeclarations(s.Tables), listDeclarations(s.Data), listDeclarations(s.Ops)) {
		if !slices.Contains(files, name.File) {
			files = append(files, name.File)
		}
	}
	for _, file := range files {
		_ = addFile(file.Path, strings.NewReader(file.Text)) // reading a string never fails
	}
	for _, path := range p.Program.ListDataFiles() {
		// A file that a step writes does not exist yet, and a pipe can be read only once.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		file, err := os.Open(path)
		if err == nil {
			err = errors.Join(addFile(path, file), file.Close())
		}
		if err != nil {
			return fmt.Errorf("cannot compare the data file with those of the other partitions: %w", err)
		}
	}
	return p.options.Partition.CheckSettings(ctx, settings)
}

func listDeclarations[T any](declarations spec.Named[T]) (names []*spec.Name) {
	for _, entry := range declarations {
		names = append(names, entry.Name)
	}
	return names
}

// A followerSession opens the tables that the leader has created.
type followerSession struct {
	target.Session
	options target.SessionOptions
}

func (s followerSession) OpenTable(ctx context.Context, schema hbase.Schema) (target.Table, error) {
	return s.Session.OpenTable(ctx, hbase.Schema{Name: target.ResolveTableName(schema, s.options, true).String(), Ownership: hbase.Existing})
}

// prepareTables calls openTables. In a partitioned run, the followers wait until the leader has created the tables.
func (e *execution) prepareTables(ctx context.Context) (areOpen bool) {
	scenario, options := e.plan.options.Partition, e.plan.getSessionOptions()
	if scenario == nil {
		return e.openTables(ctx, e.session.Session)
	}
	for _, table := range e.plan.Program.Tables {
		if table.Schema.Ownership != hbase.Existing && !options.Keep {
			scenario.TableNames = append(scenario.TableNames, target.ResolveTableName(table.Schema, options, true))
		}
	}
	if scenario.IsLeader() && !e.openTables(ctx, e.session.Session) {
		return false
	}
	if _, err := scenario.Broadcast(ctx, "the creation of the tables", true); err != nil {
		e.addProblem(spec.Pos{File: e.plan.scenario.File}, err)
		return false
	}
	return scenario.IsLeader() || e.openTables(ctx, followerSession{e.session.Session, options})
}

func (c *stepCoverage) listFlags() []*expect.Flag {
	return append(c.expectation.ListFlags(), &c.loopWasReached, &c.loopIterated, &c.conditionWasTrue, &c.rejectedByData, &c.wasScheduled, &c.wasNotScheduled)
}

// mergeCoverage is the last barrier. It gives the leader the coverage of all processes.
func (l *lockstep) mergeCoverage(ctx context.Context) error {
	var flags []*expect.Flag
	for i := range l.worker.coverage {
		flags = append(flags, l.worker.coverage[i].listFlags()...)
	}
	var setIndexes []int
	for i, flag := range flags {
		if flag.IsSet() {
			setIndexes = append(setIndexes, i)
		}
	}
	_, err := l.Reduce(ctx, "the end", setIndexes, func(all [][]int) bool {
		for _, index := range slices.Concat(all...) {
			flags[index].Set()
		}
		return true
	})
	return err
}
