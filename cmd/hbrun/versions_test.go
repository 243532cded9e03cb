//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

// requireExitStatus runs hbrun with args, and returns its output.
func requireExitStatus(t *testing.T, expectedStatus int, args ...string) string {
	t.Helper()
	var out strings.Builder
	if status := executeCommand(t.Context(), &app{stdout: &out, stderr: &out}, args); status != expectedStatus {
		t.Fatalf("hbrun %s: exit status is %d, expected %d\n%s", strings.Join(args, " "), status, expectedStatus, &out)
	}
	return out.String()
}

func writeScenario(t *testing.T, text string) (path string) {
	path = filepath.Join(t.TempDir(), "scenario.yaml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func startVariant(t *testing.T, variant localhbase.Variant) *localhbase.Server {
	lease, err := localhbase.AcquireLease(t.Context(), localhbase.Options{Dir: t.TempDir(), Variant: variant})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := lease.Release(); err != nil {
			t.Error(err)
		}
	})
	return lease.Server
}

func TestVersions(t *testing.T) {
	hbasetest.SkipUnlessLong(t)
	for _, version := range localhbase.ListVersions() {
		t.Run(version, func(t *testing.T) { testVersion(t, version) })
	}
	const isolatedVersion, isolationVariable = "2.2.7", "HBRUN_TEST_IN_NAMESPACE"
	t.Run(isolatedVersion, func(t *testing.T) {
		if os.Getenv(isolationVariable) != "" {
			testVersion(t, isolatedVersion)
			return
		}
		unshare := []string{"unshare", "--map-root-user", "--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}
		if output, err := exec.Command(unshare[0], append(unshare[1:], "true")...).CombinedOutput(); err != nil {
			t.Skipf("skipped: this version listens on every interface, and no network namespace is available: %v %s", err, output)
		}
		// Maven cannot download inside the namespace.
		if _, err := localhbase.FindServerRuntime(t.Context(), nil, isolatedVersion); err != nil {
			t.Fatal(err)
		}
		child := exec.CommandContext(t.Context(), unshare[0], append(unshare[1:], os.Args[0], "-test.v", "-test.run=^TestVersions$/^"+isolatedVersion+"$")...)
		child.Env = append(os.Environ(), isolationVariable+"=true")
		output, err := child.CombinedOutput()
		t.Logf("%s", output)
		if err != nil {
			t.Error(err)
		}
	})
}

// isDocumentedDifference reports whether step, the last of scenario, may have another result on version than on the engine.
func isDocumentedDifference(version hbase.Version, scenario, step string) bool {
	if !version.HasChange(hbase.Change{{Major: 2, Minor: 4}}) && strings.Contains(scenario, "- append:") && strings.Contains(step, "time_range") {
		return true
	}
	if version.HasChange(hbase.ColumnSkipHints) {
		return strings.Contains(step, "ColumnPrefixFilter") || strings.Contains(step, "ColumnRangeFilter")
	}
	reversedTagsFix := hbase.Change{{Major: 2, Minor: 4, Patch: 17}, {Major: 2, Minor: 5, Patch: 4}}
	fuzzyRowFix := hbase.Change{{Major: 2, Minor: 5, Patch: 11}, {Major: 2, Minor: 6, Patch: 2}}
	return !version.HasChange(reversedTagsFix) && strings.Contains(step, "reversed: true") ||
		!version.HasChange(fuzzyRowFix) && strings.Contains(step, "FuzzyRowFilter")
}

func testVersion(t *testing.T, version string) {
	parsed, err := hbase.ParseVersion(version)
	if err != nil {
		t.Fatal(err)
	}
	server := startVariant(t, localhbase.Variant{Version: version})
	url := "zk://" + server.ZK
	t.Run("bootstrap servers", func(t *testing.T) {
		site, err := siteconfig.ReadFile(filepath.Join(server.GetConfDir(), siteconfig.FileName))
		if err != nil {
			t.Fatal(err)
		}
		for address, firstVersion := range map[string]hbase.Version{"localhost:" + site["hbase.master.port"]: {Major: 2, Minor: 3}, server.RegionServer: {Major: 2, Minor: 5}} {
			args := []string{"run", writeScenario(t, smokeScenario), "--target", "hbase+rpc://" + address}
			if parsed.HasChange(hbase.Change{firstVersion}) {
				requireExitStatus(t, 0, args...)
			} else {
				assertContains(t, requireExitStatus(t, 3, args...), "has no connection registry")
			}
		}
	})
	t.Run("scenarios", func(t *testing.T) {
		output := requireExitStatus(t, 0, "run", "../../scenarios", "--jobs", "6", "--target", url)
		if !strings.Contains(output, "HBase "+version) {
			t.Errorf("the output does not name HBase %s:\n%s", version, output)
		}
		t.Log(output[max(0, len(output)-200):])
	})
	t.Run("codecs", func(t *testing.T) {
		path := writeScenario(t, `{name: codecs, steps: [{load: {table: t, from: {repeat: 8000}}}, {flush: t}, {scan: {table: t}, expect: {count: 8000}}],
  tables: {t: {families: {a: {compression: LZ4}, b: {compression: ZSTD}, c: {compression: SNAPPY}}, rowkey: "${i}", cells: {"a:q": x, "b:q": x, "c:q": x}}}}`)
		expectedStatus := 0
		if !parsed.HasChange(hbase.Change{{Major: 2, Minor: 5}}) { // older versions have only native codecs
			expectedStatus = 3
		}
		requireExitStatus(t, expectedStatus, "run", path, "--target", url)
	})
	t.Run("conform", func(t *testing.T) {
		var out strings.Builder
		args := []string{"conform", "--reference", url, "--reads", "3000", "--ignore-scanned", "--out", t.TempDir()}
		if status := executeCommand(t.Context(), &app{stdout: &out, stderr: &out}, args); status > 1 {
			t.Errorf("exit status is %d, expected 0 or 1", status)
		}
		t.Log(&out)
		for _, match := range regexp.MustCompile(`the targets differ on\n(.*)(?s:.*?)hbrun run (\S+)`).FindAllStringSubmatch(out.String(), -1) {
			if scenario, _ := os.ReadFile(match[2]); !isDocumentedDifference(parsed, string(scenario), match[1]) {
				t.Errorf("docs/versions.md does not list the difference on the last step of\n%s", scenario)
			}
		}
	})
	t.Run("reversed scan with a column filter", func(t *testing.T) {
		path := writeScenario(t, `{name: reversed, tables: {t: {families: [f]}}, steps: [
  {put: {table: t, row: a, cells: {"f:a": x, "f:b": x}}},
  {scan: {table: t, reversed: true, filter: "PrefixFilter('a') AND ColumnPrefixFilter('b')"}, expect: {count: 1}}]}`)
		if !parsed.HasChange(hbase.ColumnSkipHints) {
			requireExitStatus(t, 0, "run", path, "--target", url)
		} else if output := requireExitStatus(t, 3, "run", path, "--target", url); !strings.Contains(output, "ColumnPrefixFilter in a reversed scan") {
			t.Errorf("the output does not name the filter:\n%s", output)
		}
	})
}

func TestVersionsSurviveSuspension(t *testing.T) {
	hbasetest.SkipUnlessLong(t)
	server := startVariant(t, localhbase.Variant{RegionServerCount: 2})
	stopErr := syscall.Kill(server.GetPID(), syscall.SIGSTOP)
	time.Sleep(50 * time.Second) // by default, ZooKeeper limits a session timeout to 40 s
	if err := errors.Join(stopErr, syscall.Kill(server.GetPID(), syscall.SIGCONT)); err != nil {
		t.Fatal(err)
	}
	requireExitStatus(t, 0, "run", "../../scenarios/pitfalls", "--target", "zk://"+server.ZK)
}

func TestOtherVersionIsDownloadedToEmptyCache(t *testing.T) {
	hbasetest.SkipUnlessLong(t)
	t.Setenv(localhbase.JarCacheVariable, filepath.Join(t.TempDir(), "new directory"))
	t.Setenv(localhbase.DirVariable, t.TempDir())
	assertContains(t, requireExitStatus(t, 0, "run", writeScenario(t, smokeScenario), "--target", "local?version=2.5"), "HBase 2.5.13")
}
