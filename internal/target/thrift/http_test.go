package thrift_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/target/thrift"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

func TestDialReportsHTTPResponses(t *testing.T) {
	t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "missing"))
	for _, test := range []struct {
		status              int
		usesTLS             bool
		challenge, expected string
	}{
		{http.StatusOK, false, "", "did not send a valid Thrift response"},
		{http.StatusOK, true, "", "does not use TLS; set the URL option transport=http"},
		{http.StatusFound, false, "", "HTTP status 302 Found; check that the port is the gateway's Thrift port"},
		{http.StatusBadGateway, false, "", "HTTP status 502 Bad Gateway"},
		{http.StatusUnauthorized, false, "Basic", "HTTP status 401 Unauthorized"},
		{http.StatusUnauthorized, false, "Negotiate", "requires Kerberos (SPNEGO): there is no Kerberos ticket cache"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, _ *http.Request) {
			response.Header().Set("Location", "/login")
			response.Header().Set("WWW-Authenticate", test.challenge)
			response.WriteHeader(test.status)
		}))
		_, err := thrift.Dial(t.Context(), thriftconfig.Endpoint{Address: server.Listener.Addr().String(), Options: thriftconfig.Options{HTTP: true, TLS: test.usesTLS}})
		errtest.AssertErrorContains(t, err, test.expected)
		server.Close()
	}
}
