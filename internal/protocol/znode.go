package protocol

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"
)

// The children of HBase's parent znode.
const (
	MasterZNode        = "master"
	MetaZNode          = "meta-region-server"
	RegionServersZNode = "rs" // has one child per live server; see ParseServerName
	BackupMastersZNode = "backup-masters"
	ClusterIDZNode     = "hbaseid"
)

const (
	// protobufMagic precedes a message that HBase stores in a znode or a cell.
	protobufMagic = "PBUF"
	// Znode data starts with metadataMagic, a 4-byte length and that many bytes that identify the writer.
	metadataMagic      = 0xFF
	metadataHeaderSize = 5
)

// A ServerName identifies a server process. StartCode changes at each restart.
type ServerName struct {
	Address   string // host:port, as for net.Dial
	StartCode uint64
}

func newServerName(host string, port, startCode uint64) ServerName {
	return ServerName{Address: net.JoinHostPort(host, strconv.FormatUint(port, 10)), StartCode: startCode}
}

func (s ServerName) splitAddress() (host string, port uint32) {
	host, portText, _ := strings.CutLast(s.Address, ":")
	if strings.Contains(host, ":") {
		host = strings.TrimSuffix(strings.TrimPrefix(host, "["), "]")
	}
	number, _ := strconv.ParseUint(portText, 10, 32) // 0 for the zero ServerName
	return host, uint32(number)
}

// String is the inverse of ParseServerName.
func (s ServerName) String() string {
	host, port := s.splitAddress()
	return fmt.Sprintf("%s,%d,%d", host, port, s.StartCode)
}

// ParseServerName parses host,port,startcode.
func ParseServerName(text string) (ServerName, error) {
	if parts := strings.Split(text, ","); len(parts) == 3 {
		port, portErr := strconv.ParseUint(parts[1], 10, 16)
		startCode, startCodeErr := strconv.ParseUint(parts[2], 10, 64)
		if portErr == nil && startCodeErr == nil {
			return newServerName(parts[0], port, startCode), nil
		}
	}
	return ServerName{}, fmt.Errorf("%w: server name %q, expected host,port,startcode", ErrMalformed, text)
}

// EncodeServerName converts server for use in a generated message.
func EncodeServerName(server ServerName) *pb.ServerName {
	host, port := server.splitAddress()
	return &pb.ServerName{HostName: &host, Port: &port, StartCode: &server.StartCode}
}

// DecodeServerName is the inverse of EncodeServerName.
func DecodeServerName(message *pb.ServerName) ServerName {
	if message.GetHostName() == "" {
		return ServerName{}
	}
	return newServerName(message.GetHostName(), uint64(message.GetPort()), message.GetStartCode())
}

// EncodeMasterZNode is the inverse of DecodeMasterZNode.
func EncodeMasterZNode(master ServerName) []byte {
	return marshalZNode(&pb.Master{Master: EncodeServerName(master)})
}

// DecodeMasterZNode returns the active master, or the zero ServerName if the znode is empty.
func DecodeMasterZNode(data []byte) (ServerName, error) {
	var message pb.Master
	err := unmarshalZNode(data, &message)
	return DecodeServerName(message.Master), err
}

// EncodeMetaZNode is the inverse of DecodeMetaZNode.
func EncodeMetaZNode(server ServerName) []byte {
	return marshalZNode(&pb.MetaRegionServer{Server: EncodeServerName(server), State: new(pb.RegionState_OPEN)})
}

// DecodeMetaZNode returns the server of hbase:meta, or the zero ServerName if that region is not open.
func DecodeMetaZNode(data []byte) (ServerName, error) {
	var message pb.MetaRegionServer
	if err := unmarshalZNode(data, &message); err != nil || message.State != nil && *message.State != pb.RegionState_OPEN {
		return ServerName{}, err
	}
	return DecodeServerName(message.Server), nil
}

// EncodeClusterIDZNode returns the data of ClusterIDZNode.
func EncodeClusterIDZNode(clusterID string) []byte {
	return marshalZNode(&pb.ClusterId{ClusterId: &clusterID})
}

func marshalZNode(message proto.Message) []byte {
	const writerID = "hbrun" // gohbase rejects an empty one
	header := binary.BigEndian.AppendUint32([]byte{metadataMagic}, uint32(len(writerID)))
	return slices.Concat(header, []byte(writerID), marshalWithMagic(message))
}

// unmarshalZNode leaves message unchanged if the znode has no content.
func unmarshalZNode(data []byte, message proto.Message) error {
	if len(data) >= metadataHeaderSize && data[0] == metadataMagic {
		data = data[min(metadataHeaderSize+uint64(binary.BigEndian.Uint32(data[1:])), uint64(len(data))):]
	}
	if len(data) == 0 {
		return nil
	}
	return unmarshalWithMagic(data, message)
}

func marshalWithMagic(message proto.Message) []byte {
	return append([]byte(protobufMagic), pb.MustMarshal(message)...)
}

func unmarshalWithMagic(data []byte, message proto.Message) error {
	body, hasMagic := bytes.CutPrefix(data, []byte(protobufMagic))
	if !hasMagic {
		return fmt.Errorf("%w: stored %s starts with %.4q, expected %q", ErrMalformed, proto.MessageName(message).Name(), data, protobufMagic)
	}
	return UnmarshalMessage(body, message)
}
