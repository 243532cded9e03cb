package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/connect"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func assertCleanOutput(t *testing.T, expectedStatus int, expectedOutput string, args ...string) {
	t.Helper()
	var output strings.Builder
	status := executeCommand(t.Context(), &app{stdout: &output, stderr: &output}, append([]string{"clean"}, args...))
	if status != expectedStatus || !strings.Contains(output.String(), expectedOutput) {
		t.Errorf("clean %q: exit status %d and output %q, expected %d and %q", args, status, output.String(), expectedStatus, expectedOutput)
	}
}

func TestCleanWithoutCluster(t *testing.T) {
	t.Setenv("HBRUN_TARGET", "")
	t.Setenv(localhbase.DirVariable, t.TempDir())
	assertCleanOutput(t, 0, "no local HBase is running")
	assertCleanOutput(t, 0, "nothing to remove", "--target", "embedded")
	assertCleanOutput(t, 2, "not a host", "--target", "zk://")
}

func TestCleanReportsEachResource(t *testing.T) {
	address := hbasetest.StartPrivateServer(t, hbasetest.Options{}).GetURL()
	cluster, err := connect.OpenTarget(t.Context(), address, connect.Options{})
	if err != nil {
		t.Fatal(err)
	}
	session, err := cluster.OpenSession(t.Context(), target.SessionOptions{ID: "one", Keep: true})
	if err != nil {
		t.Fatal(err)
	}
	_, err = session.OpenTable(t.Context(), hbase.Schema{Name: "t", Families: []hbase.Family{hbase.NewFamily("f")}})
	t.Setenv("HBRUN_TARGET", address)
	assertCleanOutput(t, 0, "skipped table hbrun_one:t: its run is still active\n", "--kept")
	if err := errors.Join(err, session.Close(t.Context()), cluster.Close()); err != nil {
		t.Fatal(err)
	}
	assertCleanOutput(t, 0, "skipped namespace hbrun_one: its run used --keep (--kept removes it)\nnothing to remove\n")
	assertCleanOutput(t, 0, "would remove table hbrun_one:t\nwould remove namespace hbrun_one\n", "--kept", "--dry-run")
	assertCleanOutput(t, 0, "removed table hbrun_one:t\nremoved namespace hbrun_one\n", "--kept")
	assertCleanOutput(t, 0, "nothing to remove\n", "--kept")
}
