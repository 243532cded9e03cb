//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/security"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

// failoverScenario runs procedures on the master after each of two files appears.
const failoverScenario = `
tables: {t: {families: [f]}}
steps:
  - {exec: {command: [sh, -c, 'touch ready; until [ -e before ]; do sleep 0.05; done']}}
  - repeat: 3
    steps:
      - {put: {table: t, row: r, cells: {f:v: x}}}
      - {truncate: t}
  - {exec: {command: [sh, -c, 'until [ -e after ]; do sleep 0.05; done']}}
  - {put: {table: t, row: r, cells: {f:v: x}}}
  - {truncate: t}
  - {put: {table: t, row: s, cells: {f:v: y}}}
  - {scan: {table: t}, expect: {keys: [s]}}
`

func TestKerberizedClusterWithBackupMasters(t *testing.T) {
	// The session outlasts the timeout of the runs, so they observe a frozen master that is still registered.
	const timeoutOption = "timeout=10s"
	cluster := hbasetest.StartCluster(t, hbasetest.Options{
		Security: localhbase.Security{Kerberos: true}, BackupMasterCount: 2, Settings: map[string]string{"zookeeper.session.timeout": "30000"},
	})
	options := "?" + timeoutOption + "&conf=" + cluster.GetClientConfDir()
	t.Run("bulk load", func(t *testing.T) {
		withoutRootDir := writeClientSite(t, cluster.Server.Server, siteconfig.Properties{siteconfig.RootDir: "", security.RPCProtection: "integrity"})
		// The region server has another principal than the masters.
		for _, name := range []string{cluster.GetClientConfDir(), "hbase+rpc://" + cluster.RegionServer + "?conf=" + withoutRootDir} {
			requireExitStatus(t, 0, "run", writeScenario(t, smokeScenario), "--target", name)
		}
	})

	testFailover := func(t *testing.T, stopMaster func(localhbase.Process)) {
		masterIndex := cluster.FindActiveMaster(t)
		var runs []*process
		startRun := func(url string) {
			runs = append(runs, startProcess(t, failoverScenario, "run", "a.yaml", "--allow-exec", "--target", url+options))
		}
		createFiles := func(name string) {
			for _, run := range runs {
				mustSucceed(t, os.WriteFile(filepath.Join(run.Dir, name), nil, 0o600))
			}
		}
		startRun(cluster.GetURL())
		startRun("hbase+rpc://" + cluster.Masters[masterIndex])
		for _, run := range runs {
			waitUntil(t, "the run has created its table", func() bool {
				_, err := os.Stat(filepath.Join(run.Dir, "ready"))
				return err == nil
			})
		}
		createFiles("before")
		time.Sleep(300 * time.Millisecond) // so that a procedure is probably running
		stopMaster(cluster.FindMaster(t, masterIndex))
		startRun(cluster.GetURL())
		startRun("hbase+rpc://" + strings.Join(cluster.Masters, ","))
		createFiles("before")
		createFiles("after")
		for _, run := range runs {
			t.Log(run.expectExitStatus(t, 0))
		}
		assertContains(t, requireExitStatus(t, 0, "clean", "--target", cluster.GetClientConfDir()), "nothing to remove")
	}
	killMaster := func(master localhbase.Process) { mustSucceed(t, cluster.KillProcess(master)) }
	t.Run("the active master is killed", func(t *testing.T) { testFailover(t, killMaster) })
	t.Run("the active master freezes", func(t *testing.T) {
		testFailover(t, func(master localhbase.Process) { hbasetest.FreezeProcess(t, master) })
	})
	t.Run("the last master is killed", func(t *testing.T) {
		killMaster(cluster.FindMaster(t, cluster.FindActiveMaster(t)))
		for _, url := range []string{cluster.GetURL(), "hbase+rpc://" + cluster.RegionServer} {
			output := requireExitStatus(t, 3, "run", writeScenario(t, smokeScenario), "--target", url+options)
			if !strings.Contains(output, "master") || strings.Contains(output, "did not recover") {
				t.Errorf("expected an error about the master, without waiting for a failover:\n%s", output)
			}
		}
	})
}
