package connect

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openSession(t *testing.T, name string) (target.Target, target.Session) {
	t.Helper()
	backend, err := OpenTarget(t.Context(), name, Options{})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, backend.Close()) })
	session, err := backend.OpenSession(t.Context(), target.SessionOptions{ID: strings.ToLower(rand.Text())})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, session.Close(context.Background())) })
	return backend, session
}

func TestValidateTarget(t *testing.T) {
	confDir := t.TempDir()
	requireNoError(t, os.WriteFile(filepath.Join(confDir, siteconfig.FileName), []byte(`<configuration><property name="hbase.zookeeper.quorum" value="a"/></configuration>`), 0o644))
	for _, name := range []string{"", "embedded", "local", "zk://a,b:2181/x", "hbase+rpc://a:1,b:2?conf=" + confDir, "thrift://a?version=2", confDir, filepath.Join(confDir, siteconfig.FileName)} {
		if err := ValidateTarget(name); err != nil {
			t.Errorf("%q: %v", name, err)
		}
	}
	for name, expected := range map[string]string{
		"embedde":                    `did you mean "embedded"?`,
		"Local":                      `did you mean "local"?`,
		"localhost":                  `did you mean "local"?`,
		"host:2181":                  `did you mean "zk://host:2181"?`,
		"host:9090":                  `did you mean "thrift://host:9090"?`,
		"host:16000":                 `did you mean "hbase+rpc://host:16000"?`,
		"rpc://host":                 `did you mean "hbase+rpc://host"?`,
		"hbase+zk://host":            `did you mean "zk://host"?`,
		"thrift://host?conf=missing": "no such file",
		"zk:/host":                   `did you mean "zk://host"?`,
		"zookeeper://host":           `did you mean "zk://host"?`,
		"thirft://host":              `did you mean "thrift://host"?`,
		"thrift2://host":             `did you mean "thrift://host?version=2"?`,
		"http://host":                "expected embedded, local,",
		"staging":                    "expected embedded, local,",
		"zk://":                      "is not a host",
		"thrift://host?compact":      "did you mean protocol=compact?",
		"elsewhere/hbase-site.xml":   "no such file",
		t.TempDir():                  siteconfig.FileName + ": no such file",
	} {
		errtest.AssertErrorContains(t, ValidateTarget(name), expected)
	}
}

func TestEachTargetFormExportsClusterAddress(t *testing.T) {
	server, endpoint := hbasetest.GetSharedServer(t), hbasetest.GetSharedGateway(t, thriftconfig.Options{})
	zk, conf, thrift := "HBRUN_ZK="+server.ZK, "HBASE_CONF_DIR="+server.GetConfDir(), "HBRUN_THRIFT="+endpoint.Address
	for name, expected := range map[string][]string{
		Local: {zk, conf, thrift}, server.GetURL(): {zk}, server.GetConfDir(): {zk, conf}, endpoint.FormatURL(): {thrift},
	} {
		_, session := openSession(t, name)
		environment, err := session.GetEnvironment()
		requireNoError(t, err)
		for _, pair := range expected {
			if !slices.Contains(environment, pair) {
				t.Errorf("target %s: environment %q does not contain %s", name, environment, pair)
			}
		}
	}
}

func TestShadowOptionWrapsTarget(t *testing.T) {
	for _, isShadow := range []bool{false, true} {
		backend, err := OpenTarget(t.Context(), Embedded, Options{Shadow: isShadow})
		requireNoError(t, err)
		if actual := fmt.Sprintf("%T", backend); strings.HasPrefix(actual, "*shadow.") != isShadow {
			t.Errorf("with Shadow=%v, the target is a %s", isShadow, actual)
		}
		requireNoError(t, backend.Close())
	}
}

func TestLocalServerStopsOnCloseUnlessTablesAreKept(t *testing.T) {
	hbasetest.FindRuntime(t)
	t.Setenv(localhbase.DirVariable, t.TempDir())
	for _, keep := range []bool{false, true} {
		backend, err := OpenTarget(t.Context(), Local, Options{})
		requireNoError(t, err)
		session, err := backend.OpenSession(t.Context(), target.SessionOptions{ID: "run", Keep: keep})
		requireNoError(t, err)
		requireNoError(t, session.Close(t.Context()))
		requireNoError(t, backend.Close())
		wasRunning, err := localhbase.StopServer(t.Context(), localhbase.Options{})
		if err != nil || wasRunning != keep {
			t.Errorf("with Keep=%v, StopServer returned %v, %v", keep, wasRunning, err)
		}
	}
}
