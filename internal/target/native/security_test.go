package native

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

// startSecureMaster starts a master that has no credentials to complete its initialization, but
// already listens and rejects unauthenticated clients.
func startSecureMaster(t *testing.T, settings map[string]string) Config {
	hbasetest.FindRuntime(t)
	master := localhbase.NewMasterDaemon("-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir="+t.TempDir())
	master.ReadyText = "Active/primary master="
	lease, err := localhbase.AcquireLease(t.Context(), localhbase.Options{
		Dir: t.TempDir(), Settings: settings,
		Plan: func(*localhbase.Server) (localhbase.Plan, error) {
			return localhbase.Plan{Stages: [][]localhbase.Daemon{{master}}}, nil
		},
	})
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, lease.Release()) })
	return Config{Quorum: []string{lease.ZK}}
}

func TestDialReportsRequiredKerberos(t *testing.T) {
	_, err := Dial(t.Context(), startSecureMaster(t, map[string]string{"hbase.security.authentication": "kerberos"}))
	errtest.AssertErrorContains(t, err, "the master at localhost:")
	errtest.AssertErrorContains(t, err, "requires Kerberos authentication")
}

func TestDialReportsRequiredTLS(t *testing.T) {
	tlsServer := httptest.NewTLSServer(nil) // only its certificate is used
	tlsServer.Close()
	certificate := tlsServer.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	requireNoError(t, err)
	keyStore := filepath.Join(t.TempDir(), "server.pem")
	requireNoError(t, os.WriteFile(keyStore, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	), 0o600))

	_, err = Dial(t.Context(), startSecureMaster(t, map[string]string{
		"hbase.server.netty.tls.enabled": "true", "hbase.server.netty.tls.supportplaintext": "false",
		"hbase.rpc.tls.keystore.location": keyStore, "hbase.rpc.tls.truststore.location": keyStore,
	}))
	errtest.AssertErrorContains(t, err, "the master at localhost:")
	errtest.AssertErrorContains(t, err, "requires TLS")
}
