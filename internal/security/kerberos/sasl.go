package kerberos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"
)

// A Protection is a SASL security layer. Its value is its bit in the negotiation of RFC 4752.
type Protection byte

// The protections, by Hadoop's names.
const (
	Authentication Protection = 1 << iota // only the handshake is protected
	Integrity
	Privacy
)

var protectionNames = map[Protection]string{Authentication: "authentication", Integrity: "integrity", Privacy: "privacy"}

func (p Protection) String() string {
	var names []string
	for _, layer := range []Protection{Authentication, Integrity, Privacy} {
		if p&layer != 0 {
			names = append(names, protectionNames[layer])
		}
	}
	return strings.Join(names, ",")
}

// ParseProtections parses a comma-separated list of names, in order of preference.
func ParseProtections(list string) (protections []Protection, _ error) {
	for name := range strings.SplitSeq(list, ",") {
		count := len(protections)
		for protection, known := range protectionNames {
			if strings.EqualFold(strings.TrimSpace(name), known) {
				protections = append(protections, protection)
			}
		}
		if len(protections) == count {
			return nil, fmt.Errorf("%q is not authentication, integrity or privacy", name)
		}
	}
	return protections, nil
}

// A Handshake is the client's side of one GSSAPI exchange. The protocol sends InitialToken, and then
// passes each of the server's two challenges to ProcessChallenge and sends the response.
type Handshake struct {
	InitialToken []byte

	accepted      []Protection
	sessionKey    types.EncryptionKey
	authenticator types.Authenticator
	context       *securityContext // nil until the server has proved its identity
	protection    Protection       // 0 until the handshake is complete
}

// StartHandshake gets a ticket for the server's principal. The handshake selects the first of accepted
// that the server offers.
func (c *Client) StartHandshake(ctx context.Context, principal string, accepted []Protection) (*Handshake, error) {
	ticket, key, err := c.fetchTicket(ctx, principal)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(aesKeyTypes, key.KeyType) {
		return nil, fmt.Errorf("the Kerberos ticket for %s has a session key of type %d, such as RC4 or DES, but hbrun supports only AES; enable AES for that principal", principal, key.KeyType)
	}
	contextFlags := []int{gssapi.ContextFlagMutual, gssapi.ContextFlagReplay, gssapi.ContextFlagSequence, gssapi.ContextFlagInteg, gssapi.ContextFlagConf}
	token, err := spnego.NewKRB5TokenAPREQ(&client.Client{Credentials: c.identity}, ticket, key, contextFlags, []int{flags.APOptionMutualRequired})
	if err != nil {
		return nil, err
	}
	encoded, err := token.Marshal()
	// gokrb5 chooses the sequence number, and exposes it only in the encrypted authenticator.
	err = cmp.Or(err, token.APReq.DecryptAuthenticator(key))
	return &Handshake{InitialToken: encoded, accepted: accepted, sessionKey: key, authenticator: token.APReq.Authenticator}, err
}

// IsComplete reports whether the last response has been returned.
func (h *Handshake) IsComplete() bool { return h.protection != 0 }

// ErrUnprovenServer means that mutual authentication failed.
var ErrUnprovenServer = errors.New("the server did not prove that it has the key of its Kerberos principal")

// ProcessChallenge returns the response, which may be empty.
func (h *Handshake) ProcessChallenge(challenge []byte) (response []byte, err error) {
	if h.context != nil {
		return h.selectProtection(challenge)
	}
	if convertPanic(func() error { return h.verifyServer(challenge) }, ErrUnprovenServer) != nil {
		return nil, ErrUnprovenServer
	}
	return nil, nil
}

func (h *Handshake) verifyServer(challenge []byte) error {
	var token spnego.KRB5Token
	if err := token.Unmarshal(challenge); err != nil || !token.IsAPRep() {
		return ErrUnprovenServer
	}
	plaintext, err := crypto.DecryptEncPart(token.APRep.EncPart, h.sessionKey, keyusage.AP_REP_ENCPART)
	var reply messages.EncAPRepPart
	if cmp.Or(err, reply.Unmarshal(plaintext)) != nil || !reply.CTime.Equal(h.authenticator.CTime) || reply.Cusec != h.authenticator.Cusec {
		return ErrUnprovenServer
	}
	key, hasSubkey := h.sessionKey, len(reply.Subkey.KeyValue) > 0
	if hasSubkey {
		key = reply.Subkey
	}
	// Some implementations encode a 32-bit sequence number as a negative integer.
	h.context, err = newSecurityContext(key, hasSubkey, uint64(h.authenticator.SeqNumber), uint64(uint32(reply.SequenceNumber)))
	return err
}

func (h *Handshake) selectProtection(challenge []byte) ([]byte, error) {
	offer, err := h.context.unwrapToken(challenge, false)
	if err != nil || len(offer) != 4 {
		return nil, cmp.Or(err, errMalformedToken)
	}
	offered := Protection(offer[0])
	i := slices.IndexFunc(h.accepted, func(protection Protection) bool { return offered&protection != 0 })
	if i < 0 {
		return nil, &ProtectionError{Offered: offered}
	}
	h.protection = h.accepted[i]
	// The other bytes are the maximum size of a token that the client receives.
	return h.context.appendToken(nil, []byte{byte(h.protection), 0xFF, 0xFF, 0xFF}, false), nil
}

// A ProtectionError means that the server offers none of the accepted protections.
type ProtectionError struct{ Offered Protection }

func (e *ProtectionError) Error() string {
	return fmt.Sprintf("the server offers only the protection %q", e.Offered)
}

// GetProtection returns the result of a complete handshake.
func (h *Handshake) GetProtection() Protection { return h.protection }

// WrapConnection applies the negotiated protection to the byte stream of conn.
func (h *Handshake) WrapConnection(conn net.Conn) net.Conn {
	if h.protection == Authentication {
		return conn
	}
	return newWrappedConn(conn, h.context, h.protection == Privacy)
}
