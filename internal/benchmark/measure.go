package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A sample is the resource usage of one process.
type sample struct {
	wall, cpu time.Duration
	memory    int64 // peak resident set size in bytes
	// selfReported is the duration that the program itself reports, if any.
	selfReported time.Duration
	// serverCPU is the CPU time that the server used meanwhile, if it was measured.
	serverCPU time.Duration
	output    []byte
}

func (s sample) String() string {
	if s.cpu == 0 {
		return formatDuration(s.wall)
	}
	return fmt.Sprintf("%s, %s of CPU, %s", formatDuration(s.wall), formatDuration(s.cpu), formatMemory(s.memory))
}

// measureCommand runs command. If it fails, the error includes the end of its output.
func measureCommand(command *exec.Cmd) (sample, error) {
	const maxOutputBytes = 3000
	started := time.Now()
	output, err := command.CombinedOutput()
	wall := time.Since(started)
	if err != nil {
		return sample{}, fmt.Errorf("%s %s: %w\n%s", filepath.Base(command.Path), strings.Join(command.Args[1:], " "), err, output[max(0, len(output)-maxOutputBytes):])
	}
	state := command.ProcessState
	return sample{wall: wall, cpu: state.UserTime() + state.SystemTime(), memory: getPeakMemory(state), output: output}, nil
}

// A runFunc runs a workload once.
type runFunc func() (sample, error)

// measureMedians interleaves the functions in each round, so that a change in machine load affects them
// equally.
func measureMedians(rounds int, runFuncs ...runFunc) ([]sample, error) {
	samples := make([][]sample, len(runFuncs))
	for range rounds {
		for i, runOnce := range runFuncs {
			s, err := runOnce()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], s)
		}
	}
	medianSamples := make([]sample, len(runFuncs))
	for i, all := range samples {
		medianSamples[i] = sample{
			wall:         computeMedian(all, func(s sample) time.Duration { return s.wall }),
			cpu:          computeMedian(all, func(s sample) time.Duration { return s.cpu }),
			selfReported: computeMedian(all, func(s sample) time.Duration { return s.selfReported }),
			serverCPU:    computeMedian(all, func(s sample) time.Duration { return s.serverCPU }),
			memory:       computeMedian(all, func(s sample) int64 { return s.memory }),
		}
	}
	return medianSamples, nil
}

func computeMedian[S any, N ~int64 | ~float64](samples []S, getValue func(S) N) N {
	values := make([]N, len(samples))
	for i, s := range samples {
		values[i] = getValue(s)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// wrapWithLogging logs each sample immediately, because a section takes minutes.
func (b *benchmark) wrapWithLogging(name string, runOnce runFunc) runFunc {
	return func() (sample, error) {
		s, err := runOnce()
		if err == nil {
			fmt.Fprintf(b.log, "%s: %s\n", name, s)
		}
		return s, err
	}
}
