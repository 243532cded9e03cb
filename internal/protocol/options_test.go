package protocol

import (
	"testing"
	"time"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/hbrun/hbrun/internal/hbase"
)

// These options change no result, so only the messages show that they are sent.

func TestReadRequestsHaveCacheOptions(t *testing.T) {
	for _, skipsBlockCache := range []bool{false, true} {
		scan := hbase.Scan{Query: newDefaultQuery(), Caching: 7}
		scan.SkipsBlockCache = skipsBlockCache
		scanRequest := unmarshalRequest[pb.ScanRequest](t, EncodeScanRequest(NewOpenScannerRequest(testRegion, scan)))
		getRequest := unmarshalRequest[pb.GetRequest](t, EncodeGetRequest(GetRequest{Region: testRegion, Get: Get{Row: []byte("r"), Query: scan.Query}}))
		if scanRequest.Scan.GetCacheBlocks() == skipsBlockCache || getRequest.Get.GetCacheBlocks() == skipsBlockCache || scanRequest.GetNumberOfRows() != 7 {
			t.Errorf("with SkipsBlockCache %v and Caching 7, the requests are %v and %v", skipsBlockCache, scanRequest, getRequest)
		}
	}
}

func TestWriteRequestsHaveDurability(t *testing.T) {
	for index, expected := range hbase.DurabilityNames {
		put := hbase.Mutation{Row: []byte("r"), Cells: newRow("r"), Durability: hbase.Durability(index)}
		var batch MultiBatch
		batch.BeginRegion(testRegion)
		batch.AddPut(0, []hbase.Block{put.Cells}, EncodePutOptions(put.Durability, time.Second))
		atomicPut := EncodeRowMutationsRequest(testRegion, &hbase.Mutation{Kind: hbase.RowMutations, Parts: []hbase.Mutation{put}}, false)
		for name, mutation := range map[string]*pb.MutationProto{
			"a put":    unmarshalRequest[pb.MutateRequest](t, EncodeMutateRequest(MutateRequest{Region: testRegion, Mutation: put})).Mutation,
			"a batch":  unmarshalRequest[pb.MultiRequest](t, batch.FinishRequest()).RegionAction[0].Action[0].Mutation,
			"a mutate": unmarshalRequest[pb.MultiRequest](t, atomicPut).RegionAction[0].Action[0].Mutation,
		} {
			if actual := mutation.GetDurability().String(); actual != expected {
				t.Errorf("the durability of %s is %s, expected %s", name, actual, expected)
			}
		}
	}
}

func unmarshalRequest[T any](t *testing.T, payload Payload) *T {
	t.Helper()
	request := new(T)
	if err := proto.Unmarshal(payload.Message, any(request).(proto.Message)); err != nil {
		t.Fatal(err)
	}
	return request
}
