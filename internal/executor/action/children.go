package action

import "github.com/shirou/gopsutil/v4/process"

// killDescendants also kills processes that have left their parent's process group.
// Errors are ignored, because a process may already have exited.
func killDescendants(pid int) {
	descendants := []*process.Process{{Pid: int32(pid)}}
	for i := 0; i < len(descendants); i++ {
		children, _ := descendants[i].Children()
		descendants = append(descendants, children...)
	}
	for _, descendant := range descendants[1:] {
		_ = descendant.Kill()
	}
}
