package native

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	krb5config "github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/security"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

// A securedServer requires Kerberos, and accepts both plaintext and mutual TLS.
type securedServer struct {
	hbasetest.Server
	config Config
}

func (s securedServer) overrideProperties(overrides siteconfig.Properties) Config {
	config := s.config
	config.Site = maps.Clone(config.Site)
	maps.Copy(config.Site, overrides)
	return config
}

func writeTemporaryFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	requireNoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func (s securedServer) readCredentialFile(t *testing.T, name string) []byte {
	content, err := os.ReadFile(s.GetCredentialFile(name))
	requireNoError(t, err)
	return content
}

// encodeTicketCache does what kinit does, except that it records the ticket's end time as endTime.
func (s securedServer) encodeTicketCache(t *testing.T, endTime time.Time) []byte {
	keys, keysErr := keytab.Load(s.GetCredentialFile("client.keytab"))
	requireNoError(t, keysErr)
	configuration, err := krb5config.Load(s.GetCredentialFile("krb5.conf"))
	requireNoError(t, err)
	user := client.NewWithKeytab("hbrun", localhbase.Realm, keys, configuration, client.DisablePAFXFAST(true))
	configuration.LibDefaults.DefaultTktEnctypeIDs = []int32{keys.Entries[0].Key.KeyType}
	request, err := messages.NewASReqForTGT(localhbase.Realm, configuration, user.Credentials.CName())
	requireNoError(t, err)
	response, err := user.ASExchange(localhbase.Realm, request, 0)
	requireNoError(t, err)
	ticket, err := response.Ticket.Marshal()
	requireNoError(t, err)

	cache := []byte{5, 4, 0, 0} // version 4, without header fields
	appendIntegers := func(values ...int64) {
		for _, value := range values {
			cache = binary.BigEndian.AppendUint32(cache, uint32(value))
		}
	}
	appendFields := func(fields ...string) {
		for _, field := range fields {
			appendIntegers(int64(len(field)))
			cache = append(cache, field...)
		}
	}
	for _, name := range []types.PrincipalName{response.CName, response.CName, response.Ticket.SName} {
		appendIntegers(int64(name.NameType), int64(len(name.NameString)))
		appendFields(append([]string{localhbase.Realm}, name.NameString...)...)
	}
	key, startTime := response.DecryptedEncPart.Key, response.DecryptedEncPart.AuthTime.Unix()
	cache = binary.BigEndian.AppendUint16(cache, uint16(key.KeyType))
	appendFields(string(key.KeyValue))
	appendIntegers(startTime, startTime, endTime.Unix(), 0)
	cache = append(cache, 0) // not a user-to-user ticket
	appendIntegers(0, 0, 0)  // flags, addresses and authorization data
	appendFields(string(ticket), "")
	return cache
}

func verifyReadsAndWrites(t *testing.T, config Config, options target.LoadOptions) {
	testTable, rows := createTable(t, config, "00001000"), rowSequence{rowCount: 2000, valueSize: 704}
	requireNoError(t, testTable.Load(t.Context(), rows.generateBlocks(nil), options))
	rows.verifyByScan(t, testTable, false, nil)
	rows.verifyByGets(t, testTable)
}

// assertDialFails also checks that the error is prompt, and that it contains none of secrets.
func assertDialFails(t *testing.T, config Config, expected string, secrets ...[]byte) {
	t.Helper()
	config.Timeout = time.Hour // an error that is retried would block the test
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	connected, err := Dial(ctx, config)
	if err == nil {
		requireNoError(t, connected.Close())
		t.Fatalf("Dial succeeded, expected an error that contains %q", expected)
	}
	errtest.AssertErrorContains(t, err, expected)
	for _, secret := range secrets {
		for _, encoded := range []string{string(secret), fmt.Sprintf("%x", secret), strings.Trim(fmt.Sprintf("%d", secret), "[]")} {
			if strings.Contains(err.Error(), encoded) {
				t.Errorf("the error contains a key: %v", err)
			}
		}
	}
}

func TestSecuredCluster(t *testing.T) {
	server := securedServer{Server: hbasetest.StartPrivateServer(t, hbasetest.Options{
		Security: localhbase.Security{Kerberos: true, TLS: true}, Settings: map[string]string{"hbase.server.netty.tls.supportplaintext": "true"},
		Gateways: []thriftconfig.Options{saslGateway, httpsGateway},
	})}
	config, err := ReadSiteFile(filepath.Join(server.GetClientConfDir(), siteconfig.FileName))
	requireNoError(t, err)
	server.config = config
	for _, protection := range []string{"authentication", "integrity", "privacy"} {
		t.Run(protection, func(t *testing.T) {
			verifyReadsAndWrites(t, server.overrideProperties(siteconfig.Properties{security.TLSEnabled: "false", security.RPCProtection: protection}), target.LoadOptions{})
		})
	}
	t.Run("bulk load under privacy and mutual TLS", func(t *testing.T) { verifyReadsAndWrites(t, server.config, target.LoadOptions{Bulk: true}) })
	t.Run("bootstrap servers", func(t *testing.T) {
		config, err := ParseURL("hbase+rpc://" + server.RegionServer + "?conf=" + server.GetClientConfDir())
		requireNoError(t, err)
		verifyReadsAndWrites(t, forbidZooKeeper(t, config, server.Server), target.LoadOptions{Bulk: true})
		config.Site = nil
		assertDialFails(t, config, "requires Kerberos authentication; pass the cluster's hbase-site.xml as --target or as the URL option conf")
	})
	t.Run("Thrift", func(t *testing.T) { testSecuredGateways(t, server) })
	t.Run("ticket cache", func(t *testing.T) { testTicketCache(t, server) })
	t.Run("Kerberos errors", func(t *testing.T) { testKerberosErrors(t, server) })
	t.Run("TLS errors", func(t *testing.T) { testTLSErrors(t, server) })
	t.Run("server without security", func(t *testing.T) {
		config := server.overrideProperties(nil)
		config.Quorum = getSharedConfig(t).Quorum
		config.Timeout = time.Second
		_, err := Dial(t.Context(), config)
		errtest.AssertErrorContains(t, err, "set hbase.client.netty.tls.enabled to false")
		config.Site[security.TLSEnabled], config.Timeout = "false", 0
		assertDialFails(t, config, "does not use Kerberos")
		config.Site[security.AllowsSimpleFallback] = "true"
		mustGet(t, createTable(t, config), "row", hbase.Query{})
	})
}

func testTicketCache(t *testing.T, server securedServer) {
	config := server.overrideProperties(siteconfig.Properties{security.ClientKeytab: "", security.ClientPrincipal: "", security.KerberosConfigFile: ""})
	t.Setenv("KRB5_CONFIG", server.GetCredentialFile("krb5.conf"))
	cache := server.encodeTicketCache(t, time.Now().Add(time.Hour))
	t.Setenv("KRB5CCNAME", "FILE:"+writeTemporaryFile(t, cache))
	verifyReadsAndWrites(t, config, target.LoadOptions{})

	t.Setenv("KRB5CCNAME", writeTemporaryFile(t, server.encodeTicketCache(t, time.Now().Add(-time.Minute))))
	assertDialFails(t, config, "the Kerberos ticket of "+localhbase.ClientPrincipal+" expired at")
	for _, size := range []int{0, 1, 30, len(cache) - 10} {
		t.Setenv("KRB5CCNAME", writeTemporaryFile(t, cache[:size]))
		assertDialFails(t, config, "is not a Kerberos ticket cache")
	}
	t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "missing"))
	assertDialFails(t, config, "run kinit")
}

func testKerberosErrors(t *testing.T, server securedServer) {
	content, keys := server.readCredentialFile(t, "client.keytab"), keytab.New()
	requireNoError(t, keys.Unmarshal(content))
	var secrets [][]byte
	outdated := string(content)
	for _, entry := range keys.Entries {
		secrets = append(secrets, entry.Key.KeyValue[:8])
		outdated = strings.Replace(outdated, string(entry.Key.KeyValue[8:]), strings.Repeat("x", len(entry.Key.KeyValue)-8), 1)
	}
	configuration := string(server.readCredentialFile(t, "krb5.conf"))
	closedPorts, err := localhbase.FindFreePorts(1)
	requireNoError(t, err)
	beforeKDC, _, _ := strings.Cut(configuration, "kdc = "+localhbase.Loopback)
	for _, test := range []struct{ property, value, expected string }{
		{security.AuthenticationMethod, "simple", "requires Kerberos authentication; pass the cluster's hbase-site.xml"},
		{security.ClientKeytab, filepath.Join(t.TempDir(), "missing"), "cannot read the keytab"},
		{security.ClientKeytab, writeTemporaryFile(t, content[:len(content)-5]), "is not a keytab, or is truncated"},
		{security.ClientKeytab, writeTemporaryFile(t, []byte(outdated)), "export the keytab again"},
		{security.ClientKeytab, "", "must be set together"},
		{security.ClientPrincipal, "ann", "no AES or RC4 key for ann@HBRUN.TEST; its principals are hbrun@HBRUN.TEST"},
		{security.MasterPrincipal, "", "Kerberos requires hbase.master.kerberos.principal"},
		{security.MasterPrincipal, "other/_HOST@" + localhbase.Realm, "ticket for other/localhost@HBRUN.TEST: the KDC does not know that principal"},
		{security.RegionServerPrincipal, "HTTP/_HOST@" + localhbase.Realm, "check that hbase.regionserver.kerberos.principal is the server's principal"},
		{security.RPCProtection, "auth-conf", `"auth-conf" is not authentication, integrity or privacy`},
		// The KDC's time has a resolution of one second, so it never equals the local time.
		{security.KerberosConfigFile, writeTemporaryFile(t, []byte("[libdefaults]\nclockskew = 0\n"+configuration)), "the clocks of this machine and the KDC differ"},
		{security.KerberosConfigFile, writeTemporaryFile(t, []byte(beforeKDC+"kdc = "+localhbase.Loopback+":"+closedPorts[0]+"\n}")), "the KDC is unreachable"},
	} {
		assertDialFails(t, server.overrideProperties(siteconfig.Properties{test.property: test.value}), test.expected, secrets...)
	}
}

func testTLSErrors(t *testing.T, server securedServer) {
	const keyStore, trustStore, verifiesHostName = security.KeyStorePrefix + ".location", security.TrustStorePrefix + ".location", "hbase.client.netty.tls.verify.server.hostname"
	otherCertificate := server.GetCredentialFile("client.pem")
	assertDialFails(t, server.overrideProperties(siteconfig.Properties{keyStore: ""}), "has a client certificate that the server trusts")
	assertDialFails(t, server.overrideProperties(siteconfig.Properties{trustStore: ""}), "has an untrusted certificate")
	assertDialFails(t, server.overrideProperties(siteconfig.Properties{trustStore: otherCertificate, verifiesHostName: "false"}), "has an untrusted certificate")

	// The certificate is for localhost, so it does not match another name of the same server.
	_, port, _ := net.SplitHostPort(server.RegionServer)
	callServer := func(site siteconfig.Properties) error {
		connected := &Target{config: server.overrideProperties(site)}
		connected.config.Timeout = time.Minute
		connected.config.Dial = func(ctx context.Context, _ string) (net.Conn, error) { return rpc.DialTCP(ctx, server.RegionServer) }
		defer func() { requireNoError(t, connected.Close()) }()
		options, err := connected.buildPoolOptions(t.Context())
		requireNoError(t, err)
		pool := rpc.NewPool(options)
		defer pool.Close()
		_, err = pool.Call(t.Context(), "alias.invalid:"+port, rpc.ClientService, rpc.ClientService.NewPingRequest())
		return err
	}
	site := siteconfig.Properties{security.RegionServerPrincipal: "hbase/localhost@" + localhbase.Realm}
	errtest.AssertErrorContains(t, callServer(site), "has a certificate for another host")
	site[verifiesHostName] = "false"
	requireNoError(t, callServer(site))
}
