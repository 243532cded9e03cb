package localhbase

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/hbrun/hbrun/internal/support/atomicfile"
)

// Master is the name of the HMaster process, whose liveness defines that of the server. In a
// standalone server it also runs ZooKeeper and the region server.
const Master = "master"

// A Server is the state of a local HBase. It is stored in server.json, which other hbrun versions also
// read.
type Server struct {
	// Dir contains the configuration, logs and data. It is deleted when the server stops.
	Dir string `json:"-"`
	// ID is on the command line of each process, which distinguishes it from an unrelated process that
	// reuses its PID.
	ID           string    `json:"id"`
	ZK           string    `json:"zk"`            // host:port
	RegionServer string    `json:"region_server"` // listen address, as host:port; the port is 0 if there are several
	RootDir      string    `json:"root_dir"`      // a URL
	Processes    []Process `json:"processes"`
	Ready        bool      `json:"ready"`
	Security     Security  `json:"security,omitzero"`
	// Variant is the result of Variant.FormatQuery.
	Variant string `json:"variant,omitzero"`
	// Persistent is true if the server keeps running without leases.
	Persistent bool `json:"kept"`
}

// A Process is one JVM of a server.
type Process struct {
	Name    string `json:"name"`
	PID     int    `json:"pid"`
	Address string `json:"address,omitempty"`
}

// GetConfDir returns the directory that contains hbase-site.xml.
func (s *Server) GetConfDir() string { return filepath.Join(s.Dir, "conf") }

// GetLogFile returns the path of the named process's log.
func (s *Server) GetLogFile(name string) string { return filepath.Join(s.Dir, "logs", name+".log") }

// FindProcess returns the named process if it is running.
func (s *Server) FindProcess(name string) (Process, bool) {
	for _, candidate := range s.Processes {
		if candidate.Name == name && s.ownsProcess(candidate.PID) {
			return candidate, true
		}
	}
	return Process{}, false
}

// GetPID returns the master's process ID, or 0 if it has exited.
func (s *Server) GetPID() int {
	master, _ := s.FindProcess(Master)
	return master.PID
}

func (s *Server) isRunning() bool { return s.Ready && s.GetPID() != 0 }

func (s *Server) getIDFlag() string { return "-Dhbrun.server=" + s.ID }

func (s *Server) ownsProcess(pid int) bool {
	args, err := (&process.Process{Pid: int32(pid)}).CmdlineSlice()
	return err == nil && slices.Contains(args, s.getIDFlag())
}

// KillProcess kills one of the server's processes and waits for it to exit. It ignores an unrelated
// process that reuses the PID.
func (s *Server) KillProcess(target Process) error {
	// Open the handle before the ownership check: where supported, it stays bound to the checked
	// process.
	handle, err := os.FindProcess(target.PID)
	if err != nil || !s.ownsProcess(target.PID) {
		return nil
	}
	defer func() { _ = handle.Release() }()
	if err := handle.Kill(); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return fmt.Errorf("cannot kill HBase's %s (pid %d): %w", target.Name, target.PID, err)
	}
	const exitTimeout = 10 * time.Second
	for deadline := time.Now().Add(exitTimeout); s.ownsProcess(target.PID); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			return fmt.Errorf("HBase's %s (pid %d) did not exit within %v of being killed", target.Name, target.PID, exitTimeout)
		}
	}
	_, _ = handle.Wait() // reaps a child of this process, and fails for any other
	return nil
}

// killAndDelete kills the processes and deletes the data. A graceful shutdown would only persist that
// data.
func (s *Server) killAndDelete() error {
	for _, target := range slices.Backward(s.Processes) {
		if err := s.KillProcess(target); err != nil {
			return err
		}
	}
	return os.RemoveAll(s.Dir)
}

func (s *Server) getRecordPath() string { return filepath.Join(s.Dir, "server.json") }

func (s *Server) saveRecord() error {
	record, err := json.Marshal(s, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)) // RootDir is an arbitrary path
	if err != nil {
		return err
	}
	return atomicfile.WriteFileWithMode(s.getRecordPath(), record, 0o644)
}

// loadRecord reads server.json in dir. A missing or corrupt file yields a server that is not running.
func loadRecord(dir string) (*Server, error) {
	server := &Server{Dir: dir}
	record, err := os.ReadFile(server.getRecordPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if json.Unmarshal(record, server) != nil {
		return &Server{Dir: dir}, nil
	}
	return server, nil
}
