package protocol

import (
	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/protofield"
)

// Fields of the responses of ClientMetaService, and of GetMastersResponseEntry and RegionLocation.
const (
	registryValue        = 1 // the only field of each response
	masterEntryServer    = 1
	masterEntryIsActive  = 2
	regionLocationInfo   = 1
	regionLocationServer = 2
	regionLocationSeqNum = 3
)

// The methods of ClientMetaService that return servers. All have an empty request.
const (
	GetActiveMasterMethod   = "GetActiveMaster"
	GetMastersMethod        = "GetMasters"        // since HBase 2.4
	GetBootstrapNodesMethod = "GetBootstrapNodes" // since HBase 2.5
	GetMetaLocationsMethod  = "GetMetaRegionLocations"
)

// SystemRegion is the only region of a system table.
var SystemRegion = hbase.RegionInfo{ID: 1}

// EncodeClusterIDResponse encodes a GetClusterIdResponse or a GetConnectionRegistryResponse.
func EncodeClusterIDResponse(clusterID string) Payload {
	return Payload{Message: protofield.Message(nil).AppendString(registryValue, clusterID)}
}

// EncodeRegistryResponse encodes the response to a method of ClientMetaService, for a cluster in which
// server has every role. isKnown is false if the service has no such method.
func EncodeRegistryResponse(method, clusterID string, server ServerName) (_ Payload, isKnown bool) {
	var value protofield.Message
	serverName := pb.MustMarshal(EncodeServerName(server))
	switch method {
	case "GetClusterId", "GetConnectionRegistry":
		return EncodeClusterIDResponse(clusterID), true
	case GetActiveMasterMethod, GetBootstrapNodesMethod:
		value = serverName
	case GetMastersMethod:
		value = value.AppendBytes(masterEntryServer, serverName).AppendBool(masterEntryIsActive, true)
	case GetMetaLocationsMethod:
		region := pb.MustMarshal(EncodeRegionInfo(RegionInfo{Table: MetaTable, ID: uint64(SystemRegion.ID)}))
		value = value.AppendBytes(regionLocationInfo, region).AppendBytes(regionLocationServer, serverName).AppendUint(regionLocationSeqNum, 0)
	default:
		return Payload{}, false
	}
	return Payload{Message: protofield.Message(nil).AppendBytes(registryValue, value)}, true
}

// DecodeRegistryResponse returns the servers in the response to method. For GetMetaLocationsMethod,
// that is the server of the primary replica, if it has one.
func DecodeRegistryResponse(method string, response Payload) (servers []ServerName, _ error) {
	var d protofield.Decoder
	for field := range d.IterateFields(response.Message) {
		if field.Number != registryValue {
			continue
		}
		encodedServer := field.Bytes
		switch method {
		case GetMastersMethod:
			encodedServer = d.FindField(field.Bytes, masterEntryServer).Bytes
		case GetMetaLocationsMethod:
			var region pb.RegionInfo
			d.RecordError(UnmarshalMessage(d.FindField(field.Bytes, regionLocationInfo).Bytes, &region))
			if region.GetReplicaId() != 0 {
				continue
			}
			encodedServer = d.FindField(field.Bytes, regionLocationServer).Bytes
		}
		if len(encodedServer) > 0 {
			var server pb.ServerName
			d.RecordError(UnmarshalMessage(encodedServer, &server))
			servers = append(servers, DecodeServerName(&server))
		}
	}
	if d.Err() != nil {
		return nil, d.Err()
	}
	return servers, nil
}
