//go:build unix

package main

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/security"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

// smokeScenario has requests and responses that exceed one buffer.
const smokeScenario = `
name: smoke
tables: {t: {families: [f, g], rowkey: '${i32(i)}', cells: {f:v: 'value ${i}', g:v: '${md5(string(i))}'}}}
data: {numbers: {repeat: 5000}}
steps:
  - {load: {table: t, from: numbers, bulk: '${supports("bulk load")}'}}
  - {scan: {table: t}, expect: {records: numbers}}
  - {put: {table: t, row: r, cells: {f:v: x}}}
  - {get: {table: t, row: r}, expect: {value: x}}
`

func mustSucceed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertContains(t *testing.T, output, expected string) {
	t.Helper()
	if !strings.Contains(output, expected) {
		t.Errorf("the output does not contain %q:\n%s", expected, output)
	}
}

// writeClientSite returns a directory with the server's client configuration and overrides.
func writeClientSite(t *testing.T, server *localhbase.Server, overrides siteconfig.Properties) (directory string) {
	site, err := siteconfig.ReadFile(siteconfig.ResolveSiteFile(server.GetClientConfDir()))
	mustSucceed(t, err)
	maps.Copy(site, overrides)
	content, err := site.EncodeXML()
	mustSucceed(t, err)
	directory = t.TempDir()
	mustSucceed(t, os.WriteFile(filepath.Join(directory, siteconfig.FileName), content, 0o600))
	return directory
}

// testGateways starts one gateway at a time for each Thrift version, and calls test with its endpoint.
func testGateways(t *testing.T, variant localhbase.Variant, gateways []thriftconfig.Options, test func(*testing.T, thriftconfig.Endpoint)) {
	for _, options := range gateways {
		for _, options.Version2 = range []bool{false, true} {
			t.Run(options.String(), func(t *testing.T) {
				lease, err := localhbase.AcquireLease(t.Context(), localhbase.Options{Variant: variant, Gateways: []thriftconfig.Options{options}})
				mustSucceed(t, err)
				defer func() {
					mustSucceed(t, lease.KillProcess(lease.Processes[len(lease.Processes)-1]))
					mustSucceed(t, lease.Release())
				}()
				endpoint, _ := lease.FindGateway(options)
				endpoint.ConfPath = lease.GetClientConfDir()
				requireExitStatus(t, 0, "run", writeScenario(t, smokeScenario), "--target", endpoint.FormatURL())
				test(t, endpoint)
			})
		}
	}
}

// startLocalVariant starts the server that the target local selects with variant's options.
func startLocalVariant(t *testing.T, variant localhbase.Variant) *localhbase.Server {
	t.Setenv(localhbase.DirVariable, t.TempDir())
	t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "missing"))
	lease, err := localhbase.AcquireLease(t.Context(), localhbase.Options{Variant: variant})
	mustSucceed(t, err)
	t.Cleanup(func() { mustSucceed(t, lease.Release()) })
	return lease.Server
}

func TestLocalServerWithKerberosAndTLS(t *testing.T) {
	hbasetest.SkipUnlessLong(t)
	variant := localhbase.Variant{Security: localhbase.Security{Kerberos: true, TLS: true}}
	server := startLocalVariant(t, variant)
	requireExitStatus(t, 0, "run", "../../scenarios", "--jobs", "6", "--target", "local?kerberos=true&tls=true")

	gateways := []thriftconfig.Options{{QOP: "authentication"}, {QOP: "integrity", Compact: true}, {QOP: "privacy"}, {HTTP: true}, {HTTP: true, TLS: true}}
	testGateways(t, variant, gateways, func(t *testing.T, endpoint thriftconfig.Endpoint) {
		endpoint.ConfPath = writeClientSite(t, server, siteconfig.Properties{security.ClientKeytab: "", security.ClientPrincipal: ""})
		assertContains(t, requireExitStatus(t, 3, "run", writeScenario(t, smokeScenario), "--target", endpoint.FormatURL()), "run kinit")
	})
}

func TestLocalServerWithMutualTLSOnly(t *testing.T) {
	hbasetest.SkipUnlessLong(t)
	variant := localhbase.Variant{Security: localhbase.Security{TLS: true}}
	server, scenario := startLocalVariant(t, variant), writeScenario(t, smokeScenario)
	rpcURL := "hbase+rpc://" + server.RegionServer
	for _, name := range []string{"local?tls=true", rpcURL + "?conf=" + server.GetClientConfDir(), "zk://" + server.ZK + "?conf=" + server.GetClientConfDir()} {
		requireExitStatus(t, 0, "run", scenario, "--target", name)
	}
	for name, expected := range map[string]string{
		rpcURL: "requires TLS",
		writeClientSite(t, server, siteconfig.Properties{security.KeyStorePrefix + ".location": ""}):   "has a client certificate that the server trusts",
		writeClientSite(t, server, siteconfig.Properties{security.TrustStorePrefix + ".location": ""}): "has an untrusted certificate",
	} {
		assertContains(t, requireSecurityFailure(t, scenario, name, server.GetCredentialFile("client.pem")), expected)
	}

	testGateways(t, variant, []thriftconfig.Options{{HTTP: true}, {HTTP: true, TLS: true}}, func(t *testing.T, endpoint thriftconfig.Endpoint) {
		expected := "has an untrusted certificate"
		if !endpoint.TLS {
			endpoint.HTTP, expected = false, "set the URL option transport=http"
		}
		endpoint.ConfPath = ""
		assertContains(t, requireExitStatus(t, 3, "run", scenario, "--target", endpoint.FormatURL()), expected)
	})
}

func TestGatewayWithoutKerberosIsRejected(t *testing.T) {
	hbasetest.SkipUnlessLong(t)
	kdc := startMITKDC(t)
	server := hbasetest.StartPrivateServer(t, hbasetest.Options{Gateways: []thriftconfig.Options{{}, {HTTP: true}}})
	site := siteconfig.Properties{security.AuthenticationMethod: "kerberos", security.ClientKeytab: kdc.getFile("user.keytab"), security.ClientPrincipal: "user"}
	runScenario := func(expectedStatus int, options thriftconfig.Options) string {
		endpoint, _ := server.FindGateway(options)
		endpoint.ConfPath = writeClientSite(t, server.Server, site)
		return requireExitStatus(t, expectedStatus, "run", writeScenario(t, smokeScenario), "--target", endpoint.FormatURL())
	}
	site[security.ThriftQOP] = "privacy"
	assertContains(t, runScenario(3, thriftconfig.Options{}), "does not use SASL")
	assertContains(t, runScenario(3, thriftconfig.Options{HTTP: true}), "did not prove that it has the key of HTTP/localhost")
	site[security.AllowsSimpleFallback] = "true"
	runScenario(0, thriftconfig.Options{HTTP: true})
}
