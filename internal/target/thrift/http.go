package thrift

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	apache "github.com/apache/thrift/lib/go/thrift"

	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/security"
	"github.com/hbrun/hbrun/internal/security/kerberos"
)

const errRequiresSPNEGO rejectionError = "requires Kerberos (SPNEGO)"

// An httpStatusError is a failure of the gateway or of a proxy, after which a call may have been executed.
type httpStatusError string

func (e httpStatusError) Error() string { return "responded with the HTTP status " + string(e) }

// An httpChannel posts each call as one request. It follows no redirect and uses no proxy, so a ticket
// reaches only the gateway. The library's HTTP transport hides the status and the headers.
type httpChannel struct {
	*credentials
	url       string
	transport *http.Transport
	// buffer contains the request, and then the response.
	buffer *apache.TMemoryBuffer
}

func newHTTPConnection(endpoint thriftconfig.Endpoint, c *credentials) *connection {
	location := url.URL{Scheme: "http", Host: endpoint.Address, Path: "/"}
	if endpoint.TLS {
		location.Scheme = "https"
	}
	channel := &httpChannel{
		credentials: c, url: location.String(), buffer: apache.NewTMemoryBuffer(),
		transport: &http.Transport{TLSClientConfig: c.tls, DisableCompression: true, ReadBufferSize: bufferSize, WriteBufferSize: bufferSize},
	}
	return &connection{channel: channel, protocol: newProtocol(endpoint, channel.buffer)}
}

func (h *httpChannel) Close() { h.transport.CloseIdleConnections() }

func (h *httpChannel) awaitResponse(ctx context.Context) error {
	// The transport may still read the body after an early response.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.url, bytes.NewReader(bytes.Clone(h.buffer.Bytes())))
	h.buffer.Reset()
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-thrift")
	var negotiation *kerberos.Negotiation
	if h.kerberos != nil { // the gateway has no sessions, so each request needs a new token
		negotiation, err = h.kerberos.StartNegotiation(ctx, h.serverPrincipal)
		if err != nil {
			return rejectionError("requires Kerberos: " + err.Error())
		}
		request.Header.Set("Authorization", negotiation.Authorization)
	}
	response, err := h.transport.RoundTrip(request)
	if err != nil {
		return convertTransportError(err)
	}
	defer func() { _ = response.Body.Close() }() // it is only read
	if err := h.checkResponse(response, negotiation); err != nil {
		return err
	}
	_, err = h.buffer.ReadFrom(io.LimitReader(response.Body, maxResponseSize))
	return err
}

func convertTransportError(err error) error {
	if problem := security.DescribeTLSError(err, "set the URL option transport=http"); problem != "" {
		return rejectionError(problem)
	}
	if strings.Contains(err.Error(), `malformed HTTP response "\x15\x03`) { // a TLS alert
		return errRequiresHTTPS
	}
	return err
}

func (h *httpChannel) checkResponse(response *http.Response, negotiation *kerberos.Negotiation) error {
	challenge := response.Header.Get("WWW-Authenticate")
	usesSPNEGO := strings.HasPrefix(challenge, kerberos.NegotiateScheme)
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized && usesSPNEGO && negotiation == nil:
		return errRequiresSPNEGO
	case status == http.StatusUnauthorized && usesSPNEGO:
		return h.newTicketRejectionError("HTTP status " + response.Status)
	case status >= http.StatusInternalServerError:
		return httpStatusError(response.Status)
	case status != http.StatusOK:
		return rejectionError(httpStatusError(response.Status).Error() + "; check that the port is the gateway's Thrift port, not that of a web UI")
	case negotiation == nil, h.tls != nil: // TLS has verified the server, which may be a proxy that omits the challenge
		return nil
	case usesSPNEGO:
		return negotiation.VerifyServer(challenge)
	case h.site.GetBool(security.AllowsSimpleFallback, false):
		return nil
	}
	return kerberos.ErrUnprovenServer
}
