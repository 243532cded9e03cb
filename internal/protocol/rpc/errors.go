package rpc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/security"
	"github.com/hbrun/hbrun/internal/security/kerberos"
)

// ErrClosed is the error of a call on a closed Pool.
var ErrClosed = errors.New("the connection to HBase has been closed")

// A ConnectionError is a failure to connect to a server or to receive its response.
type ConnectionError struct {
	Peer    string // for example "the master"
	Address string
	Problem string // for example "refuses connections"
	// RequestSent is true if the server may have received the request.
	RequestSent bool
	// Permanent is true if a retry cannot succeed, or if the timeout has already elapsed.
	Permanent bool
	// CanFailOver is true for a Permanent error that a frozen server or a lost host causes. A retry can
	// succeed after another server has taken over.
	CanFailOver bool
}

func (e *ConnectionError) Error() string {
	return fmt.Sprintf("%s at %s %s", e.Peer, e.Address, e.Problem)
}

// IsTransient reports whether a later request may succeed.
func (e *ConnectionError) IsTransient() bool { return !e.Permanent || e.CanFailOver || e.RequestSent }

const closedProblem = "closed the connection"

// A securityError is the Problem of a connection that the credentials or their settings prevent.
type securityError string

func (e securityError) Error() string { return string(e) }

func formatPropertyHint(name, value string) string {
	return fmt.Sprintf("pass the cluster's %s as --target or as the URL option conf, with %s set to %s", siteconfig.FileName, name, value)
}

// NewConnectionError classifies and describes the network error cause.
func NewConnectionError(peer, address string, cause error) *ConnectionError {
	err := &ConnectionError{Peer: peer, Address: address}
	dnsError, isDNSError := errors.AsType[*net.DNSError](cause)
	netError, isNetError := errors.AsType[net.Error](cause)
	securityProblem, _ := errors.AsType[securityError](cause)
	switch problem := cmp.Or(string(securityProblem), security.DescribeTLSError(cause, "set "+security.TLSEnabled+" to false")); {
	case problem != "":
		err.Problem, err.Permanent = problem, true
	case errors.Is(cause, kerberos.ErrUnprovenServer):
		err.Problem, err.Permanent = "did not prove that it has the key of its Kerberos principal", true
	case isDNSError:
		err.Problem, err.Permanent = "is unreachable: the host name "+dnsError.Name+" does not resolve on this machine", true
	case errors.Is(cause, syscall.ECONNREFUSED):
		err.Problem = "refuses connections"
	case isNetError && netError.Timeout():
		err.Problem, err.Permanent = "did not respond: the connection timed out", true
	case errors.Is(cause, io.EOF), errors.Is(cause, io.ErrUnexpectedEOF), errors.Is(cause, syscall.ECONNRESET), errors.Is(cause, syscall.EPIPE):
		err.Problem = closedProblem
	default:
		err.Problem = "is unreachable: " + cause.Error()
	}
	return err
}
