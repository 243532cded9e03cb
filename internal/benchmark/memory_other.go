//go:build !unix

package main

import "os"

// getPeakMemory returns 0, which means unknown.
func getPeakMemory(*os.ProcessState) int64 { return 0 }
