package security

import (
	"bytes"
	"crypto"
	"crypto/sha1"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
)

// A store is the content of a key store or a trust store.
type store struct {
	privateKey crypto.PrivateKey
	// certificates are the chain of privateKey, or the trusted certificates.
	certificates []*x509.Certificate
}

var errWrongPassword = errors.New("the password is missing or wrong")

// readStore returns nil if site has no location for the store.
func readStore(site siteconfig.Properties, prefix string, isKeyStore bool) (*store, error) {
	path, err := site.GetResolvedValue(prefix+".location", "")
	if path == "" {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s.location: %w", prefix, err)
	}
	// The extension is no evidence of the format: keytool writes PKCS12 to a file named .jks, and Java reads it.
	decode := decodePEM
	if bytes.HasPrefix(content, []byte("\xFE\xED\xFE\xED")) {
		decode = decodeJKS
	} else if bytes.HasPrefix(content, []byte("\x30\x82")) || bytes.HasPrefix(content, []byte("\x30\x83")) {
		decode = decodePKCS12
	}
	s, err := decode(content, site.GetValue(prefix+".password", ""), isKeyStore)
	switch {
	case errors.Is(err, errWrongPassword):
		return nil, fmt.Errorf("cannot open %s: %w; set %s.password, for example to ${env.STORE_PASSWORD}", path, err, prefix)
	case err != nil:
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	case len(s.certificates) == 0:
		return nil, fmt.Errorf("%s has no certificate; %s.location must be a PEM, PKCS12 or JKS file", path, prefix)
	case isKeyStore && s.privateKey == nil:
		return nil, fmt.Errorf("%s has no private key; a PEM key store is one file with the key and its certificates", path)
	}
	return &s, nil
}

func decodePEM(content []byte, password string, isKeyStore bool) (s store, err error) {
	content = bytes.TrimPrefix(content, []byte("\uFEFF"))
	for block, rest := pem.Decode(content); block != nil && err == nil; block, rest = pem.Decode(rest) {
		switch {
		case block.Type == "CERTIFICATE":
			err = s.addCertificate(block.Bytes)
		case isKeyStore && s.privateKey == nil && strings.HasSuffix(block.Type, "PRIVATE KEY"):
			s.privateKey, err = decodePEMKey(block, password)
		}
	}
	return s, err
}

func decodePEMKey(block *pem.Block, password string) (crypto.PrivateKey, error) {
	switch block.Type {
	case "RSA PRIVATE KEY":
		return x509.ParsePKCS1PrivateKey(block.Bytes)
	case "EC PRIVATE KEY":
		return x509.ParseECPrivateKey(block.Bytes)
	case "ENCRYPTED PRIVATE KEY":
		key, err := pkcs8.ParsePKCS8PrivateKey(block.Bytes, []byte(password))
		if err != nil && (password == "" || strings.Contains(err.Error(), "incorrect password")) {
			err = errWrongPassword
		}
		return key, err
	}
	return x509.ParsePKCS8PrivateKey(block.Bytes)
}

func (s *store) addCertificate(encoded []byte) error {
	certificate, err := x509.ParseCertificate(encoded)
	s.certificates = append(s.certificates, certificate)
	return err
}

func decodePKCS12(content []byte, password string, isKeyStore bool) (s store, err error) {
	if !isKeyStore {
		s.certificates, err = pkcs12.DecodeTrustStore(content, password)
	}
	if isKeyStore || err != nil { // as in Java, a key store can be its own trust store
		var leaf *x509.Certificate
		s.privateKey, leaf, s.certificates, err = pkcs12.DecodeChain(content, password)
		s.certificates = slices.Insert(s.certificates, 0, leaf)
	}
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		err = errWrongPassword
	}
	return s, err
}

func decodeJKS(content []byte, password string, isKeyStore bool) (s store, _ error) {
	if end := len(content) - sha1.Size; !isKeyStore && password == "" && end > 0 {
		// Java skips the digest of a trust store without a password. The library always verifies it.
		digest := sha1.Sum(slices.Concat([]byte("Mighty Aphrodite"), content[:end])) // the format's salt
		copy(content[end:], digest[:])
	}
	entries := keystore.New(keystore.WithOrderedAliases())
	err := entries.Load(bytes.NewReader(content), []byte(password))
	if err != nil && strings.Contains(err.Error(), "invalid digest") {
		return s, errWrongPassword
	} else if err != nil {
		return s, errors.New("it is not a complete JKS file")
	}
	for _, alias := range entries.Aliases() {
		trusted, trustedErr := entries.GetTrustedCertificateEntry(alias)
		chain, chainErr := entries.GetPrivateKeyEntryCertificateChain(alias)
		switch {
		case !isKeyStore && trustedErr == nil:
			chain = []keystore.Certificate{trusted.Certificate}
		case chainErr != nil || s.privateKey != nil:
			continue
		case isKeyStore:
			entry, err := entries.GetPrivateKeyEntry(alias, []byte(password))
			if err != nil {
				return s, errWrongPassword
			}
			if s.privateKey, err = x509.ParsePKCS8PrivateKey(entry.PrivateKey); err != nil {
				return s, err
			}
		default:
			chain = chain[:min(1, len(chain))]
		}
		for _, certificate := range chain {
			if err := s.addCertificate(certificate.Content); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}
