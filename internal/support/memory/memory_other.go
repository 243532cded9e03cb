//go:build !linux

package memory

import "math"

func getAddressSpaceLimit() int64 { return math.MaxInt64 }

func reserveHugePages(int64) {}
