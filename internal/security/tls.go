package security

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
)

// The properties of HBase's TLS client.
const (
	TLSEnabled       = "hbase.client.netty.tls.enabled"
	verifiesHostName = "hbase.client.netty.tls.verify.server.hostname"
	enabledProtocols = "hbase.rpc.tls.enabledProtocols"
	// A store has the properties PREFIX.location and PREFIX.password.
	KeyStorePrefix   = "hbase.rpc.tls.keystore"
	TrustStorePrefix = "hbase.rpc.tls.truststore"
)

// LoadTLSConfig reads the stores that site names. Without a trust store, it trusts the system's authorities.
func LoadTLSConfig(site siteconfig.Properties) (*tls.Config, error) {
	for _, name := range []string{"hbase.rpc.tls.clr", "hbase.rpc.tls.ocsp"} { // "clr" is HBase's spelling
		if site.GetBool(name, false) {
			return nil, fmt.Errorf("%s is true, but hbrun cannot check certificates for revocation", name)
		}
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if protocols := site.GetValue(enabledProtocols, ""); protocols != "" && !strings.Contains(protocols, "TLSv1.2") {
		config.MinVersion = tls.VersionTLS13
	}
	keyStore, keyErr := readStore(site, KeyStorePrefix, true)
	trustStore, trustErr := readStore(site, TrustStorePrefix, false)
	if err := errors.Join(keyErr, trustErr); err != nil {
		return nil, err
	}
	if keyStore != nil {
		certificate := tls.Certificate{PrivateKey: keyStore.privateKey}
		for _, link := range keyStore.certificates {
			certificate.Certificate = append(certificate.Certificate, link.Raw)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	if trustStore != nil {
		config.RootCAs = x509.NewCertPool()
		for _, certificate := range trustStore.certificates {
			config.RootCAs.AddCert(certificate)
		}
	}
	if !site.GetBool(verifiesHostName, true) {
		// crypto/tls can disable only the entire verification, so the chain is verified here.
		config.InsecureSkipVerify = true
		config.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state.PeerCertificates, config.RootCAs) }
	}
	return config, nil
}

func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if _, err := chain[0].Verify(options); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}

// DescribeTLSError returns a predicate about the server, with the fix, if err is a failure of TLS, or
// else "". plaintextFix is the fix if the server does not use TLS.
func DescribeTLSError(err error, plaintextFix string) string {
	if hostErr, ok := errors.AsType[x509.HostnameError](err); ok {
		return "has a certificate for another host (" + hostErr.Error() + "); issue it for the name that clients use"
	}
	if verificationErr, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "has an untrusted certificate (" + verificationErr.Err.Error() + "); check its validity period, and that " + TrustStorePrefix + ".location has its authority"
	}
	if IsTLSAlert(err) {
		return "rejected the TLS connection (" + err.Error() + "); check that " + KeyStorePrefix + ".location has a client certificate that the server trusts and that names this host"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return "does not use TLS; " + plaintextFix
	}
	return ""
}

// IsTLSAlert reports whether err is an alert that the server has sent.
func IsTLSAlert(err error) bool {
	opError, isOpError := errors.AsType[*net.OpError](err)
	return isOpError && opError.Op == "remote error"
}
