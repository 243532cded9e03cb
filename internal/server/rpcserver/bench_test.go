package rpcserver

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
)

// BenchmarkCalls measures the server's work for PerformanceEvaluation's requests, without system calls.
func BenchmarkCalls(b *testing.B) {
	const batchSize, callCount = 1000, 100
	f := newUnboundFixture(b, 0)
	region, value := f.createTable("t")[0], strings.Repeat("v", 100)
	newRow := func() string { return fmt.Sprintf("%026d", rand.N(batchSize*callCount)) }
	encodeMulti := func(newAction func() protocol.Action) protocol.Payload {
		actions := make([]protocol.Action, batchSize)
		for i := range actions {
			actions[i] = newAction()
			actions[i].Index = uint32(i)
		}
		return protocol.EncodeMultiRequest(protocol.MultiRequest{Regions: []protocol.RegionAction{{Region: region, Actions: actions}}})
	}
	for _, test := range []struct {
		name, method string
		encode       func() protocol.Payload
	}{
		{"batch put", protocol.MultiMethod, func() protocol.Payload {
			return encodeMulti(func() protocol.Action { return newWriteAction(hbase.Put, newRow(), value) })
		}},
		{"batch get", protocol.MultiMethod, func() protocol.Payload { return encodeMulti(func() protocol.Action { return newGetAction(newRow()) }) }},
		{"get", protocol.GetMethod, func() protocol.Payload { return encodeGet(region, newRow()) }},
		{"scan", protocol.ScanMethod, func() protocol.Payload {
			return protocol.EncodeScanRequest(protocol.NewOpenScannerRequest(region, hbase.Scan{Query: newestVersionQuery, Start: []byte(newRow()), Limit: batchSize}))
		}},
		{"locate", protocol.ScanMethod, func() protocol.Payload {
			return protocol.EncodeScanRequest(protocol.NewOpenScannerRequest(metaRegion, protocol.NewMetaScan(hbase.ParseTableName("t"))))
		}},
		{"put", protocol.MutateMethod, func() protocol.Payload {
			return protocol.EncodeMutateRequest(protocol.MutateRequest{Region: region, Mutation: newMutation(hbase.Put, newRow(), value)})
		}},
	} {
		stream := slices.Concat([]byte("HBas\x00\x50"), encodeHeader(clientHeader))
		for range callCount {
			stream = append(stream, new(testClient).encodeRequest(test.method, test.encode())...)
		}
		b.Run(test.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				conn, _ := net.Pipe()
				f.ServeConnection(b.Context(), scriptedConn{conn, bytes.NewReader(stream)})
			}
		})
	}
}
