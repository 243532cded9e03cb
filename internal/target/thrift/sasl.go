package thrift

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/hbrun/hbrun/internal/security/kerberos"
)

// A message of Thrift's SASL handshake is one of these statuses, a 32-bit length and a payload. The Go
// library has no SASL transport.
const (
	saslStart byte = iota + 1
	saslOK
	saslBad
	saslError
	saslComplete
)

const maxSASLMessageSize = 1 << 20

const errNoSASL rejectionError = "does not use SASL; remove the URL option qop or conf"

// authenticateSocket returns a connection that applies the negotiated protection, or socket itself if
// that protects only the handshake. Either way, the gateway expects frames.
func (c *credentials) authenticateSocket(ctx context.Context, socket net.Conn) (net.Conn, error) {
	handshake, err := c.kerberos.StartHandshake(ctx, c.serverPrincipal, c.protections)
	if err != nil {
		return nil, rejectionError("requires Kerberos: " + err.Error())
	}
	stopClosing := context.AfterFunc(ctx, func() { _ = socket.Close() })
	err = c.exchangeTokens(socket, handshake)
	if !stopClosing() {
		return nil, context.Cause(ctx)
	}
	if protectionErr, ok := errors.AsType[*kerberos.ProtectionError](err); ok {
		return nil, rejectionError(fmt.Sprintf("offers only the protection %v; if that is sufficient, set the URL option qop=%[1]v", protectionErr.Offered))
	}
	if err != nil {
		return nil, err
	}
	return handshake.WrapConnection(socket), nil
}

func (c *credentials) exchangeTokens(socket net.Conn, handshake *kerberos.Handshake) error {
	reader := bufio.NewReader(socket) // the gateway sends nothing between the handshake and the first call
	message := appendSASLMessage(appendSASLMessage(nil, saslStart, []byte("GSSAPI")), saslOK, handshake.InitialToken)
	for {
		if _, err := socket.Write(message); err != nil {
			return err
		}
		status, challenge, err := readSASLMessage(reader)
		switch {
		case err != nil:
			return err
		case status == saslBad || status == saslError:
			return c.newTicketRejectionError(fmt.Sprintf("%.200q", challenge))
		case (status == saslComplete) != handshake.IsComplete():
			return kerberos.ErrUnprovenServer
		case status == saslComplete:
			return nil
		}
		response, err := handshake.ProcessChallenge(challenge)
		if err != nil {
			return err
		}
		if handshake.IsComplete() {
			status = saslComplete
		}
		message = appendSASLMessage(nil, status, response)
	}
}

// probeSASL returns errRequiresSASL if the server rejects an unknown SASL mechanism, and otherwise another
// error. Such a gateway does not respond to a plain call.
func probeSASL(ctx context.Context, address string) error {
	socket, err := (&net.Dialer{}).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer func() { _ = socket.Close() }()
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	_, err = socket.Write(appendSASLMessage(nil, saslStart, []byte("PROBE")))
	return cmp.Or(err, detectOtherTransport(bufio.NewReader(socket)), errors.ErrUnsupported)
}

func appendSASLMessage(message []byte, status byte, payload []byte) []byte {
	return append(binary.BigEndian.AppendUint32(append(message, status), uint32(len(payload))), payload...)
}

func readSASLMessage(reader *bufio.Reader) (status byte, payload []byte, _ error) {
	if err := detectOtherTransport(reader); err != nil && !errors.Is(err, errRequiresSASL) {
		return 0, nil, err
	}
	var header [5]byte
	if _, err := io.ReadFull(reader, header[:]); err != nil {
		return 0, nil, err
	}
	status, length := header[0], binary.BigEndian.Uint32(header[1:])
	if status < saslOK || status > saslComplete || length > maxSASLMessageSize {
		return 0, nil, errNoSASL
	}
	payload = make([]byte, length)
	_, err := io.ReadFull(reader, payload)
	return status, payload, err
}
