package localhbase

import "syscall"

// newDetachedProcAttr starts a new process group, so that the console's Ctrl-C does not reach the
// process.
func newDetachedProcAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
