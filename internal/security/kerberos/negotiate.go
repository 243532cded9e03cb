package kerberos

import (
	"context"
	"encoding/base64"
	"strings"

	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/spnego"
)

// NegotiateScheme is the HTTP authentication scheme of SPNEGO (RFC 4559).
const NegotiateScheme = "Negotiate"

// A Negotiation authenticates one HTTP request. gokrb5's HTTP client does not verify the server.
type Negotiation struct {
	// Authorization is the value of the request's Authorization header.
	Authorization string
	handshake     *Handshake
}

// StartNegotiation gets a ticket for the server's principal.
func (c *Client) StartNegotiation(ctx context.Context, principal string) (*Negotiation, error) {
	handshake, err := c.StartHandshake(ctx, principal, nil)
	if err != nil {
		return nil, err
	}
	token := spnego.SPNEGOToken{Init: true, NegTokenInit: spnego.NegTokenInit{MechTokenBytes: handshake.InitialToken}}
	token.NegTokenInit.MechTypes = append(token.NegTokenInit.MechTypes, gssapi.OIDKRB5.OID())
	encoded, err := token.Marshal()
	return &Negotiation{Authorization: NegotiateScheme + " " + base64.StdEncoding.EncodeToString(encoded), handshake: handshake}, err
}

// VerifyServer returns ErrUnprovenServer unless challenge, the response's WWW-Authenticate header,
// proves that the server has the key of its principal.
func (n *Negotiation) VerifyServer(challenge string) error {
	var token spnego.NegTokenResp
	encoded, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(challenge, NegotiateScheme+" "))
	if err != nil || convertPanic(func() error { return token.Unmarshal(encoded) }, ErrUnprovenServer) != nil {
		return ErrUnprovenServer
	}
	_, err = n.handshake.ProcessChallenge(token.ResponseToken)
	return err
}
