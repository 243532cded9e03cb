package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/internal/executor/partition"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/support/progress"
	"github.com/hbrun/hbrun/internal/target"
)

var runIDPattern = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,128}$`)

func (o *Options) validatePartition() error {
	switch {
	case o.Partitions == 0 && o.Partition == 0 && (o.RunID != "" || o.JoinTimeout != 0):
		return errors.New("--run-id and --join-timeout apply to a partitioned run, so they need --partition I/N")
	case o.Partitions == 0 && o.Partition == 0:
		return nil
	case o.Partition < 1 || o.Partition > o.Partitions:
		return fmt.Errorf("invalid partition %d of %d: expected a partition from 1 to the partition count", o.Partition, o.Partitions)
	case o.Partitions > partition.MaxCount:
		return fmt.Errorf("--partition has %d processes, more than the limit of %d", o.Partitions, partition.MaxCount)
	case !runIDPattern.MatchString(o.RunID):
		return fmt.Errorf("--partition needs a --run-id that all its processes share, of 1 to 128 letters, digits, dots, hyphens and underscores, not %q", o.RunID)
	case o.JoinTimeout < 0:
		return fmt.Errorf("--join-timeout %s is negative", o.JoinTimeout)
	case o.isEmbedded():
		return errors.New("the embedded engine does not support --partition, because each process has its own; use a --target such as zk://HOST:PORT")
	case o.Shadow:
		return errors.New("--shadow cannot be combined with --partition, because each process has its own embedded engine")
	case o.Update || o.UpdateEmpty:
		return errors.New("--update cannot be combined with --partition; update the expectations in a run with one process")
	case o.Jobs > 1:
		return fmt.Errorf("--jobs %d cannot be combined with --partition, which runs one scenario at a time", o.Jobs)
	}
	return nil
}

// listPartitionSettings hashes the vars, because every client of ZooKeeper can read the settings.
func (s *suite) listPartitionSettings() partition.Settings {
	o := &s.options
	hashText := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(o.RunID+"\n"+text))) }
	var names []string
	for _, file := range s.files {
		names = append(names, file.GetName())
	}
	settings := partition.Settings{
		"the selected scenarios": hashText(strings.Join(names, "\n")), "--namespace": o.Namespace,
		"--keep": strconv.FormatBool(o.Keep), "--strict": strconv.FormatBool(o.Strict),
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		settings["the version of hbrun"] = build.Main.Version
	}
	for name, text := range o.Vars {
		settings["--var "+name] = hashText(text)
	}
	return settings
}

// joinGroup sets s.targetErr or s.joinErr if it fails. closeTarget leaves the group.
func (s *suite) joinGroup(ctx context.Context) {
	o := &s.options
	opened, err := s.openTarget(ctx)
	if err != nil {
		return
	}
	coordinator, canCoordinate := opened.(target.Coordinator)
	if !canCoordinate {
		s.joinErr = &hbase.UnsupportedError{Target: "a Thrift gateway", Feature: "--partition", Hint: "the processes need the cluster's ZooKeeper, so use a zk:// target"}
		return
	}
	task := cmp.Or[ProgressReporter](o.Progress, progress.None{}).Start(fmt.Sprintf("waiting for the %d partitions of %s", o.Partitions, o.RunID), 0, "")
	defer task.Done()
	s.group, s.joinErr = partition.JoinGroup(ctx, coordinator, partition.Options{
		RunID: o.RunID, Index: o.Partition - 1, Count: o.Partitions, JoinTimeout: cmp.Or(o.JoinTimeout, partition.DefaultJoinTimeout), Settings: s.listPartitionSettings(),
	})
}

// executePartition executes this process's part of a scenario, and returns the result of all processes.
func (s *suite) executePartition(ctx context.Context, file executor.File) *Scenario {
	if err := cmp.Or(s.targetErr, s.joinErr); err != nil {
		return addProblems(&Scenario{Name: file.GetName(), File: file.Path}, executor.ConvertError(file.GetPos(), err))
	}
	return s.group.RunScenario(ctx, func(ctx context.Context, part *partition.Scenario) *Scenario { return s.executeFile(ctx, file, part) })
}
