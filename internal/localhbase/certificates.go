package localhbase

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"slices"
	"time"

	"software.sslmate.com/src/go-pkcs12"
)

// The PEM stores of a server with TLS.
const (
	authorityStoreName = "authority.pem"
	serverStoreName    = "server.pem"
	clientStoreName    = "client.pem"
)

// A Thrift gateway cannot read PEM, so this PKCS12 store has the content of serverStoreName.
const (
	gatewayStoreName     = "gateway.p12"
	gatewayStorePassword = "gateway" // required by the format; the directory's mode protects the key
)

// writeCertificates creates an authority and two key stores. Both certificates name the loopback host
// and allow both roles, because a server is its own client and also verifies a client's address.
func writeCertificates(directory string) error {
	authority := newCertificateTemplate("hbrun local authority")
	authority.IsCA, authority.BasicConstraintsValid, authority.KeyUsage = true, true, x509.KeyUsageCertSign
	authorityKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	encoded, err := x509.CreateCertificate(rand.Reader, authority, authority, authorityKey.Public(), authorityKey)
	if err != nil {
		return err
	}
	files := map[string][]byte{authorityStoreName: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: encoded})}
	for fileName, commonName := range map[string]string{serverStoreName: "hbase", clientStoreName: "hbrun"} {
		leaf := newCertificateTemplate(commonName)
		leaf.DNSNames, leaf.IPAddresses = []string{"localhost"}, []net.IP{net.ParseIP(Loopback)}
		leaf.KeyUsage, leaf.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		if err != nil {
			return err
		}
		encoded, certificateErr := x509.CreateCertificate(rand.Reader, leaf, authority, key.Public(), authorityKey)
		encodedKey, keyErr := x509.MarshalPKCS8PrivateKey(key)
		if err := errors.Join(certificateErr, keyErr); err != nil {
			return err
		}
		files[fileName] = slices.Concat(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey}), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: encoded}))
		if fileName == serverStoreName {
			files[gatewayStoreName], err = pkcs12.Modern.Encode(key, &x509.Certificate{Raw: encoded}, nil, gatewayStorePassword)
			if err != nil {
				return err
			}
		}
	}
	return writeFiles(directory, files)
}

func newCertificateTemplate(commonName string) *x509.Certificate {
	return &x509.Certificate{Subject: pkix.Name{CommonName: commonName}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0)}
}
