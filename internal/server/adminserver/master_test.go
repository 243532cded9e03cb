package adminserver

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/encoding/prototext"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

func TestTableLifecycle(t *testing.T) {
	runOnBothServers(t, func(f *fixture) {
		for _, method := range []string{"DisableTable", "EnableTable", "DeleteTable", "GetTableState"} {
			f.expectException("TableNotFoundException", method, `table_name $T`)
		}
		f.expectException("NamespaceNotFoundException", "CreateTable", `table_schema {table_name {namespace: "$NS_2" qualifier: "t"} column_families {name: "f"}}`)
		f.createTable("m", "c")
		f.expectStartKeys("", "c", "m")
		f.expectException("TableExistsException", "CreateTable", `table_schema {table_name $T column_families {name: "f"}}`)
		f.expectException("TableNotDisabledException", "EnableTable", `table_name $T`)
		f.expectException("TableNotDisabledException", "DeleteTable", `table_name $T`)
		f.expectException("TableNotDisabledException", "truncateTable", `tableName $T`)
		f.expectException("ConstraintException", "DeleteNamespace", `namespaceName: "$NS"`)
		for regex, expected := range map[string][]string{"$NS:t": {"t"}, "x|$NS:.": {"t"}, "$NS": nil, "t": nil, "": nil} {
			expectEqual(f, "the tables that match "+regex, f.listNames("GetTableNames", fmt.Sprintf("regex: %q", regex)), expected)
		}

		f.call("DisableTable", `table_name $T`)
		f.expectException("TableNotEnabledException", "DisableTable", `table_name $T`)
		expectEqual(f, "the state", callAndDecode[hbase2pb.GetTableStateResponse](f, "GetTableState", `table_name $T`).TableState.GetState(), hbase2pb.TableState_DISABLED)
		expectEqual(f, "the disabled tables", f.listNames("ListTableNamesByState", "value: false"), []string{"t"})
		expectEqual(f, "the enabled tables", f.listNames("ListTableNamesByState", "value: true"), nil)
		f.expectStartKeys()

		f.call("truncateTable", `tableName $T preserveSplits: true`)
		f.expectStartKeys("", "c", "m")
		f.call("DisableTable", `table_name $T`)
		f.call("truncateTable", `tableName $T`)
		f.expectStartKeys("")
	})
}

func TestNamespaceConfigurationIsReplaced(t *testing.T) {
	runOnBothServers(t, func(f *fixture) {
		const request = `namespaceDescriptor {name: "$NS" configuration {name: %q value: %q}}`
		f.call("ModifyNamespace", fmt.Sprintf(request, "old", "1"))
		f.call("ModifyNamespace", fmt.Sprintf(request, "new", "2"))
		f.expectException("ConstraintException", "ModifyNamespace", fmt.Sprintf(request, "hbase.namespace.quota.maxtables", "0"))
		f.expectException("NamespaceExistException", "CreateNamespace", `namespaceDescriptor {name: "$NS"}`)
		f.expectException("NamespaceNotFoundException", "ModifyNamespace", `namespaceDescriptor {name: "$NS_2"}`)
		f.expectException("NamespaceNotFoundException", "ListTableNamesByNamespace", `namespaceName: "$NS_2"`)
		descriptor := callAndDecode[pb.GetNamespaceDescriptorResponse](f, "GetNamespaceDescriptor", `namespaceName: "$NS"`).NamespaceDescriptor
		expectEqual(f, "the configuration", formatConfiguration(descriptor.Configuration), []string{"new=2"})
	})
}

func formatConfiguration(pairs []*pb.NameStringPair) (entries []string) {
	for _, pair := range pairs {
		entries = append(entries, pair.GetName()+"="+pair.GetValue())
	}
	return slices.Sorted(slices.Values(entries))
}

func TestDescriptorHasDefaultsAndSeparateConfiguration(t *testing.T) {
	runOnBothServers(t, func(f *fixture) {
		f.call("CreateTable", `table_schema {table_name $T attributes {first: "owner" second: "ann"} column_families {name: "f"
			attributes {first: "dotted.attribute" second: "1"} configuration {name: "plain" value: "2"} configuration {name: "dotted.setting" value: "3"}}}`)
		schema := f.getSchema()
		expectEqual(f, "the table attributes", protocol.DecodeAttributes(schema), map[string]string{"IS_META": "false", trackerKey: "DEFAULT", "owner": "ann"})
		expectEqual(f, "the family configuration", formatConfiguration(schema.ColumnFamilies[0].Configuration), []string{"dotted.setting=3", "plain=2"})
		schema.ColumnFamilies[0].Configuration = nil
		expectEqual(f, "the family attributes", protocol.DecodeAttributes(schema.ColumnFamilies[0]), map[string]string{
			"BLOCKCACHE": "true", "BLOCKSIZE": "65536", "BLOOMFILTER": "ROW", "COMPRESSION": "NONE", "DATA_BLOCK_ENCODING": "NONE",
			"INDEX_BLOCK_ENCODING": "NONE", "IN_MEMORY": "false", "KEEP_DELETED_CELLS": "FALSE", "MIN_VERSIONS": "0",
			"REPLICATION_SCOPE": "0", "TTL": "2147483647", "VERSIONS": "1", "dotted.attribute": "1",
		})
	})
}

func TestAlterFamilies(t *testing.T) {
	runOnBothServers(t, func(f *fixture) {
		f.createTable()
		f.expectException("InvalidFamilyOperationException", "AddColumn", `table_name $T column_families {name: "f"}`)
		f.expectException("InvalidFamilyOperationException", "ModifyColumn", `table_name $T column_families {name: "g"}`)
		f.expectException("InvalidFamilyOperationException", "DeleteColumn", `table_name $T column_name: "f"`)
		f.call("DisableTable", `table_name $T`)
		f.call("ModifyTable", `table_name $T table_schema {table_name $T column_families {name: "f"} column_families {name: "e"}}`)
		f.call("AddColumn", `table_name $T column_families {name: "g"}`)
		f.call("ModifyColumn", `table_name $T column_families {name: "g" attributes {first: "VERSIONS" second: "7"}}`)
		f.call("DeleteColumn", `table_name $T column_name: "f"`)
		schema, versions := f.getSchema(), map[string]string{}
		for _, family := range schema.ColumnFamilies {
			versions[string(family.Name)] = protocol.DecodeAttributes(family)["VERSIONS"]
		}
		expectEqual(f, "the versions by family", versions, map[string]string{"e": "1", "g": "7"})
		expectEqual(f, "the table attributes", protocol.DecodeAttributes(schema), map[string]string{"IS_META": "false"})
	})
}

func TestStoreFileTrackerChangesOnlyThroughMigration(t *testing.T) {
	runOnBothServers(t, func(f *fixture) {
		formatRequest := func(values ...string) string {
			text := `table_name $T table_schema {table_name $T column_families {name: "f"}`
			for i, value := range values {
				text += fmt.Sprintf(" attributes {first: %q second: %q}", []string{trackerKey, trackerSourceKey, trackerDestinationKey}[i], value)
			}
			return text + "}"
		}
		f.createTable()
		for _, values := range [][]string{{"FILE"}, {"MIGRATION", "FILE", "DEFAULT"}, {"MIGRATION", "DEFAULT", "DEFAULT"}} {
			f.expectException("DoNotRetryIOException", "ModifyTable", formatRequest(values...))
		}
		f.call("ModifyTable", formatRequest("MIGRATION", "DEFAULT", "FILE"))
		f.expectException("DoNotRetryIOException", "ModifyTable", formatRequest("DEFAULT"))
		f.call("ModifyTableStoreFileTracker", `table_name $T tracker: "FILE"`)
		expectEqual(f, "the table attributes", protocol.DecodeAttributes(f.getSchema()), map[string]string{"IS_META": "false", trackerKey: "FILE"})
	})
}

func TestRegionChanges(t *testing.T) {
	runOnBothServers(t, func(f *fixture) {
		f.createTable("c", "m")
		regions := f.formatRegionFields(true)
		f.expectException("MergeRegionException", "MergeTableRegions", regions[0]+regions[2])
		f.call("MergeTableRegions", regions[1]+regions[0])
		f.expectStartKeys("", "m")
		f.expectException("NotServingRegionException", "GetRegionInfo", regions[0])
		f.expectException("UnknownRegionException", "MoveRegion", `region {type: ENCODED_REGION_NAME value: "0123"}`)

		lastRegion := "region_info {" + prototext.Format(f.listRegions()[1]) + "}"
		f.expectException("DoNotRetryIOException", "SplitRegion", lastRegion+` split_row: "a"`)
		f.call("SplitRegion", lastRegion+` split_row: "x"`)
		f.expectStartKeys("", "m", "x")

		region := f.formatRegionFields(false)[1]
		f.expectException("DoNotRetryRegionException", "AssignRegion", region)
		f.call("UnassignRegion", region)
		f.expectStartKeys("", "x")
		f.expectException("DoNotRetryRegionException", "UnassignRegion", region)
		f.call("AssignRegion", region)
		f.expectStartKeys("", "m", "x")
	})
}

func TestSplitPolicyDisablesSplit(t *testing.T) {
	runOnBothServers(t, func(f *fixture) {
		f.call("CreateTable", `table_schema {table_name $T column_families {name: "f"}
			attributes {first: "SPLIT_POLICY" second: "org.apache.hadoop.hbase.regionserver.DisabledRegionSplitPolicy"}}`)
		f.expectException("DoNotRetryIOException", "SplitRegion", "region_info {"+prototext.Format(f.listRegions()[0])+`} split_row: "m"`)
		f.expectStartKeys("")
	})
}

func TestSnapshotRestoresAndClones(t *testing.T) {
	runOnBothServers(t, func(f *fixture) {
		const request = `snapshot {name: "$NS" table: "$NS:t" ttl: 3600} nonce_group: 0 nonce: 0`
		f.expectException("SnapshotCreationException", "Snapshot", request)
		f.expectException("UnknownSnapshotException", "IsSnapshotDone", request)
		f.expectException("SnapshotDoesNotExistException", "RestoreSnapshot", request)
		f.expectException("SnapshotDoesNotExistException", "DeleteSnapshot", request)
		f.createTable("m")
		f.call("Snapshot", request)
		f.expectException("SnapshotExistsException", "Snapshot", request)
		var listed []string
		for _, s := range callAndDecode[hbase2pb.GetCompletedSnapshotsResponse](f, "GetCompletedSnapshots", "").Snapshots {
			if s.GetName() == f.namespace {
				listed = append(listed, fmt.Sprintln(s.GetTable(), s.GetType(), s.GetVersion(), s.GetTtl(), time.Since(time.UnixMilli(s.GetCreationTime())).Abs() < time.Hour))
			}
		}
		expectEqual(f, "the snapshots", listed, []string{f.namespace + ":t FLUSH 2 3600 true\n"})

		f.call("DisableTable", `table_name $T`)
		f.call("AddColumn", `table_name $T column_families {name: "g"}`)
		f.call("RestoreSnapshot", request)
		expectEqual(f, "the family count after the restore", len(f.getSchema().ColumnFamilies), 1)
		f.call("DeleteTable", `table_name $T`)
		f.call("RestoreSnapshot", request)
		f.expectStartKeys("", "m")
	})
}

func TestExpiredSnapshotIsNotRestored(t *testing.T) {
	f := newHandlerFixture(t)
	f.createTable()
	f.call("Snapshot", `snapshot {name: "s" table: "$NS:t" ttl: 10}`)
	f.backend.Time.Now = func() time.Time { return time.Now().Add(11 * time.Second) }
	f.expectException("SnapshotTTLExpiredException", "RestoreSnapshot", `snapshot {name: "s" table: "$NS:clone"}`)
}

func TestRetriedProcedureRunsOnce(t *testing.T) {
	f := newHandlerFixture(t)
	const request = `table_schema {table_name $T column_families {name: "f"}} nonce_group: 1 nonce: `
	expectEqual(f, "the response to a retry", f.call("CreateTable", request+"5"), f.call("CreateTable", request+"5"))
	f.expectException("TableExistsException", "CreateTable", request+"6")
	state := callAndDecode[pb.GetProcedureResultResponse](f, "getProcedureResult", "proc_id: 99").GetState()
	expectEqual(f, "the state of an unknown procedure", state, pb.GetProcedureResultResponse_NOT_FOUND)
}

func TestSwitchesDisableSplitAndMerge(t *testing.T) {
	f := newHandlerFixture(t)
	f.createTable("m")
	response := callAndDecode[pb.SetSplitOrMergeEnabledResponse](f, "SetSplitOrMergeEnabled", "enabled: false switch_types: [MERGE, MERGE]")
	expectEqual(f, "the previous values", response.PrevValue, []bool{true, false})
	f.expectException("DoNotRetryIOException", "MergeTableRegions", strings.Join(f.formatRegionFields(true), ""))
	f.call("SplitRegion", "region_info {"+prototext.Format(f.listRegions()[0])+`} split_row: "c"`)
	f.call("SetSplitOrMergeEnabled", "enabled: false switch_types: SPLIT")
	f.expectException("DoNotRetryIOException", "SplitRegion", "region_info {"+prototext.Format(f.listRegions()[0])+`} split_row: "b"`)
	f.expectStartKeys("", "c", "m")
}

func TestFlushAndCompactionChangeStoreFiles(t *testing.T) {
	f := newHandlerFixture(t)
	f.createTable()
	region := f.formatRegionFields(false)[0]
	for i, flush := range [][2]string{
		{"FlushTable", `table_name $T column_family: "f"`}, {"FlushRegion", region},
		{"ExecProcedure", `procedure {signature: "flush-table-proc" instance: "$NS:t"}`},
	} {
		f.putRow(flush[0])
		f.call(flush[0], flush[1])
		expectEqual(f, "the file count after "+flush[0], f.countStoreFiles(region), i+1)
	}
	f.expectException("NoSuchColumnFamilyException", "FlushRegion", region+`family: "g"`)
	for _, isEnabled := range []bool{false, true} {
		f.call("CompactionSwitch", fmt.Sprint("value: ", isEnabled))
		f.call("CompactRegion", region+"major: true")
		load := callAndDecode[hbase2pb.GetRegionLoadResponse](f, "GetRegionLoad", "table_name $T").RegionLoads[0]
		timestamp := callAndDecode[pb.MajorCompactionTimestampResponse](f, "getLastMajorCompactionTimestamp", "table_name $T").GetCompactionTimestamp()
		expectEqual(f, "whether one file remains, and whether a compaction time is set", [2]bool{load.GetStorefiles() == 1, timestamp > 0}, [2]bool{isEnabled, isEnabled})
		expectEqual(f, "the file and memstore megabytes", [2]uint32{load.GetStorefileSize_MB(), load.GetMemstoreSize_MB()}, [2]uint32{1, 0})
	}
}

func TestLegacyFlushHasPollTimeout(t *testing.T) {
	runOnBothServers(t, func(f *fixture) {
		f.createTable()
		const request = `procedure {signature: "flush-table-proc" instance: "$NS:t"}`
		expectEqual(f, "the timeout", callAndDecode[pb.ExecProcedureResponse](f, "ExecProcedure", request).GetExpectedTimeout(), pollTimeoutMillis)
		expectEqual(f, "done", callAndDecode[pb.IsProcedureDoneResponse](f, "IsProcedureDone", request).GetDone(), true)
	})
}

func TestClusterStatusHasOnlyRequestedFields(t *testing.T) {
	runOnBothServers(t, func(f *fixture) {
		f.createTable("m")
		status := callAndDecode[hbase2pb.GetClusterStatusResponse](f, "GetClusterStatus", "options: [HBASE_VERSION, TABLE_TO_REGIONS_COUNT]").ClusterStatus
		expectEqual(f, "the version", strings.TrimSuffix(status.HbaseVersion.GetVersion(), "-hadoop3"), emulatedVersion)
		expectEqual(f, "the number of live servers", len(status.LiveServers), 0)
		openCounts := map[string]uint32{}
		for _, count := range status.TableRegionStatesCount {
			openCounts[protocol.DecodeTableName(count.TableName).String()] = count.RegionStatesCount.GetOpenRegions()
		}
		expectEqual(f, "the open regions of t and hbase:meta", [2]uint32{openCounts[f.namespace+":t"], openCounts["hbase:meta"]}, [2]uint32{2, 1})
	})
}

func TestUnsupportedRequestsAreRejectedByName(t *testing.T) {
	f := newHandlerFixture(t)
	f.createTable()
	f.expectUnsupported("MasterService.SetQuota", "SetQuota", "")
	f.expectUnsupported("rolllog-proc", "ExecProcedure", `procedure {signature: "rolllog-proc"}`)
	f.expectUnsupported("reopenRegions", "ModifyTable", `table_name $T table_schema {table_name $T} reopen_regions: false`)
	f.expectUnsupported("hbase:meta", "AddColumn", `table_name {namespace: "hbase" qualifier: "meta"} column_families {name: "g"}`)
	for name, value := range map[string]string{
		"hbase.regionserver.region.split_restriction.type": "KeyPrefix", "SPLIT_POLICY": "org.apache.hadoop.hbase.regionserver.KeyPrefixRegionSplitPolicy",
	} {
		f.call("ModifyTable", fmt.Sprintf(`table_name $T table_schema {table_name $T column_families {name: "f"} attributes {first: %q second: %q}}`, name, value))
		f.expectUnsupported("KeyPrefix", "SplitRegion", "region_info {"+prototext.Format(f.listRegions()[0])+"}")
	}
	f.expectUnsupported("coprocessor$1", "ModifyTable",
		`table_name $T table_schema {table_name $T column_families {name: "f"} attributes {first: "coprocessor$1" second: "|Observer|1|"}}`)
}

func FuzzHandleCall(f *testing.F) {
	const tableName = `table_name {namespace: "default" qualifier: "t"}`
	seeds := [][]byte{
		nil,
		pb.MustMarshal(&hbase2pb.TableRequest{TableName: protocol.EncodeTableName(hbase.ParseTableName("t"))}),
		pb.MustMarshal(&hbase2pb.RegionRequest{Region: protocol.EncodeRegionSpecifier(protocol.RegionSpecifier{Name: []byte(protocol.MetaRegionName)})}),
	}
	var methods [][2]string
	for _, service := range []string{"AdminService", "MasterService"} { // ClientService would open arbitrary paths
		for _, method := range slices.Sorted(maps.Keys(getMethods()[service])) {
			for _, seed := range seeds {
				f.Add(uint8(len(methods)), seed)
			}
			methods = append(methods, [2]string{service, method})
		}
	}
	f.Fuzz(func(t *testing.T, index uint8, request []byte) {
		server, method := newHandlerFixture(t), methods[int(index)%len(methods)]
		server.call("CreateTable", `table_schema {`+tableName+` column_families {name: "f"}}`)
		_, err := server.send(method[0], method[1], protocol.Payload{Message: request})
		_, isRequestError := errors.AsType[*hbase.RequestError](err)
		_, isUnsupported := errors.AsType[*hbase.UnsupportedError](err)
		if err != nil && !isRequestError && !isUnsupported && !errors.Is(err, protocol.ErrMalformed) {
			t.Errorf("%s returned %T (%v), expected one of the error types of HandleCall", method[1], err, err)
		}
	})
}
