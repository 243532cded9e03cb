package adminserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/server/backend"
	"github.com/hbrun/hbrun/internal/target/native/cluster"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

var localAddress = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}

// requestTypes has the request message of each method whose message is not named METHODRequest.
var requestTypes = map[string]string{
	"truncateTable": "TruncateTable", "getProcedureResult": "GetProcedureResult", "SplitRegion": "SplitTableRegion",
	"GetTableState": "Table", "getLastMajorCompactionTimestamp": "Table", "ListTableNamesByState": "Bool", "CompactionSwitch": "Bool",
	"DeleteSnapshot": "Snapshot", "RestoreSnapshot": "Snapshot", "IsSnapshotDone": "Snapshot",
}

// A fixture calls a Handler or a real HBase, in a namespace of its own.
type fixture struct {
	t         *testing.T
	namespace string
	send      func(service, method string, request protocol.Payload) (protocol.Payload, error)
	backend   *backend.Backend // nil for a real HBase
}

func newBackend() *backend.Backend {
	return backend.NewBackend(backend.Options{
		Engine: engine.NewEngine(engine.Options{}), Time: engine.RequestTime{Now: time.Now}, RPCPort: 16020, AllowBulkLoad: true,
	})
}

func newHandlerFixture(t *testing.T) *fixture {
	f := &fixture{t: t, backend: newBackend()}
	handler := NewHandler(f.backend)
	f.send = func(service, method string, request protocol.Payload) (protocol.Payload, error) {
		return handler.HandleCall(t.Context(), localAddress, service, method, request)
	}
	f.createNamespace()
	return f
}

func newHBaseFixture(t *testing.T) *fixture {
	server, ctx := hbasetest.GetSharedServer(t), context.WithoutCancel(t.Context())
	options := rpc.PoolOptions{Dial: rpc.DialTCP, Authenticator: rpc.NewSimpleAuthenticator(), Timeout: time.Minute}
	connection, err := cluster.Connect(ctx, []string{server.ZK}, "/hbase", options)
	requireNoError(t, err)
	t.Cleanup(connection.Close)
	var status pb.GetClusterStatusResponse
	requireNoError(t, connection.CallMaster(ctx, "GetClusterStatus", &pb.GetClusterStatusRequest{}, &status))
	pool := rpc.NewPool(options)
	t.Cleanup(pool.Close)
	f := &fixture{t: t, send: func(service, method string, request protocol.Payload) (protocol.Payload, error) {
		address, services := server.RegionServer, map[string]*rpc.Service{"AdminService": rpc.AdminService, "ClientService": rpc.ClientService}
		if services[service] == nil {
			address, services[service] = fmt.Sprintf("127.0.0.1:%d", status.ClusterStatus.Master.GetPort()), rpc.MasterService
		}
		return pool.Call(ctx, address, services[service], rpc.Request{Method: method, Payload: request})
	}}
	f.createNamespace()
	t.Cleanup(func() {
		_, _ = f.tryCall("DeleteSnapshot", `snapshot {name: "$NS"}`) // most tests take none
		for _, name := range f.listNames("ListTableNamesByNamespace", `namespaceName: "$NS"`) {
			requireNoError(t, connection.DropTable(ctx, hbase.TableName{Namespace: f.namespace, Qualifier: name}))
		}
		f.call("DeleteNamespace", `namespaceName: "$NS"`)
	})
	return f
}

// runOnBothServers verifies the expectations of test against a real HBase too.
func runOnBothServers(t *testing.T, test func(*fixture)) {
	t.Parallel()
	t.Run("Handler", func(t *testing.T) { test(newHandlerFixture(t)) })
	t.Run("HBase", func(t *testing.T) { test(newHBaseFixture(t)) })
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) createNamespace() {
	f.namespace = "admintest_" + rand.Text()[:8]
	f.call("CreateNamespace", `namespaceDescriptor {name: "$NS"}`)
}

// parseRequest replaces $T with the name of the table t, and $NS with the namespace.
func (f *fixture) parseRequest(method, text string) proto.Message {
	name := method
	if requestTypes[method] != "" {
		name = requestTypes[method]
	}
	var request proto.Message = &pb.EmptyMsg{}
	for _, protoPackage := range []string{"pb.", "hbrun.hbase2."} {
		if messageType, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(protoPackage + name + "Request")); err == nil {
			request = messageType.New().Interface()
		}
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "$T", `{namespace: "$NS" qualifier: "t"}`), "$NS", f.namespace)
	requireNoError(f.t, prototext.Unmarshal([]byte(text), request))
	return request
}

// tryCall also waits for the procedure that a request with a nonce field starts.
func (f *fixture) tryCall(method, text string) ([]byte, error) {
	service, request := "MasterService", f.parseRequest(method, text)
	for name, methods := range getMethods() {
		if methods[method] != nil {
			service = name
		}
	}
	response, err := f.send(service, method, protocol.MarshalPayload(request))
	if _, hasNonce := request.(nonceRequest); err != nil || !hasNonce || method == "IsSnapshotDone" || method == "DeleteSnapshot" {
		return response.Message, err
	}
	id := decodeResponse[hbase2pb.ProcedureResponse](f, response.Message).GetProcId()
	if method == "Snapshot" {
		id = decodeResponse[hbase2pb.SnapshotResponse](f, response.Message).GetProcId()
	}
	return response.Message, cluster.PollUntil(context.Background(), func() (bool, error) {
		result := callAndDecode[pb.GetProcedureResultResponse](f, "getProcedureResult", fmt.Sprint("proc_id: ", id))
		if exception := result.GetException().GetGenericException(); exception != nil {
			return true, &hbase.RequestError{Class: exception.GetClassName(), Message: exception.GetMessage()}
		}
		if result.GetState() == pb.GetProcedureResultResponse_NOT_FOUND {
			return true, fmt.Errorf("procedure %d was not found", id)
		}
		return result.GetState() == pb.GetProcedureResultResponse_FINISHED, nil
	})
}

func (f *fixture) call(method, text string) []byte {
	f.t.Helper()
	response, err := f.tryCall(method, text)
	if err != nil {
		f.t.Fatalf("%s(%s): %v", method, text, err)
	}
	return response
}

func decodeResponse[Message any, Response messagePointer[Message]](f *fixture, data []byte) Response {
	response := Response(new(Message))
	requireNoError(f.t, protocol.UnmarshalMessage(data, response))
	return response
}

func callAndDecode[Message any, Response messagePointer[Message]](f *fixture, method, text string) Response {
	f.t.Helper()
	return decodeResponse[Message, Response](f, f.call(method, text))
}

// expectException compares the simple name of the exception class.
func (f *fixture) expectException(expectedClass, method, text string) {
	f.t.Helper()
	_, err := f.tryCall(method, text)
	var class string
	if requestError, ok := errors.AsType[*hbase.RequestError](err); ok {
		class = requestError.Class
	} else if exception, ok := errors.AsType[*protocol.Exception](err); ok {
		class = exception.Class
	}
	if hbase.GetSimpleClassName(class) != expectedClass {
		f.t.Errorf("%s(%s) returned %v, expected %s", method, text, err, expectedClass)
	}
}

func (f *fixture) expectUnsupported(feature, method, text string) {
	f.t.Helper()
	_, err := f.tryCall(method, text)
	if unsupported, ok := errors.AsType[*hbase.UnsupportedError](err); !ok || !strings.Contains(unsupported.Feature, feature) {
		f.t.Errorf("%s(%s) returned %v, expected an UnsupportedError that names %q", method, text, err, feature)
	}
}

func expectEqual[T any](f *fixture, description string, actual, expected T) {
	f.t.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		f.t.Errorf("%s (-expected +actual):\n%s", description, diff)
	}
}

// createTable creates the table t with the family f.
func (f *fixture) createTable(splits ...string) {
	text := `table_schema {table_name $T column_families {name: "f"}}`
	for _, split := range splits {
		text += fmt.Sprintf(" split_keys: %q", split)
	}
	f.call("CreateTable", text)
}

// listNames returns the qualifiers of the listed tables of the fixture's namespace.
func (f *fixture) listNames(method, text string) (names []string) {
	for _, name := range callAndDecode[pb.GetTableNamesResponse](f, method, text).TableNames {
		if string(name.Namespace) == f.namespace {
			names = append(names, string(name.Qualifier))
		}
	}
	return names
}

func (f *fixture) getSchema() *pb.TableSchema {
	return callAndDecode[pb.GetTableDescriptorsResponse](f, "GetTableDescriptors", `table_names $T`).TableSchema[0]
}

func (f *fixture) getTableName() hbase.TableName {
	return hbase.TableName{Namespace: f.namespace, Qualifier: "t"}
}

// listRegions returns the online regions of the table t, in key order.
func (f *fixture) listRegions() []*pb.RegionInfo {
	regions := slices.DeleteFunc(callAndDecode[hbase2pb.GetOnlineRegionResponse](f, "GetOnlineRegion", "").RegionInfo, func(info *pb.RegionInfo) bool {
		return protocol.DecodeTableName(info.TableName) != f.getTableName()
	})
	slices.SortFunc(regions, func(a, b *pb.RegionInfo) int { return slices.Compare(a.StartKey, b.StartKey) })
	return regions
}

func (f *fixture) expectStartKeys(expected ...string) {
	f.t.Helper()
	var actual []string
	for _, info := range f.listRegions() {
		actual = append(actual, string(info.StartKey))
	}
	expectEqual(f, "the start keys of the online regions", actual, expected)
}

// formatRegionFields returns, for each region of the table t, a region field with its full or encoded name.
func (f *fixture) formatRegionFields(isEncoded bool) (fields []string) {
	for _, info := range f.listRegions() {
		name, encodedName := protocol.FormatRegionName(f.getTableName(), hbase.RegionInfo{Start: info.StartKey, ID: hbase.RegionID(info.GetRegionId())})
		field := fmt.Sprintf(`region {type: REGION_NAME value: %q} `, name)
		if isEncoded {
			field = fmt.Sprintf(`region {type: ENCODED_REGION_NAME value: %q} `, encodedName)
		}
		fields = append(fields, field)
	}
	return fields
}

func (f *fixture) countStoreFiles(regionField string) int {
	return len(callAndDecode[hbase2pb.GetStoreFileResponse](f, "GetStoreFile", regionField).StoreFile)
}

// putRow writes to the table t of a Handler's engine.
func (f *fixture) putRow(row string) {
	data, err := f.backend.Engine.OpenTable(f.getTableName())
	requireNoError(f.t, err)
	requireNoError(f.t, data.Load(f.t.Context(), func(yield func(hbase.Block, error) bool) { yield(newCell(row, "v"), nil) }, f.backend.Time))
}

func newCell(row, value string) hbase.Block {
	return hbase.Block(nil).AppendKeyValue([]byte(row), []byte("f"), []byte("q"), 1, hbase.TypePut, []byte(value))
}
