package rpc

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/security"
	"github.com/hbrun/hbrun/internal/security/kerberos"
)

const (
	kerberosPreamble = "HBas\x00\x51"
	// switchToSimpleLength replaces the length of a challenge if the server does not use Kerberos.
	switchToSimpleLength = -88
)

// A KerberosAuthenticator implements HBase's SASL handshake.
type KerberosAuthenticator struct {
	client      *kerberos.Client
	site        siteconfig.Properties
	protections []kerberos.Protection
}

// NewKerberosAuthenticator takes the servers' principals and the protection from site.
func NewKerberosAuthenticator(client *kerberos.Client, site siteconfig.Properties) (*KerberosAuthenticator, error) {
	for _, name := range []string{security.MasterPrincipal, security.RegionServerPrincipal} {
		if site.GetValue(name, "") == "" {
			return nil, fmt.Errorf("Kerberos requires %s, such as hbase/_HOST@EXAMPLE.COM; copy it from the cluster's %s", name, siteconfig.FileName)
		}
	}
	protections, err := kerberos.ParseProtections(site.GetValue(security.RPCProtection, "authentication"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", security.RPCProtection, err)
	}
	return &KerberosAuthenticator{client: client, site: site, protections: protections}, nil
}

var errSwitchToSimple = errors.New("the server requests simple authentication")

// AuthenticateConnection implements Authenticator.
func (a *KerberosAuthenticator) AuthenticateConnection(ctx context.Context, conn net.Conn, host string, service *Service) (net.Conn, error) {
	principalName := security.RegionServerPrincipal
	if service.isOnMaster {
		principalName = security.MasterPrincipal
	}
	principal := security.ExpandPrincipal(ctx, a.site, a.site.GetValue(principalName, ""), host)
	handshake, err := a.client.StartHandshake(ctx, principal, a.protections)
	if err != nil {
		return nil, securityError("requires Kerberos: " + err.Error())
	}
	err = exchangeTokens(conn, handshake)
	_, isRejection := errors.AsType[*protocol.Exception](err)
	_, lacksProtection := errors.AsType[*kerberos.ProtectionError](err)
	switch {
	case errors.Is(err, errSwitchToSimple) && !a.site.GetBool(security.AllowsSimpleFallback, false):
		return nil, securityError(fmt.Sprintf("does not use Kerberos, so its identity cannot be verified; set %s to simple, or %s to true", security.AuthenticationMethod, security.AllowsSimpleFallback))
	case errors.Is(err, errSwitchToSimple):
	case isRejection:
		return nil, securityError(fmt.Sprintf("rejected the Kerberos ticket for %s (%v); check that %s is the server's principal, and that the clocks of both machines agree", principal, err, principalName))
	case lacksProtection:
		return nil, securityError(fmt.Sprintf("does not match %s: %v", security.RPCProtection, err))
	case err != nil:
		return nil, err
	default:
		conn = handshake.WrapConnection(conn)
	}
	// A server treats any name but the full principal as a request to impersonate another user.
	_, err = conn.Write(encodeConnectionHeader(a.client.GetPrincipal(), service))
	return conn, err
}

// exchangeTokens receives no response to the last token.
func exchangeTokens(conn net.Conn, handshake *kerberos.Handshake) error {
	message, token := []byte(kerberosPreamble), handshake.InitialToken
	for {
		message = append(binary.BigEndian.AppendUint32(message, uint32(len(token))), token...)
		if _, err := conn.Write(message); err != nil || handshake.IsComplete() {
			return err
		}
		challenge, err := readChallenge(conn)
		if err != nil {
			return err
		}
		message = nil
		token, err = handshake.ProcessChallenge(challenge)
		if err != nil {
			return err
		}
	}
}

// readChallenge returns a rejection as a *protocol.Exception.
func readChallenge(reader io.Reader) ([]byte, error) {
	var status uint32
	if err := binary.Read(reader, binary.BigEndian, &status); err != nil {
		return nil, err
	}
	if status > 1 {
		return nil, securityError("does not use HBase's SASL protocol")
	}
	content, err := readSizedField(reader)
	if err != nil || status == 0 {
		return content, err
	}
	message, err := readSizedField(reader)
	if err != nil {
		return nil, err
	}
	return nil, protocol.ParseException(string(content), string(message))
}

func readSizedField(reader io.Reader) ([]byte, error) {
	var length int32
	switch err := binary.Read(reader, binary.BigEndian, &length); {
	case err != nil:
		return nil, err
	case length == switchToSimpleLength:
		return nil, errSwitchToSimple
	case length > maxFirstFrameSize:
		return nil, securityError("does not use HBase's SASL protocol")
	}
	content := make([]byte, max(length, 0)) // -1 is a null string
	_, err := io.ReadFull(reader, content)
	return content, err
}
