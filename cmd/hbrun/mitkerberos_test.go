//go:build unix

package main

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/keytab"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/security"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

// A mitKDC has the principals hbase/localhost, HTTP/localhost, user and short. The tickets of short
// expire after shortLifetime.
type mitKDC struct{ directory string }

const shortLifetime = 10 * time.Second

func (k mitKDC) getFile(name string) string { return filepath.Join(k.directory, name) }

func runTool(t *testing.T, name string, args ...string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", name, err, output)
	}
}

// startMITKDC points KRB5_CONFIG to the new KDC.
func startMITKDC(t *testing.T) mitKDC {
	if _, err := exec.LookPath("krb5kdc"); err != nil {
		t.Skip("skipped: MIT Kerberos is not installed:", err)
	}
	k := mitKDC{t.TempDir()}
	configFile, address := k.writeConfig(t, "krb5.conf")
	t.Setenv("KRB5_CONFIG", configFile)
	t.Setenv("KRB5_KDC_PROFILE", configFile)
	t.Setenv("KRB5CCNAME", k.getFile("missing"))
	runTool(t, "kdb5_util", "create", "-s", "-P", "master password")
	for principal, lifetime := range map[string]time.Duration{"hbase/localhost": time.Hour, "HTTP/localhost": time.Hour, "user": time.Hour, "short": shortLifetime} {
		runTool(t, "kadmin.local", "addprinc", "-randkey", "+requires_preauth", "-maxlife", fmt.Sprint(lifetime.Seconds(), "s"), principal)
		runTool(t, "kadmin.local", "ktadd", "-k", k.getFile(strings.TrimSuffix(principal, "/localhost")+".keytab"), principal)
	}
	startKDCProcess(t, configFile, address)
	return k
}

// writeConfig returns one file for both the KDC at address and its clients.
func (k mitKDC) writeConfig(t *testing.T, name string) (path, address string) {
	ports, err := localhbase.FindFreePorts(1)
	mustSucceed(t, err)
	path, address = k.getFile(name), net.JoinHostPort(localhbase.Loopback, ports[0])
	mustSucceed(t, os.WriteFile(path, fmt.Appendf(nil, `[libdefaults]
default_realm = %[1]s
dns_lookup_kdc = false
dns_canonicalize_hostname = false
[realms]
%[1]s = {
kdc = %[2]s
kdc_listen = %[2]s
kdc_tcp_listen = %[2]s
database_name = %[3]s/principal
key_stash_file = %[3]s/stash
max_renewable_life = 1h
supported_enctypes = aes256-cts-hmac-sha384-192:normal aes256-cts-hmac-sha1-96:normal
}
[logging]
default = FILE:%[3]s/log
`, localhbase.Realm, address, k.directory), 0o600))
	return path, address
}

func startKDCProcess(t *testing.T, configFile, address string, args ...string) {
	kdc := exec.CommandContext(t.Context(), "krb5kdc", append(args, "-n")...)
	kdc.Env = append(kdc.Environ(), "KRB5_CONFIG="+configFile, "KRB5_KDC_PROFILE="+configFile)
	mustSucceed(t, kdc.Start())
	t.Cleanup(func() { _ = kdc.Wait() }) // the context has killed it
	waitUntil(t, "the KDC listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}

func waitUntil(t *testing.T, description string, isDone func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !isDone(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting until " + description)
		}
	}
}

// createTicketCache runs kinit, and points KRB5CCNAME to its result.
func (k mitKDC) createTicketCache(t *testing.T, principal string, args ...string) (path string) {
	path = filepath.Join(t.TempDir(), "cache")
	t.Setenv("KRB5CCNAME", "FILE:"+path)
	runTool(t, "kinit", append(args, "-k", "-t", k.getFile(principal+".keytab"), principal)...)
	return path
}

// readSecrets returns the keys and tickets in a PEM store, a keytab or a ticket cache.
func readSecrets(t *testing.T, path string) (secrets [][]byte) {
	content, err := os.ReadFile(path)
	mustSucceed(t, err)
	switch filepath.Ext(path) {
	case ".pem":
		key, _ := pem.Decode(content)
		return [][]byte{key.Bytes}
	case ".keytab":
		keys := keytab.New()
		mustSucceed(t, keys.Unmarshal(content))
		for _, entry := range keys.Entries {
			secrets = append(secrets, entry.Key.KeyValue)
		}
		return secrets
	}
	var cache credentials.CCache
	mustSucceed(t, cache.Unmarshal(content))
	for _, entry := range cache.GetEntries() {
		secrets = append(secrets, entry.Key.KeyValue, entry.Ticket)
	}
	return secrets
}

// requireSecurityFailure verifies that a run exits with status 3, and that neither its output nor its
// reports contain the start of a secret of secretFile. A failure that is retried blocks the test.
func requireSecurityFailure(t *testing.T, scenario, targetName, secretFile string) (output string) {
	t.Helper()
	if !strings.Contains(targetName, "://") {
		site, err := siteconfig.ReadFile(siteconfig.ResolveSiteFile(targetName))
		mustSucceed(t, err)
		targetName = "zk://" + localhbase.Loopback + ":" + site[siteconfig.ZooKeeperClientPort] + "?timeout=1h&conf=" + targetName
	}
	reportFile := filepath.Join(t.TempDir(), "report.json")
	output = requireExitStatus(t, 3, "run", scenario, "--target", targetName, "--json", reportFile)
	report, _ := os.ReadFile(reportFile) // a run that cannot connect may write none
	for _, secret := range readSecrets(t, secretFile) {
		secret = secret[:12]
		for _, encoded := range []string{string(secret), hex.EncodeToString(secret), base64.StdEncoding.EncodeToString(secret), strings.Trim(fmt.Sprintf("%d", secret), "[]")} {
			if strings.Contains(output, encoded) || bytes.Contains(report, []byte(encoded)) {
				t.Errorf("the output or the report contains a secret of %s:\n%s", secretFile, output)
			}
		}
	}
	t.Log(output)
	return output
}

func TestMITKerberos(t *testing.T) {
	hbasetest.SkipUnlessLong(t)
	kdc := startMITKDC(t)
	t.Setenv(localhbase.JVMFlagsVariable, "-D"+security.KerberosConfigFile+"="+kdc.getFile("krb5.conf"))
	const principal = "hbase/_HOST@" + localhbase.Realm
	server := hbasetest.StartPrivateServer(t, hbasetest.Options{Settings: map[string]string{
		security.AuthenticationMethod: "kerberos", "hadoop.security.authentication": "kerberos", security.RPCProtection: "privacy",
		security.MasterPrincipal: principal, "hbase.master.keytab.file": kdc.getFile("hbase.keytab"),
		security.RegionServerPrincipal: principal, "hbase.regionserver.keytab.file": kdc.getFile("hbase.keytab"),
	}}).Server
	scenario := writeScenario(t, smokeScenario)
	writeKeytabSite := func(t *testing.T, user string, overrides siteconfig.Properties) string {
		overrides[security.ClientPrincipal] = user
		if overrides[security.ClientKeytab] == "" {
			overrides[security.ClientKeytab] = kdc.getFile(user + ".keytab")
		}
		return writeClientSite(t, server, overrides)
	}

	t.Run("kinit is sufficient", func(t *testing.T) {
		kdc.createTicketCache(t, "user")
		requireExitStatus(t, 0, "run", scenario, "--target", server.GetConfDir())
		t.Setenv("KRB5CCNAME", "DIR:"+t.TempDir())
		runTool(t, "kinit", "-k", "-t", kdc.getFile("user.keytab"), "user")
		requireExitStatus(t, 0, "run", scenario, "--target", server.GetConfDir())
	})

	t.Run("a run outlasts its ticket", func(t *testing.T) {
		// The flush opens a new connection, which requires a valid ticket.
		formatScenario := func(step string) string {
			return fmt.Sprintf("{tables: {t: {families: [f]}}, steps: [{put: {table: t, row: r, cells: {f:v: x}}}, {sleep: %v}, %s{flush: t}, {get: {table: t, row: r}, expect: {value: x}}]}", 3*shortLifetime, step)
		}
		withKeytab := startProcess(t, formatScenario(""), "run", "a.yaml", "--target", writeKeytabSite(t, "short", siteconfig.Properties{}))
		kdc.createTicketCache(t, "short", "-r", "1h")
		renewable := startProcess(t, formatScenario(""), "run", "a.yaml", "--target", server.GetConfDir())
		kdc.createTicketCache(t, "short", "-l", shortLifetime.String())
		replaced := startProcess(t, formatScenario("{exec: {command: [kinit, -k, -t, '"+kdc.getFile("short.keytab")+"', short]}}, "), "run", "a.yaml", "--allow-exec", "--target", server.GetConfDir())
		expiredCache := kdc.createTicketCache(t, "short", "-l", shortLifetime.String())
		expiring := startProcess(t, formatScenario(""), "run", "a.yaml", "--target", server.GetConfDir())
		for _, run := range []*process{withKeytab, renewable, replaced} {
			run.expectExitStatus(t, 0)
		}
		assertContains(t, expiring.expectExitStatus(t, 3), "run kinit")
		assertContains(t, requireSecurityFailure(t, scenario, server.GetConfDir(), expiredCache), "expired at")
	})

	t.Run("failures", func(t *testing.T) {
		skewedConfig, address := kdc.writeConfig(t, "skewed.conf")
		startKDCProcess(t, skewedConfig, address, "-T", "1800")
		keytabFile := kdc.getFile("user.keytab")
		content, err := os.ReadFile(keytabFile)
		mustSucceed(t, err)
		mustSucceed(t, os.WriteFile(kdc.getFile("truncated"), content[:len(content)-9], 0o600))
		for _, test := range []struct{ user, property, value, expected string }{
			{"user", security.KerberosConfigFile, skewedConfig, "the clocks of this machine and the KDC differ"},
			{"user", security.MasterPrincipal, "other/_HOST", "the KDC does not know that principal"},
			{"user", security.MasterPrincipal, "HTTP/_HOST", "check that hbase.master.kerberos.principal is the server's principal"},
			{"short", security.ClientKeytab, keytabFile, "its principals are user@"},
			{"user", security.ClientKeytab, kdc.directory, "cannot read the keytab"},
			{"user", security.ClientKeytab, kdc.getFile("truncated"), "is not a keytab, or is truncated"},
		} {
			assertContains(t, requireSecurityFailure(t, scenario, writeKeytabSite(t, test.user, siteconfig.Properties{test.property: test.value}), keytabFile), test.expected)
		}
		cache := kdc.createTicketCache(t, "user")
		t.Setenv("KRB5_CONFIG", skewedConfig)
		assertContains(t, requireSecurityFailure(t, scenario, server.GetConfDir(), cache), "the clocks of this machine and the KDC differ")
	})
}
