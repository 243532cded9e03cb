// Package zkserver implements the part of ZooKeeper's protocol that HBase clients use to find a
// cluster. HBase's znodes are read-only. A client can create only the ephemeral znodes that hbrun's
// native target uses as leases.
package zkserver

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/server/backend"
)

const (
	// maxFrameSize is the default of jute.maxbuffer.
	maxFrameSize     = 1 << 20
	handshakeTimeout = 30 * time.Second
	// The bounds of a negotiated session timeout. The maximum is the default of zookeeper.session.timeout.
	minSessionTimeout = time.Second
	maxSessionTimeout = 90 * time.Second
	passwordSize      = 16
)

// A Server is safe for concurrent use.
type Server struct {
	backend *backend.Backend

	mutex         sync.Mutex
	lastZxid      int64
	lastSessionID int64
	sessions      map[int64]*session
	leases        map[string]*znode // by path
}

type session struct {
	id       int64
	password []byte
	timeout  time.Duration
	conn     net.Conn // nil while the client is disconnected
	// expiryTime is when a disconnected session ends.
	expiryTime time.Time
	leaseCount int
}

// NewServer returns a server whose znodes describe the cluster of b.
func NewServer(b *backend.Backend) *Server {
	// Session IDs start at the server's start time, so that they differ after a restart.
	return &Server{backend: b, lastZxid: 1, lastSessionID: b.StartCode << 16, sessions: map[int64]*session{}, leases: map[string]*znode{}}
}

// ServeConnection returns when the client disconnects, violates the protocol or is idle for its
// session timeout, or when ctx is canceled.
func (s *Server) ServeConnection(ctx context.Context, conn net.Conn) {
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()
	if err := s.serveSession(conn); errors.Is(err, protocol.ErrMalformed) {
		s.backend.LogOnce("closed a ZooKeeper connection: " + err.Error())
	}
}

func (s *Server) serveSession(conn net.Conn) error {
	reader := bufio.NewReader(conn)
	_ = conn.SetDeadline(time.Now().Add(handshakeTimeout)) // fails only if conn is closed
	if command, _ := reader.Peek(4); len(command) == 4 && len(bytes.Trim(command, "abcdefghijklmnopqrstuvwxyz")) == 0 {
		_, err := io.WriteString(conn, getCommandResponse(string(command)))
		return err
	}
	frame, err := rpc.ReadFrame(reader, nil, maxFrameSize)
	if err != nil {
		return err
	}
	session, response, err := s.connectSession(conn, frame)
	if session != nil {
		defer s.disconnectSession(session, conn)
	}
	for isOpen := session != nil; err == nil; {
		if _, err := conn.Write(record(nil).appendBuffer(response)); err != nil || !isOpen {
			return err
		}
		_ = conn.SetDeadline(time.Now().Add(session.timeout))
		if frame, err = rpc.ReadFrame(reader, frame, maxFrameSize); err == nil {
			response, isOpen, err = s.handleRequest(session, conn.LocalAddr(), frame)
		}
	}
	return err
}

// getCommandResponse responds to a four-letter command.
func getCommandResponse(command string) string {
	switch command {
	case "ruok":
		return "imok"
	case "isro":
		return "rw"
	case "srvr", "stat":
		return "Zookeeper version: 3.8.0-hbrun\nMode: standalone\n"
	}
	return command + " is not executed because it is not in the whitelist.\n"
}

// connectSession starts or resumes a session. It returns no session if the requested one has expired.
func (s *Server) connectSession(conn net.Conn, frame []byte) (*session, record, error) {
	request := recordReader{rest: frame}
	request.readInt32() // the protocol version
	request.readInt64() // the last zxid that the client has seen
	timeout, id, password := time.Duration(request.readInt32())*time.Millisecond, request.readInt64(), request.readBuffer()
	if request.err != nil {
		return nil, nil, request.err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.expireSessions()
	current := s.sessions[id]
	if id == 0 {
		s.lastSessionID++
		current = &session{id: s.lastSessionID, password: []byte(rand.Text()[:passwordSize]), timeout: min(max(timeout, minSessionTimeout), maxSessionTimeout)}
		s.sessions[current.id] = current
	} else if current != nil && !bytes.Equal(password, current.password) {
		current = nil
	}
	granted := session{password: make([]byte, passwordSize)} // a timeout of 0 means expired
	if current != nil {
		if current.conn != nil {
			_ = current.conn.Close()
		}
		current.conn = conn
		granted = *current
	}
	response := record(nil).appendInt32(0).appendInt32(int32(granted.timeout.Milliseconds())).appendInt64(granted.id).appendBuffer(granted.password)
	if len(request.rest) > 0 {
		response = append(response, 0) // the read-only flag, which only some clients know
	}
	return current, response, nil
}

// disconnectSession retains only a session that has leases, which bounds the number of sessions.
func (s *Server) disconnectSession(session *session, conn net.Conn) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if session.conn == conn {
		session.conn, session.expiryTime = nil, time.Now().Add(session.timeout)
		if session.leaseCount == 0 {
			s.endSession(session)
		}
	}
}

// expireSessions requires s.mutex. It runs before each request, because only a request can observe an expiry.
func (s *Server) expireSessions() {
	now := time.Now()
	for _, session := range s.sessions {
		if session.conn == nil && now.After(session.expiryTime) {
			s.endSession(session)
		}
	}
}

// endSession requires s.mutex.
func (s *Server) endSession(session *session) {
	delete(s.sessions, session.id)
	for path, lease := range s.leases {
		if lease.owner == session {
			s.deleteLease(path)
		}
	}
}
