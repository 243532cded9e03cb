package rpc

import (
	"cmp"
	"context"
	"encoding/binary"
	"net"
	"os"
	"os/user"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/protocol"
)

// simplePreamble is the magic, the protocol version and the code of simple authentication.
const simplePreamble = "HBas\x00\x50"

// An Authenticator performs the handshake on a new connection to host: the preamble, any
// authentication exchange, and the connection header for service.
type Authenticator interface {
	// AuthenticateConnection returns the connection to use for calls, which may wrap conn. The caller
	// closes conn when ctx ends and after an error. A *ConnectionError is reported unchanged.
	AuthenticateConnection(ctx context.Context, conn net.Conn, host string, service *Service) (net.Conn, error)
}

// SimpleAuthenticator implements HBase's simple authentication, which sends a user name without credentials.
type SimpleAuthenticator struct {
	User string
}

// NewSimpleAuthenticator selects the user name as Hadoop does: HADOOP_USER_NAME, then the user of the process.
func NewSimpleAuthenticator() SimpleAuthenticator {
	name := "hbrun"
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	return SimpleAuthenticator{User: cmp.Or(os.Getenv("HADOOP_USER_NAME"), name)}
}

// AuthenticateConnection implements Authenticator. The server sends no response on success.
func (a SimpleAuthenticator) AuthenticateConnection(_ context.Context, conn net.Conn, _ string, service *Service) (net.Conn, error) {
	_, err := conn.Write(append([]byte(simplePreamble), encodeConnectionHeader(a.User, service)...))
	return conn, err
}

// encodeConnectionHeader includes a version, because a server treats a client without one as a legacy
// client: it does not limit the size of a Multi response, and does not report why a scanner failed.
func encodeConnectionHeader(userName string, service *Service) []byte {
	header := pb.MustMarshal(&pb.ConnectionHeader{
		UserInfo:            &pb.UserInformation{EffectiveUser: &userName},
		ServiceName:         &service.name,
		CellBlockCodecClass: new(protocol.KeyValueCodec),
		VersionInfo: &pb.VersionInfo{
			Version: new("2.6.4"), Url: new("hbrun"),
			Revision: new(""), User: new(""), Date: new(""), SrcChecksum: new(""),
		},
	})
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(header))), header...)
}
