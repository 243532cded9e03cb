package rpc

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"

	"github.com/hbrun/hbrun/internal/security"
)

// startTLS verifies the server's certificate against host, which is the name that the server advertises.
func startTLS(ctx context.Context, socket net.Conn, config *tls.Config, host string) (net.Conn, error) {
	config = config.Clone()
	config.ServerName = host
	conn := tls.Client(socket, config)
	return conn, conn.HandshakeContext(ctx)
}

// ProbeTLS reports whether the server at address responds to a TLS ClientHello with TLS. A server that
// requires TLS closes a plaintext connection without an error, so only a probe can identify the cause.
func ProbeTLS(ctx context.Context, dial Dialer, address string) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	socket, err := dial(ctx, address)
	if err != nil {
		return false
	}
	defer func() { _ = socket.Close() }()
	host, _, _ := net.SplitHostPort(address)
	_, err = startTLS(ctx, socket, &tls.Config{}, host)
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return err == nil || isUntrusted || security.IsTLSAlert(err)
}
