package kerberos

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"hash"
	"slices"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/common"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/types"
)

// A messageCipher implements the AES encryption types (RFC 3962 and RFC 8009) for one key usage.
// gokrb5's functions derive the keys again and copy the data several times for each message, which
// would dominate the cost of a call. The tests compare both implementations.
type messageCipher struct {
	block               cipher.Block
	integrity, checksum hash.Hash
	macSize             int
	// signsCiphertext is true for the SHA-2 types. The SHA-1 types sign the plaintext.
	signsCiphertext bool
}

var zeroIV [aes.BlockSize]byte

func newMessageCipher(key types.EncryptionKey, usage uint32) (*messageCipher, error) {
	keyType, err := crypto.GetEtype(key.KeyType)
	if err != nil || !slices.Contains(aesKeyTypes, key.KeyType) {
		return nil, fmt.Errorf("the key type %d is not AES", key.KeyType)
	}
	encryptionKey, encryptionErr := keyType.DeriveKey(key.KeyValue, common.GetUsageKe(usage))
	integrityKey, integrityErr := keyType.DeriveKey(key.KeyValue, common.GetUsageKi(usage))
	checksumKey, checksumErr := keyType.DeriveKey(key.KeyValue, common.GetUsageKc(usage))
	block, err := aes.NewCipher(encryptionKey)
	return &messageCipher{
		block: block, integrity: hmac.New(keyType.GetHashFunc(), integrityKey), checksum: hmac.New(keyType.GetHashFunc(), checksumKey),
		macSize:         keyType.GetHMACBitLength() / 8,
		signsCiphertext: key.KeyType == etypeID.AES256_CTS_HMAC_SHA384_192 || key.KeyType == etypeID.AES128_CTS_HMAC_SHA256_128,
	}, errors.Join(encryptionErr, integrityErr, checksumErr, err)
}

func (c *messageCipher) computeMAC(mac hash.Hash, first, second []byte) []byte {
	mac.Reset()
	mac.Write(first)
	mac.Write(second)
	return mac.Sum(nil)[:c.macSize]
}

func (c *messageCipher) computeChecksum(message, header []byte) []byte {
	return c.computeMAC(c.checksum, message, header)
}

// findFinalBlock returns the offset of the last block of data, which may be incomplete.
func findFinalBlock(data []byte) int { return (len(data) - 1) / aes.BlockSize * aes.BlockSize }

// appendEncrypted appends a random block, message and header, encrypted with CBC and ciphertext
// stealing, and then their MAC. header is not empty.
func (c *messageCipher) appendEncrypted(token, message, header []byte) []byte {
	start := len(token)
	token = slices.Grow(token, 2*aes.BlockSize+len(message)+len(header)+c.macSize)
	token = append(append(token[:start+aes.BlockSize], message...), header...)
	data := token[start:]
	_, _ = rand.Read(data[:aes.BlockSize]) // never fails
	var mac []byte
	if !c.signsCiphertext {
		mac = c.computeMAC(c.integrity, data, nil)
	}
	final := findFinalBlock(data)
	padded := data[:final+aes.BlockSize]
	clear(padded[len(data):])
	cipher.NewCBCEncrypter(c.block, zeroIV[:]).CryptBlocks(padded, padded)
	// The last two blocks are swapped, and the padding is dropped.
	penultimateBlock := [aes.BlockSize]byte(padded[final-aes.BlockSize:])
	copy(padded[final-aes.BlockSize:], padded[final:])
	copy(padded[final:], penultimateBlock[:])
	if c.signsCiphertext {
		mac = c.computeMAC(c.integrity, zeroIV[:], data)
	}
	return append(token, mac...)
}

// decryptInPlace reverses appendEncrypted.
func (c *messageCipher) decryptInPlace(encrypted []byte) (plaintext []byte, isValid bool) {
	if len(encrypted) <= aes.BlockSize+c.macSize {
		return nil, false
	}
	data, mac := encrypted[:len(encrypted)-c.macSize], encrypted[len(encrypted)-c.macSize:]
	if c.signsCiphertext && !hmac.Equal(mac, c.computeMAC(c.integrity, zeroIV[:], data)) {
		return nil, false
	}
	final := findFinalBlock(data)
	swappedBlock, tail := data[final-aes.BlockSize:final], data[final:]
	// This is the padded final plaintext XOR the penultimate ciphertext, so it ends with the dropped bytes.
	var decrypted [aes.BlockSize]byte
	c.block.Decrypt(decrypted[:], swappedBlock)
	copy(swappedBlock, decrypted[:])
	copy(swappedBlock, tail)
	subtle.XORBytes(tail, tail, decrypted[:])
	cipher.NewCBCDecrypter(c.block, zeroIV[:]).CryptBlocks(data[:final], data[:final])
	return data[aes.BlockSize:], c.signsCiphertext || hmac.Equal(mac, c.computeMAC(c.integrity, data, nil))
}
