//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

func getPeakMemory(state *os.ProcessState) int64 {
	unit := int64(1024)
	if runtime.GOOS == "darwin" {
		unit = 1
	}
	return state.SysUsage().(*syscall.Rusage).Maxrss * unit
}
