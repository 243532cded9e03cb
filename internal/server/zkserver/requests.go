package zkserver

import (
	"bytes"
	"fmt"
	"net"
	"path"
)

// The operation codes.
const (
	opCreate       = 1
	opDelete       = 2
	opExists       = 3
	opGetData      = 4
	opSetData      = 5
	opGetACL       = 6
	opGetChildren  = 8
	opSync         = 9
	opPing         = 11
	opGetChildren2 = 12
	opCreate2      = 15
	opAuth         = 100
	opSetWatches   = 101
	opSetWatches2  = 105
	opClose        = -11
)

type resultCode int32

// The result codes.
const (
	codeOK            resultCode = 0
	codeUnimplemented resultCode = -6
	codeBadArguments  resultCode = -8
	codeNoNode        resultCode = -101
	codeNoAuth        resultCode = -102
	codeBadVersion    resultCode = -103
	codeNodeExists    resultCode = -110
)

const (
	maxLeaseCount = 1000
	// maxLeaseSize limits the path and the data together.
	maxLeaseSize  = 1 << 10
	ephemeralFlag = 1
	anyVersion    = -1
	// The permissions in an ACL.
	readPermission, allPermissions = 1, 31
)

// A request is executed under the server's mutex.
type request struct {
	recordReader
	server       *Server
	session      *session
	localAddress net.Addr
	opcode       int32
}

// handleRequest returns the response to frame, and whether the session remains open.
func (s *Server) handleRequest(session *session, localAddress net.Addr, frame []byte) (_ record, isOpen bool, _ error) {
	r := request{rest: frame, server: s, session: session, localAddress: localAddress}
	xid := r.readInt32()
	r.opcode = r.readInt32()
	if r.err != nil {
		return nil, false, r.err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.expireSessions()
	if s.sessions[session.id] == nil {
		return nil, false, net.ErrClosed // another connection has resumed and closed the session
	}
	body, code := r.executeOperation()
	return append(record(nil).appendInt32(xid).appendInt64(s.lastZxid).appendInt32(int32(code)), body...), r.opcode != opClose, r.err
}

func (r *request) executeOperation() (record, resultCode) {
	switch r.opcode {
	case opPing, opAuth, opSetWatches, opSetWatches2: // no znode needs credentials, and no accepted watch can fire
		return nil, codeOK
	case opClose:
		r.server.endSession(r.session)
		return nil, codeOK
	case opSync:
		return record(nil).appendString(r.readString()), codeOK
	case opExists, opGetData, opGetACL, opGetChildren, opGetChildren2:
		return r.readZNode()
	case opCreate, opCreate2:
		return r.createLease()
	case opSetData, opDelete:
		return r.modifyLease()
	}
	return r.rejectRequest(codeUnimplemented, fmt.Sprintf("the operation with code %d", r.opcode))
}

// rejectRequest logs feature, because a ZooKeeper error has no message.
func (r *request) rejectRequest(code resultCode, feature string) (record, resultCode) {
	r.server.backend.LogOnce("the ZooKeeper of hbrun serve does not support " + feature + "; `hbrun hbase start` runs a real one")
	return nil, code
}

func (r *request) readZNode() (body record, _ resultCode) {
	zNodePath := r.readString()
	listsChildren := r.opcode == opGetChildren || r.opcode == opGetChildren2
	if r.opcode != opGetACL && r.readBool() && (isLeasePath(zNodePath) || listsChildren && zNodePath == parentZNode) {
		return r.rejectRequest(codeUnimplemented, fmt.Sprintf("a watch on %.100q", zNodePath))
	}
	node := r.server.findZNode(zNodePath, r.localAddress)
	switch {
	case node == nil:
		return nil, codeNoNode
	case r.opcode == opGetData:
		body = body.appendBuffer(node.data)
	case r.opcode == opGetACL:
		permissions := int32(readPermission)
		if node.owner != nil {
			permissions = allPermissions
		}
		body = body.appendInt32(1).appendInt32(permissions).appendString("world").appendString("anyone")
	case listsChildren:
		body = body.appendInt32(int32(len(node.children)))
		for _, child := range node.children {
			body = body.appendString(child)
		}
	}
	if r.opcode == opGetChildren {
		return body, codeOK
	}
	return body.appendStat(node), codeOK
}

func (r *request) createLease() (record, resultCode) {
	s, leasePath, data := r.server, r.readString(), r.readBuffer()
	for aclCount := r.readInt32(); aclCount > 0 && r.err == nil; aclCount-- {
		r.readInt32()  // the permissions
		r.readBuffer() // the scheme
		r.readBuffer() // the ID
	}
	switch flags := r.readInt32(); {
	case r.err != nil, !path.IsAbs(leasePath):
		return nil, codeBadArguments
	case s.findZNode(leasePath, r.localAddress) != nil:
		return nil, codeNodeExists
	case !isLeasePath(leasePath) && s.findZNode(path.Dir(leasePath), r.localAddress) == nil:
		return nil, codeNoNode
	case flags != ephemeralFlag || !isLeasePath(leasePath):
		return r.rejectRequest(codeNoAuth, fmt.Sprintf("creating the znode %.100q", leasePath))
	case len(s.leases) >= maxLeaseCount || len(leasePath)+len(data) > maxLeaseSize:
		return r.rejectOversizedLease()
	}
	s.lastZxid++
	now := s.backend.Time.Now().UnixMilli()
	lease := &znode{data: bytes.Clone(data), owner: r.session, creationZxid: s.lastZxid, modifiedZxid: s.lastZxid, creationTime: now, modifiedTime: now}
	s.leases[leasePath] = lease
	r.session.leaseCount++
	body := record(nil).appendString(leasePath)
	if r.opcode == opCreate2 {
		body = body.appendStat(lease)
	}
	return body, codeOK
}

func (r *request) rejectOversizedLease() (record, resultCode) {
	return r.rejectRequest(codeBadArguments, fmt.Sprintf("more than %d ephemeral znodes, or one of more than %d bytes", maxLeaseCount, maxLeaseSize))
}

func (r *request) modifyLease() (record, resultCode) {
	s, leasePath := r.server, r.readString()
	var data []byte
	if r.opcode == opSetData {
		data = r.readBuffer()
	}
	version, lease := r.readInt32(), s.findZNode(leasePath, r.localAddress)
	switch {
	case r.err != nil:
		return nil, codeBadArguments
	case lease == nil:
		return nil, codeNoNode
	case lease.owner == nil:
		return r.rejectRequest(codeNoAuth, fmt.Sprintf("modifying the znode %q", leasePath))
	case version != anyVersion && version != lease.version:
		return nil, codeBadVersion
	case r.opcode == opDelete:
		s.deleteLease(leasePath)
		return nil, codeOK
	case len(leasePath)+len(data) > maxLeaseSize:
		return r.rejectOversizedLease()
	}
	s.lastZxid++
	lease.version++
	lease.data, lease.modifiedZxid, lease.modifiedTime = bytes.Clone(data), s.lastZxid, s.backend.Time.Now().UnixMilli()
	return record(nil).appendStat(lease), codeOK
}
