package kerberos

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/types"
)

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func generateBytes(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return data
}

func generateKey(t testing.TB, id int32) (etype.EType, types.EncryptionKey) {
	keyType, err := crypto.GetEtype(id)
	requireNoError(t, err)
	value, err := keyType.StringToKey(rand.Text(), "salt", "00000001")
	requireNoError(t, err)
	return keyType, types.EncryptionKey{KeyType: id, KeyValue: value}
}

func TestMessageCipherAgreesWithGokrb5(t *testing.T) {
	const usage = keyusage.GSSAPI_INITIATOR_SEAL
	for _, id := range aesKeyTypes {
		keyType, key := generateKey(t, id)
		c, err := newMessageCipher(key, usage)
		requireNoError(t, err)
		for size := range 50 {
			message, header := generateBytes(size), generateBytes(headerSize)
			expected := slices.Concat(message, header)
			decrypted, err := keyType.DecryptMessage(key.KeyValue, c.appendEncrypted([]byte("prefix"), message, header)[len("prefix"):], usage)
			if err != nil || !bytes.Equal(decrypted, expected) {
				t.Errorf("type %d, size %d: gokrb5 decrypts %x, %v; expected %x", id, size, decrypted, err, expected)
			}
			_, encrypted, err := keyType.EncryptMessage(key.KeyValue, expected, usage)
			requireNoError(t, err)
			if actual, isValid := c.decryptInPlace(encrypted); !isValid || !bytes.Equal(actual, expected) {
				t.Errorf("type %d, size %d: decrypted %x, %v; expected %x", id, size, actual, isValid, expected)
			}
			if !keyType.VerifyChecksum(key.KeyValue, expected, c.computeChecksum(message, header), usage) {
				t.Errorf("type %d, size %d: gokrb5 rejects the checksum", id, size)
			}
		}
	}
}

// newContextPair returns a context, and one that produces the tokens of its server.
func newContextPair(t testing.TB) (initiator, acceptor *securityContext) {
	_, key := generateKey(t, aesKeyTypes[0])
	initiator, err := newSecurityContext(key, false, 1, 7)
	requireNoError(t, err)
	acceptorCipher, err := newMessageCipher(key, keyusage.GSSAPI_ACCEPTOR_SEAL)
	requireNoError(t, err)
	return initiator, &securityContext{sender: acceptorCipher, subkeyFlag: sentByAcceptorFlag, sendSequence: 7}
}

func TestUnwrapRejectsModifiedTokens(t *testing.T) {
	for _, isSealed := range []bool{false, true} {
		initiator, acceptor := newContextPair(t)
		token, next := acceptor.appendToken(nil, []byte("first"), isSealed), acceptor.appendToken(nil, []byte("second"), isSealed)
		assertRejected := func(description string, modified []byte) {
			if message, err := initiator.unwrapToken(slices.Clone(modified), isSealed); !errors.Is(err, errMalformedToken) {
				t.Errorf("sealed %v, %s: actual %q, %v; expected a rejection", isSealed, description, message, err)
			}
		}
		for i := range token {
			modified := slices.Clone(token)
			modified[i] ^= 1
			assertRejected(fmt.Sprint("modified byte ", i), modified)
			assertRejected(fmt.Sprint("truncated to ", i), token[:i])
		}
		assertRejected("out of order", next)

		// Other implementations rotate the body.
		const rotation = 12
		rotated := slices.Concat(token[:headerSize], token[len(token)-rotation:], token[headerSize:len(token)-rotation])
		binary.BigEndian.PutUint16(rotated[6:], rotation)
		if message, err := initiator.unwrapToken(rotated, isSealed); string(message) != "first" || err != nil {
			t.Errorf("sealed %v: actual %q, %v; expected first", isSealed, message, err)
		}
		assertRejected("replayed", token)
	}
}

func TestPrivacyRejectsSignedTokens(t *testing.T) {
	initiator, acceptor := newContextPair(t)
	if message, err := initiator.unwrapToken(acceptor.appendToken(nil, []byte("plain"), false), true); err == nil {
		t.Errorf("actual %q, expected an error", message)
	}
}

func TestHandshakeSelectsOnlyAcceptedProtections(t *testing.T) {
	for _, test := range []struct {
		accepted          string
		offered, expected Protection
	}{
		{"integrity, Privacy", Authentication | Integrity | Privacy, Integrity},
		{"integrity,privacy", Authentication | Privacy, Privacy},
		{"privacy", Authentication | Integrity, 0},
	} {
		initiator, acceptor := newContextPair(t)
		accepted, err := ParseProtections(test.accepted)
		requireNoError(t, err)
		handshake := &Handshake{accepted: accepted, context: initiator}
		_, err = handshake.ProcessChallenge(acceptor.appendToken(nil, []byte{byte(test.offered), 1, 0, 0}, false))
		if _, isRejected := errors.AsType[*ProtectionError](err); handshake.protection != test.expected || isRejected != (test.expected == 0) {
			t.Errorf("%s against %s: actual %q, %v; expected %q", test.accepted, test.offered, handshake.protection, err, test.expected)
		}
	}
}

func TestHandshakeRequiresProofOfServer(t *testing.T) {
	_, key := generateKey(t, aesKeyTypes[0])
	for _, challenge := range [][]byte{nil, []byte("\x60\x0d\x06\x09\x2a\x86\x48\x86\xf7\x12\x01\x02\x02\x02\x00"), generateBytes(100)} {
		if _, err := (&Handshake{sessionKey: key}).ProcessChallenge(challenge); !errors.Is(err, ErrUnprovenServer) {
			t.Errorf("challenge %x: actual %v, expected ErrUnprovenServer", challenge, err)
		}
	}
}
