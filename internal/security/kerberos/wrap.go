package kerberos

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"

	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/types"
)

// The header of a wrap token (RFC 4121) is: 05 04, flags, FF, a 16-bit extra count, a 16-bit rotation
// count and a 64-bit sequence number.
const (
	headerSize = 16

	sentByAcceptorFlag = 1
	sealedFlag         = 2
	acceptorSubkeyFlag = 4
)

var errMalformedToken = errors.New("a message from the server failed Kerberos's integrity check")

// A securityContext wraps and unwraps messages. The two directions may be used concurrently.
type securityContext struct {
	sender, receiver              *messageCipher
	subkeyFlag                    byte
	sendSequence, receiveSequence uint64
}

func newSecurityContext(key types.EncryptionKey, isSubkey bool, sendSequence, receiveSequence uint64) (*securityContext, error) {
	sender, senderErr := newMessageCipher(key, keyusage.GSSAPI_INITIATOR_SEAL)
	receiver, receiverErr := newMessageCipher(key, keyusage.GSSAPI_ACCEPTOR_SEAL)
	c := &securityContext{sender: sender, receiver: receiver, sendSequence: sendSequence, receiveSequence: receiveSequence}
	if isSubkey {
		c.subkeyFlag = acceptorSubkeyFlag
	}
	return c, errors.Join(senderErr, receiverErr)
}

// appendToken appends message as a token, which is encrypted if isSealed is true and signed otherwise.
func (c *securityContext) appendToken(token, message []byte, isSealed bool) []byte {
	header := [headerSize]byte{0x05, 0x04, c.subkeyFlag, 0xFF}
	binary.BigEndian.PutUint64(header[8:], c.sendSequence)
	c.sendSequence++
	if isSealed {
		header[2] |= sealedFlag
		return c.sender.appendEncrypted(append(token, header[:]...), message, header[:])
	}
	checksum := c.sender.computeChecksum(message, header[:])
	binary.BigEndian.PutUint16(header[4:], uint16(len(checksum)))
	return append(append(append(token, header[:]...), message...), checksum...)
}

// unwrapToken overwrites token. It rejects a token that is replayed or out of order.
func (c *securityContext) unwrapToken(token []byte, requireSealed bool) (message []byte, err error) {
	if len(token) <= headerSize {
		return nil, errMalformedToken
	}
	header, body := token[:headerSize], token[headerSize:]
	isSealed, extraCount := header[2]&sealedFlag != 0, int(binary.BigEndian.Uint16(header[4:]))
	if header[0] != 0x05 || header[1] != 0x04 || header[2]&sentByAcceptorFlag == 0 || requireSealed && !isSealed || binary.BigEndian.Uint64(header[8:]) != c.receiveSequence {
		return nil, errMalformedToken
	}
	if rotation := int(binary.BigEndian.Uint16(header[6:])) % len(body); rotation > 0 {
		body = slices.Concat(body[rotation:], body[:rotation])
	}
	clear(header[6:8]) // the rotation count is not protected
	if isSealed {
		plaintext, isValid := c.receiver.decryptInPlace(body)
		if !isValid || len(plaintext) < extraCount+headerSize || !bytes.HasSuffix(plaintext, header) {
			return nil, errMalformedToken
		}
		message = plaintext[:len(plaintext)-headerSize-extraCount]
	} else {
		clear(header[4:6])
		message = body[:max(0, len(body)-extraCount)]
		if !hmac.Equal(body[len(message):], c.receiver.computeChecksum(message, header)) {
			return nil, errMalformedToken
		}
	}
	c.receiveSequence++
	return message, nil
}

// A wrappedConn sends each write as a token with a 32-bit length. It allows one reader and one writer at a time.
type wrappedConn struct {
	net.Conn
	context  *securityContext
	isSealed bool

	reader        *bufio.Reader
	receivedToken bytes.Buffer
	unread        []byte
	sentToken     []byte
}

func newWrappedConn(conn net.Conn, context *securityContext, isSealed bool) *wrappedConn {
	return &wrappedConn{Conn: conn, context: context, isSealed: isSealed, reader: bufio.NewReader(conn)}
}

func (c *wrappedConn) Write(message []byte) (int, error) {
	const lengthSize = 4
	c.sentToken = c.context.appendToken(append(c.sentToken[:0], make([]byte, lengthSize)...), message, c.isSealed)
	binary.BigEndian.PutUint32(c.sentToken, uint32(len(c.sentToken)-lengthSize))
	if _, err := c.Conn.Write(c.sentToken); err != nil {
		return 0, err
	}
	return len(message), nil
}

func (c *wrappedConn) Read(buffer []byte) (int, error) {
	for len(c.unread) == 0 {
		var length uint32
		if err := binary.Read(c.reader, binary.BigEndian, &length); err != nil {
			return 0, err
		}
		// HBase ignores the negotiated maximum size. The length is not authenticated, so the buffer
		// grows only as data arrives.
		c.receivedToken.Reset()
		_, err := io.CopyN(&c.receivedToken, c.reader, int64(length))
		if err == nil {
			c.unread, err = c.context.unwrapToken(c.receivedToken.Bytes(), c.isSealed)
		}
		if err != nil {
			return 0, err
		}
	}
	count := copy(buffer, c.unread)
	c.unread = c.unread[count:]
	return count, nil
}
