package security

import (
	"crypto/x509"
	"encoding/pem"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/youmark/pkcs8"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

const storePassword = "secret-password"

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSite(prefix, path, password string) siteconfig.Properties {
	return siteconfig.Properties{prefix + ".location": path, prefix + ".password": password}
}

// writeStores creates one key and its certificate in each format. keytool writes the binary formats.
func writeStores(t *testing.T) (directory string, certificate *x509.Certificate) {
	if _, err := exec.LookPath("keytool"); testing.Short() || err != nil && os.Getenv("CI") != "true" {
		t.Skip("skipped: requires the JDK's keytool, and does not run under -short")
	}
	directory = t.TempDir()
	runKeytool := func(arguments string) {
		keytool := exec.CommandContext(t.Context(), "keytool", strings.Fields(arguments+" -J-XX:TieredStopAtLevel=1 -noprompt -storepass "+storePassword)...)
		keytool.Dir = directory
		if output, err := keytool.CombinedOutput(); err != nil {
			t.Fatalf("keytool %s: %v\n%s", arguments, err, output)
		}
	}
	runKeytool("-genkeypair -keyalg EC -dname CN=client -keystore pkcs12-key.jks")
	runKeytool("-importkeystore -srckeystore pkcs12-key.jks -srcstorepass " + storePassword + " -destkeystore key.jks -deststoretype JKS")
	s, err := readStore(newSite(KeyStorePrefix, filepath.Join(directory, "pkcs12-key.jks"), storePassword), KeyStorePrefix, true)
	requireNoError(t, err)
	certificate = s.certificates[0]
	certificatePEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})
	encryptedKey, err := pkcs8.MarshalPrivateKey(s.privateKey, []byte(storePassword), nil)
	requireNoError(t, err)
	keyPEM := slices.Concat(certificatePEM, pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: encryptedKey}))
	requireNoError(t, os.WriteFile(filepath.Join(directory, "trust.pem"), certificatePEM, 0o600))
	requireNoError(t, os.WriteFile(filepath.Join(directory, "key.pem"), []byte("\uFEFF"+strings.ReplaceAll(string(keyPEM), "\n", "\r\n")), 0o600))
	runKeytool("-importcert -file trust.pem -keystore trust.p12")
	runKeytool("-importcert -file trust.pem -keystore trust.jks -storetype JKS")
	return directory, certificate
}

func TestLoadTLSConfigReadsEveryStoreFormat(t *testing.T) {
	directory, certificate := writeStores(t)
	expectedRoots := x509.NewCertPool()
	expectedRoots.AddCert(certificate)
	keyStores := []string{"pkcs12-key.jks", "key.jks", "key.pem"}
	for _, name := range keyStores {
		path := filepath.Join(directory, name)
		config, err := LoadTLSConfig(newSite(KeyStorePrefix, path, storePassword))
		requireNoError(t, err)
		if actual := config.Certificates[0]; actual.PrivateKey == nil || len(actual.Certificate) != 1 || !slices.Equal(actual.Certificate[0], certificate.Raw) {
			t.Errorf("%s: expected the key and its certificate", name)
		}
		for _, password := range []string{"", "wrong-" + storePassword} {
			_, err = LoadTLSConfig(newSite(KeyStorePrefix, path, password))
			errtest.AssertErrorContains(t, err, name+": the password is missing or wrong; set hbase.rpc.tls.keystore.password")
			if strings.Contains(err.Error(), storePassword) {
				t.Errorf("%s: the error contains the password: %v", name, err)
			}
		}
	}
	for _, name := range append(keyStores, "trust.pem", "trust.p12", "trust.jks") {
		config, err := LoadTLSConfig(newSite(TrustStorePrefix, filepath.Join(directory, name), storePassword))
		if err != nil || !config.RootCAs.Equal(expectedRoots) {
			t.Errorf("%s as a trust store: %v; expected exactly its certificate", name, err)
		}
	}
	if config, err := LoadTLSConfig(newSite(TrustStorePrefix, filepath.Join(directory, "trust.jks"), "")); err != nil || !config.RootCAs.Equal(expectedRoots) {
		t.Errorf("trust.jks without a password: %v; expected exactly its certificate", err)
	}
	_, err := LoadTLSConfig(newSite(KeyStorePrefix, filepath.Join(directory, "trust.pem"), ""))
	errtest.AssertErrorContains(t, err, "has no private key")

	for _, name := range keyStores {
		content, err := os.ReadFile(filepath.Join(directory, name))
		requireNoError(t, err)
		truncatedPath := filepath.Join(directory, "truncated")
		for _, size := range []int{0, 3, 20, len(content) / 2, len(content) - 30} {
			requireNoError(t, os.WriteFile(truncatedPath, content[:size], 0o600))
			_, err := LoadTLSConfig(newSite(KeyStorePrefix, truncatedPath, storePassword))
			errtest.AssertErrorContains(t, err, truncatedPath)
		}
	}
}

func TestLoadTLSConfigRejectsRevocationChecks(t *testing.T) {
	_, err := LoadTLSConfig(siteconfig.Properties{"hbase.rpc.tls.ocsp": "TRUE"})
	errtest.AssertErrorContains(t, err, "cannot check certificates for revocation")
}
