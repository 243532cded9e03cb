package rpc

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/protocol"
)

const (
	// registryPreamble requests the cluster ID instead of starting a connection.
	registryPreamble = "Regist"
	// securityPreamble requests the server's Kerberos principal. Another preamble follows it.
	securityPreamble = "Securi"
	// preambleCallID identifies the response to a preamble. A client ignores one with any other ID.
	preambleCallID          = math.MaxUint32
	maxConnectionHeaderSize = 1 << 20
	// switchToSimple is the SASL status SUCCESS, followed by the token length -88.
	switchToSimple = "\x00\x00\x00\x00\xff\xff\xff\xa8"
)

// A ConnectionHeader is what a client declares for all calls on a connection.
type ConnectionHeader struct {
	Service                     string
	CodecClass, CompressorClass string // empty for none
}

// AcceptConnection performs the server's side of the handshake, without authentication. It returns
// io.EOF after a registry request, which ends the connection.
func AcceptConnection(reader *bufio.Reader, writer *bufio.Writer, clusterID string) (ConnectionHeader, error) {
	if err := acceptPreamble(reader, writer, clusterID); err != nil {
		return ConnectionHeader{}, err
	}
	frame, err := ReadFrame(reader, nil, maxConnectionHeaderSize)
	if err != nil {
		return ConnectionHeader{}, err
	}
	var header pb.ConnectionHeader
	err = protocol.UnmarshalMessage(frame, &header)
	return ConnectionHeader{Service: header.GetServiceName(), CodecClass: header.GetCellBlockCodecClass(), CompressorClass: header.GetCellBlockCompressorClass()}, err
}

func acceptPreamble(reader *bufio.Reader, writer *bufio.Writer, clusterID string) error {
	for {
		var storage [len(simplePreamble)]byte
		if _, err := io.ReadFull(reader, storage[:]); err != nil {
			return err
		}
		response := Response{CallID: preambleCallID, DoNotRetry: true}
		var result error
		switch preamble := string(storage[:]); {
		case preamble == simplePreamble:
			return nil
		case strings.HasPrefix(preamble, simplePreamble[:len(simplePreamble)-1]):
			return declineSASL(reader, writer)
		case preamble == registryPreamble:
			response.Payload, result = protocol.EncodeClusterIDResponse(clusterID), io.EOF
		case preamble == securityPreamble:
			response.Exception = &protocol.Exception{Class: "org.apache.hadoop.hbase.ipc.SecurityNotEnabledException", Message: "security is not enabled"}
		default:
			result = fmt.Errorf("%w: the preamble is %q, expected %q", protocol.ErrMalformed, preamble, simplePreamble)
			response.Exception = &protocol.Exception{Class: "org.apache.hadoop.hbase.ipc.FatalConnectionException", Message: result.Error()}
		}
		WriteResponse(writer, response)
		if err := writer.Flush(); err != nil {
			return err
		}
		if result != nil {
			return result
		}
	}
}

// declineSASL tells the client to use simple authentication, and skips the token that it has already sent.
func declineSASL(reader *bufio.Reader, writer *bufio.Writer) error {
	_, _ = writer.WriteString(switchToSimple) // Flush reports the error
	if err := writer.Flush(); err != nil {
		return err
	}
	_, err := ReadFrame(reader, nil, maxConnectionHeaderSize)
	return err
}

// PeekCallID returns the call ID of a request whose length prefix has been read, as after a *FrameSizeError.
func PeekCallID(reader *bufio.Reader) (callID uint32, isValid bool) {
	prefix, _ := reader.Peek(binary.MaxVarintLen32)
	headerSize, prefixSize := binary.Uvarint(prefix)
	if prefixSize <= 0 || headerSize > uint64(reader.Size()) {
		return 0, false
	}
	header, _ := reader.Peek(prefixSize + int(headerSize))
	request, _ := DecodeRequest(header)
	return request.CallID, request.Method != ""
}
