package rpcserver

import (
	"bytes"
	"compress/gzip"
	"io"
	"testing"
	"time"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
)

func TestConnectionWithoutCodecReceivesInlineCells(t *testing.T) {
	f := newFixture(t)
	region := f.createTable("t")[0]
	f.dialClient().putRows(region, "a", "b")
	c := f.dialService(rpc.ConnectionHeader{Service: clientService})
	var get pb.GetResponse
	var scan pb.ScanResponse
	var multi pb.MultiResponse
	multiRequest := protocol.MultiRequest{Regions: []protocol.RegionAction{{Region: region, Actions: []protocol.Action{newGetAction("b")}}}}
	requireNoError(t, protocol.UnmarshalMessage(c.callMethod(protocol.GetMethod, encodeGet(region, "a")).Payload.Message, &get))
	requireNoError(t, protocol.UnmarshalMessage(c.sendScan(newFullScan(region)).Payload.Message, &scan))
	requireNoError(t, protocol.UnmarshalMessage(c.callMethod(protocol.MultiMethod, protocol.EncodeMultiRequest(multiRequest)).Payload.Message, &multi))
	var cells []string
	for _, result := range append(scan.GetResults(), get.GetResult(), multi.GetRegionActionResult()[0].GetResultOrException()[0].GetResult()) {
		assertEqual(t, result.GetAssociatedCellCount(), 0)
		for _, cell := range result.GetCell() {
			cells = append(cells, string(bytes.Join([][]byte{cell.Row, cell.Family, cell.Qualifier, cell.Value, []byte(cell.GetCellType().String())}, []byte(" "))))
		}
	}
	assertEqual(t, cells, []string{"a f q va PUT", "b f q vb PUT", "a f q va PUT", "b f q vb PUT"})
}

func TestOnlyCodecWithTagsReceivesTTLTags(t *testing.T) {
	const ttlTag = "\x00\x0b" + "\x00\x09\x08" + "\x00\x00\x00\x00\x00\x00\xea\x60" // the size of all tags, then one of type 8 with 60,000 ms
	f := newFixture(t)
	region, c := f.createTable("t")[0], f.dialService(rpc.ConnectionHeader{Service: clientService, CodecClass: protocol.KeyValueCodec + "WithTags"})
	mutation := newMutation(hbase.Append, "a", "x")
	mutation.TTL = time.Minute
	for _, response := range []rpc.Response{
		c.sendMutation(region, mutation, protocol.Nonce{}), c.callMethod(protocol.GetMethod, encodeGet(region, "a")), c.sendScan(newFullScan(region)),
	} {
		assertEqual(t, joinValues(response.Payload.Cells), "x"+ttlTag)
	}
	assertEqual(t, f.dialClient().getValue(region, "a"), "x")
	mutation.Cells = mutation.Cells.AppendTTLTag(0, 1)
	assertException(t, c.sendMutation(region, mutation, protocol.Nonce{}).Exception, hbase.DoNotRetry, "cell tags")
}

func TestGzipCellBlocksAreConvertedAndLimited(t *testing.T) {
	f := newFixture(t, func(f *fixture) { f.maxFrameSize = 1000 })
	region := f.createTable("t")[0]
	c := f.dialService(rpc.ConnectionHeader{Service: clientService, CodecClass: protocol.KeyValueCodec, CompressorClass: "org.apache.hadoop.io.compress.GzipCodec"})
	appendValue := func(value string) rpc.Response {
		payload := protocol.EncodeMutateRequest(protocol.MutateRequest{Region: region, Mutation: newMutation(hbase.Append, "a", value)})
		var compressed bytes.Buffer
		writer := gzip.NewWriter(&compressed)
		_, _ = writer.Write(payload.Cells)
		requireNoError(t, writer.Close())
		return c.callMethod(protocol.MutateMethod, protocol.Payload{Message: payload.Message, Cells: compressed.Bytes()})
	}
	reader, err := gzip.NewReader(bytes.NewReader(appendValue("x").Payload.Cells))
	requireNoError(t, err)
	cells, err := io.ReadAll(reader)
	requireNoError(t, err)
	assertEqual(t, joinValues(cells), "x")
	assertException(t, appendValue(string(make([]byte, 1000))).Exception, hbase.DoNotRetry, "exceeds the limit of 1000 bytes")
}
