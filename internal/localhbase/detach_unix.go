//go:build unix

package localhbase

import "syscall"

// newDetachedProcAttr starts a new session, so that the terminal's SIGINT and SIGHUP do not reach the
// process.
func newDetachedProcAttr() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
