package zkserver

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/server/backend"
)

const leasePath = "/hbase/hbrun-a1"

var serverTime = time.UnixMilli(1234567)

func newTestServer() *Server {
	return NewServer(backend.NewBackend(backend.Options{Time: engine.NewFixedTime(serverTime, 0), AdvertisedHost: "server.example", RPCPort: 16020}))
}

// dialPipe returns a connection that is closed on both sides when the test ends.
func dialPipe(t *testing.T, server *Server) net.Conn {
	clientSide, serverSide := net.Pipe()
	var serving sync.WaitGroup
	serving.Go(func() {
		server.ServeConnection(context.Background(), serverSide)
		_ = serverSide.Close()
	})
	t.Cleanup(func() {
		_ = clientSide.Close()
		serving.Wait()
	})
	return clientSide
}

func connectClient(t *testing.T, server *Server) *zk.Conn {
	pipe := dialPipe(t, server)
	conn, _, err := zk.Connect([]string{"127.0.0.1:1"}, 30*time.Second, zk.WithLogger(log.New(io.Discard, "", 0)),
		zk.WithDialer(func(string, string, time.Duration) (net.Conn, error) { return pipe, nil }))
	assertError(t, err, nil)
	t.Cleanup(conn.Close)
	return conn
}

func assertError(t *testing.T, actual, expected error) {
	t.Helper()
	if !errors.Is(actual, expected) {
		t.Fatalf("the error is %v, expected %v", actual, expected)
	}
}

func assertEqual[T any](t *testing.T, actual, expected T) {
	t.Helper()
	if difference := cmp.Diff(expected, actual); difference != "" {
		t.Errorf("-expected +actual:\n%s", difference)
	}
}

func TestZNodesNameTheRPCServer(t *testing.T) {
	server := newTestServer()
	conn, expected := connectClient(t, server), protocol.ServerName{Address: "server.example:16020", StartCode: uint64(server.backend.StartCode)}
	for name, decode := range map[string]func([]byte) (protocol.ServerName, error){"master": protocol.DecodeMasterZNode, "meta-region-server": protocol.DecodeMetaZNode} {
		data, stat, err := conn.Get("/hbase/" + name)
		assertError(t, err, nil)
		actual, err := decode(data)
		assertError(t, err, nil)
		assertEqual(t, actual, expected)
		assertEqual(t, int(stat.DataLength), len(data))
	}
	for path, expected := range map[string][]string{"/": {"hbase"}, "/hbase": {"hbaseid", "master", "meta-region-server", "rs"}, "/hbase/rs": {expected.String()}} {
		children, _, err := conn.Children(path)
		assertError(t, err, nil)
		assertEqual(t, children, expected)
	}
	data, _, _ := conn.Get("/hbase/hbaseid")
	assertEqual(t, strings.HasSuffix(string(data), server.backend.ClusterID), true)
	_, _, err := conn.Get("/hbase/other")
	assertError(t, err, zk.ErrNoNode)
}

func TestOnlyLeasesAreWritable(t *testing.T) {
	conn, acl := connectClient(t, newTestServer()), zk.WorldACL(zk.PermAll)
	for _, test := range []struct {
		path     string
		size     int
		flags    int32
		expected error
	}{
		{leasePath, 0, zk.FlagPersistent, zk.ErrNoAuth},
		{leasePath, maxLeaseSize, zk.FlagEphemeral, zk.ErrBadArguments},
		{"/lock", 0, zk.FlagEphemeral, zk.ErrNoAuth},
		{"/locks/a", 0, zk.FlagEphemeral, zk.ErrNoNode},
		{"/hbase/master", 0, zk.FlagEphemeral, zk.ErrNodeExists},
		{leasePath, 0, zk.FlagEphemeral, nil},
		{leasePath, 0, zk.FlagEphemeral, zk.ErrNodeExists},
	} {
		_, err := conn.Create(test.path, make([]byte, test.size), test.flags, acl)
		assertError(t, err, test.expected)
	}
	assertError(t, conn.Delete("/hbase/master", anyVersion), zk.ErrNoAuth)
	stat, err := conn.Set(leasePath, []byte("x"), 0)
	assertError(t, err, nil)
	assertEqual(t, []int64{stat.Mtime, int64(stat.Version), stat.EphemeralOwner}, []int64{serverTime.UnixMilli(), 1, conn.SessionID()})
	if _, _, _, err := conn.ExistsW(leasePath); err == nil {
		t.Error("a watch on a lease was accepted, but it would never fire")
	}
	assertError(t, conn.Delete(leasePath, 0), zk.ErrBadVersion)
	assertError(t, conn.Delete(leasePath, 1), nil)
	assertError(t, conn.Delete(leasePath, anyVersion), zk.ErrNoNode)
}

// A rawSession controls its connections and pings, unlike the library's client.
type rawSession struct {
	t        *testing.T
	conn     net.Conn
	id       int64
	password []byte
}

func encodeConnect(id int64, password []byte) record {
	return record(nil).appendInt32(0).appendInt64(0).appendInt32(10_000).appendInt64(id).appendBuffer(password)
}

func encodeRequest(opcode int32) record { return record(nil).appendInt32(1).appendInt32(opcode) }

func encodeCreate(path string) record {
	return encodeRequest(opCreate).appendString(path).appendInt32(-1).appendInt32(0).appendInt32(ephemeralFlag)
}

var existsRequest = append(encodeRequest(opExists).appendString(leasePath), 0)

// connectSession starts a session, or resumes previous. The ID of the result is 0 if previous has expired.
func connectSession(t *testing.T, server *Server, previous rawSession) rawSession {
	s := rawSession{t: t, conn: dialPipe(t, server)}
	response := s.exchangeFrames(encodeConnect(previous.id, previous.password))
	response.readInt64()
	s.id, s.password = response.readInt64(), response.readBuffer()
	return s
}

func (s rawSession) exchangeFrames(request record) *recordReader {
	_, err := s.conn.Write(record(nil).appendBuffer(request))
	assertError(s.t, err, nil)
	frame, err := rpc.ReadFrame(bufio.NewReader(s.conn), nil, maxFrameSize)
	assertError(s.t, err, nil)
	return &recordReader{rest: frame}
}

func (s rawSession) sendRequest(request record) resultCode {
	response := s.exchangeFrames(request)
	response.readBytes(4 + 8)
	return resultCode(response.readInt32())
}

func TestLeaseEndsWithItsSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newTestServer()
		findLease := func() resultCode { return connectSession(t, server, rawSession{}).sendRequest(existsRequest) }
		owner := connectSession(t, server, rawSession{})
		assertEqual(t, owner.sendRequest(encodeCreate(leasePath)), codeOK)
		for range 5 {
			time.Sleep(9 * time.Second)
			assertEqual(t, owner.sendRequest(encodeRequest(opPing)), codeOK)
		}
		_ = owner.conn.Close()
		time.Sleep(9 * time.Second)
		assertEqual(t, findLease(), codeOK)
		assertEqual(t, connectSession(t, server, rawSession{id: owner.id, password: []byte("other")}).id, 0)
		assertEqual(t, connectSession(t, server, owner).id, owner.id)

		time.Sleep(21 * time.Second) // without a ping
		assertEqual(t, findLease(), codeNoNode)
		assertEqual(t, connectSession(t, server, owner).id, 0)

		owner = connectSession(t, server, rawSession{})
		assertEqual(t, owner.sendRequest(encodeCreate(leasePath)), codeOK)
		assertEqual(t, owner.sendRequest(encodeRequest(opClose)), codeOK)
		assertEqual(t, findLease(), codeNoNode)
	})
}

func TestLeaseCountIsLimited(t *testing.T) {
	session := connectSession(t, newTestServer(), rawSession{})
	for i := range maxLeaseCount {
		assertEqual(t, session.sendRequest(encodeCreate(leasePrefix+strconv.Itoa(i))), codeOK)
	}
	assertEqual(t, session.sendRequest(encodeCreate(leasePath)), codeBadArguments)
}

func TestConnectionEndsAfterCommandOrInvalidFrame(t *testing.T) {
	for input, expected := range map[string]string{"ruok": "imok", "\x7f\x00\x00\x00": "", "\x00\x00\x00\x01\x00": ""} {
		conn := dialPipe(t, newTestServer())
		_, err := io.WriteString(conn, input)
		assertError(t, err, nil)
		actual, err := io.ReadAll(conn)
		assertError(t, err, nil)
		assertEqual(t, string(actual), expected)
	}
}

func FuzzServeConnection(f *testing.F) {
	var stream record
	for _, frame := range []record{
		encodeConnect(0, nil), encodeCreate(leasePath), existsRequest, encodeRequest(opSetData).appendString(leasePath).appendString("x").appendInt32(0),
		append(encodeRequest(opGetChildren2).appendString(parentZNode), 0), encodeRequest(opGetACL).appendString("/"), encodeRequest(opClose),
	} {
		stream = stream.appendBuffer(frame)
		f.Add([]byte(slices.Clone(stream)))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		server := newTestServer()
		conn := dialPipe(t, server)
		go func() { _, _ = io.Copy(io.Discard, conn) }()
		_, _ = conn.Write(stream) // fails if the server closes the connection
		assertEqual(t, connectSession(t, server, rawSession{}).sendRequest(encodeRequest(opPing)), codeOK)
	})
}
