package native

import (
	"context"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/security"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/thrift"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

// These gateways are tested here to share the secured server. The long tests cover all combinations.
var (
	saslGateway  = thriftconfig.Options{QOP: "privacy"}
	httpsGateway = thriftconfig.Options{Version2: true, HTTP: true, TLS: true}
)

func testSecuredGateways(t *testing.T, server securedServer) {
	dialGateway := func(gateway, options thriftconfig.Options, overrides siteconfig.Properties) (*thrift.Target, error) {
		endpoint, _ := server.FindGateway(gateway)
		endpoint.Options, endpoint.ConfPath = options, writeSiteDirectory(t, server.overrideProperties(overrides).Site)
		return thrift.Dial(t.Context(), endpoint)
	}
	verifyGateway := func(backend *thrift.Target, err error) {
		requireNoError(t, err)
		defer func() { requireNoError(t, backend.Close()) }()
		s, err := backend.OpenSession(t.Context(), target.SessionOptions{ID: newID()})
		requireNoError(t, err)
		defer func() { requireNoError(t, s.Close(context.Background())) }()
		testTable, err := s.OpenTable(t.Context(), newSchema("t", hbase.Private, 1))
		requireNoError(t, err)
		rows := rowSequence{rowCount: 500, valueSize: 704} // a batch exceeds one buffer, and thus one SASL frame
		requireNoError(t, testTable.Load(t.Context(), rows.generateBlocks(nil), target.LoadOptions{}))
		rows.verifyByScan(t, openTable(t, openSession(t, dialTarget(t, server.config), target.SessionOptions{}), newSchema(testTable.GetName(), hbase.Existing, 1)), false, nil)
		actual, _, err := testTable.Get(t.Context(), [][]byte{rows.formatKey(7)}, defaultQuery)
		requireNoError(t, err)
		assertEqual(t, formatCells(actual[0]), "00000007/="+rows.formatValue(rows.formatKey(7)))
	}
	verifyGateway(dialGateway(saslGateway, thriftconfig.Options{}, siteconfig.Properties{security.ThriftQOP: "privacy"}))
	// The gateway's challenge selects Kerberos, even if the configuration does not.
	verifyGateway(dialGateway(httpsGateway, httpsGateway, siteconfig.Properties{security.AuthenticationMethod: "simple"}))

	const realm = "/localhost@" + localhbase.Realm
	for _, test := range []struct {
		gateway, options thriftconfig.Options
		overrides        siteconfig.Properties
		expected         string
	}{
		{saslGateway, thriftconfig.Options{}, nil, "requires Kerberos (SASL); set the URL option qop"},
		{saslGateway, thriftconfig.Options{QOP: "integrity"}, nil, "offers only the protection privacy"},
		{saslGateway, thriftconfig.Options{Version2: true, QOP: "privacy"}, nil, "?qop=privacy&conf="},
		{saslGateway, saslGateway, siteconfig.Properties{security.ThriftPrincipal: "HTTP" + realm}, "rejected the Kerberos ticket for HTTP" + realm},
		{saslGateway, saslGateway, siteconfig.Properties{security.ThriftPrincipal: "other" + realm}, "the KDC does not know that principal"},
		{httpsGateway, httpsGateway, siteconfig.Properties{security.ThriftHTTPPrincipal: "hbase" + realm}, "rejected the Kerberos ticket for hbase" + realm},
		{httpsGateway, httpsGateway, siteconfig.Properties{security.TrustStorePrefix + ".location": ""}, "has an untrusted certificate"},
		{httpsGateway, thriftconfig.Options{HTTP: true}, nil, "set the URL option transport=https"},
		{httpsGateway, thriftconfig.Options{}, nil, "set the URL option transport=https"},
		{httpsGateway, saslGateway, nil, "set the URL option transport=https"},
	} {
		_, err := dialGateway(test.gateway, test.options, test.overrides)
		errtest.AssertErrorContains(t, err, test.expected)
	}
}
