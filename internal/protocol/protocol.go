// Package protocol encodes and decodes HBase's RPC messages, hbase:meta rows and znode data. It
// performs no I/O. Field numbers are those of HBase 2.6.
//
// Decoded values alias their input, and every cell in them has been validated. A decoder returns an
// error that wraps ErrMalformed for input that violates the protocol. It returns a
// *hbase.UnsupportedError for a field that would change the result and that the decoded type cannot
// represent, and a *hbase.RequestError for an invalid row key. An unknown field is unsupported in a
// request, and is skipped in a response, where newer servers add metadata.
package protocol

import (
	"fmt"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// The methods of ClientService that this package has encoders and decoders for.
const (
	GetMethod    = "Get"
	MutateMethod = "Mutate"
	MultiMethod  = "Multi"
	ScanMethod   = "Scan"
)

// ErrMalformed is wrapped by every error about input that violates the protocol.
var ErrMalformed = protofield.ErrMalformed

// A Payload is the body of a request or a response.
type Payload struct {
	Message []byte
	Cells   hbase.Block // in a received payload, not validated until it is decoded
}

// MarshalPayload encodes a generated message, all of whose required fields must be set.
func MarshalPayload(message proto.Message) Payload { return Payload{Message: pb.MustMarshal(message)} }

// UnmarshalMessage decodes data into a generated message.
func UnmarshalMessage(data []byte, message proto.Message) error {
	if err := proto.Unmarshal(data, message); err != nil {
		return fmt.Errorf("%w: %s: %w", ErrMalformed, proto.MessageName(message).Name(), err)
	}
	return nil
}

// A RegionSpecifier identifies the region of a request.
type RegionSpecifier struct {
	// Name is the region's row key in hbase:meta or, if IsEncoded is true, the MD5 suffix of that key.
	Name      []byte
	IsEncoded bool
}

// Fields of RegionSpecifier. It is field 1 of every request to a region.
const (
	requestRegion  = 1
	specifierType  = 1
	specifierValue = 2
)

func (r RegionSpecifier) getType() pb.RegionSpecifier_RegionSpecifierType {
	if r.IsEncoded {
		return pb.RegionSpecifier_ENCODED_REGION_NAME
	}
	return pb.RegionSpecifier_REGION_NAME
}

// EncodeRegionSpecifier converts region for use in a generated message.
func EncodeRegionSpecifier(region RegionSpecifier) *pb.RegionSpecifier {
	return &pb.RegionSpecifier{Type: new(region.getType()), Value: region.Name}
}

// newRequestMessage starts a request to region, with enough capacity for a typical request whose row
// keys have keySize bytes.
func newRequestMessage(region RegionSpecifier, keySize int) protofield.Message {
	const typicalFieldsSize = 64
	return appendRegion(make(protofield.Message, 0, len(region.Name)+keySize+typicalFieldsSize), region)
}

func appendRegion(m protofield.Message, region RegionSpecifier) protofield.Message {
	m, offset := m.BeginNested(requestRegion)
	return m.AppendUint(specifierType, uint64(region.getType())).AppendBytes(specifierValue, region.Name).EndNested(offset)
}

func (d *decoder) decodeRegion(message []byte) RegionSpecifier {
	kind := d.FindField(message, specifierType).Uint
	region := RegionSpecifier{Name: d.FindField(message, specifierValue).Bytes, IsEncoded: kind == uint64(pb.RegionSpecifier_ENCODED_REGION_NAME)}
	d.Require(kind == uint64(region.getType()) && len(region.Name) > 0, "RegionSpecifier has an invalid type or an empty value")
	return region
}
