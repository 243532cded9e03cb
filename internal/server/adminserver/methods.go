package adminserver

import (
	"sync"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

// getMethods returns the methods by service and name. The irregular capitalization is HBase's.
var getMethods = sync.OnceValue(func() map[string]map[string]method {
	returnEmpty := newConstantMethod(&pb.EmptyMsg{})
	returnTrue, returnFalse := newConstantMethod(newBoolResponse(true)), newConstantMethod(newBoolResponse(false))
	return map[string]map[string]method{
		"MasterService": {
			"IsMasterRunning":                 returnTrue,
			"IsMasterInMaintenanceMode":       returnFalse,
			"GetClusterStatus":                newMethod((*call).getClusterStatus),
			"ListDecommissionedRegionServers": returnEmpty,
			"FlushMasterStore":                returnEmpty,
			"getSecurityCapabilities": newConstantMethod(&pb.SecurityCapabilitiesResponse{
				Capabilities: []pb.SecurityCapabilitiesResponse_Capability{pb.SecurityCapabilitiesResponse_SIMPLE_AUTHENTICATION},
			}),

			"getProcedureResult": newMethod((*call).getProcedureResult),
			"AbortProcedure":     returnFalse,
			"GetProcedures":      returnEmpty,
			"GetLocks":           returnEmpty,

			"CreateNamespace":          newProcedure((*call).createNamespace),
			"DeleteNamespace":          newProcedure((*call).deleteNamespace),
			"ModifyNamespace":          newProcedure((*call).modifyNamespace),
			"GetNamespaceDescriptor":   newMethod((*call).getNamespaceDescriptor),
			"ListNamespaceDescriptors": newMethod((*call).listNamespaceDescriptors),
			"ListNamespaces":           newMethod((*call).listNamespaces),

			"CreateTable":   newProcedure((*call).createTable),
			"DisableTable":  newProcedure((*call).disableTable),
			"EnableTable":   newProcedure((*call).enableTable),
			"DeleteTable":   newProcedure((*call).deleteTable),
			"truncateTable": newProcedure((*call).truncateTable),

			"ModifyTable":                  newProcedure((*call).modifyTable),
			"AddColumn":                    newProcedure((*call).addFamily),
			"ModifyColumn":                 newProcedure((*call).modifyFamily),
			"DeleteColumn":                 newProcedure((*call).deleteFamily),
			"ModifyTableStoreFileTracker":  newProcedure((*call).modifyTableTracker),
			"ModifyColumnStoreFileTracker": newProcedure((*call).modifyFamilyTracker),
			"GetSchemaAlterStatus":         newMethod((*call).getSchemaAlterStatus),

			"FlushTable":                               newProcedure((*call).flushTable),
			"ExecProcedure":                            newMethod((*call).execProcedure),
			"IsProcedureDone":                          newMethod((*call).isProcedureDone),
			"getLastMajorCompactionTimestamp":          newMethod((*call).getTableCompactionTime),
			"getLastMajorCompactionTimestampForRegion": newMethod((*call).getRegionCompactionTime),

			"SplitRegion":       newProcedure((*call).splitRegion),
			"MergeTableRegions": newProcedure((*call).mergeRegions),
			"TruncateRegion":    newProcedure((*call).truncateRegion),
			"MoveRegion":        newVoidMethod((*call).moveRegion),
			"AssignRegion":      newVoidMethod((*call).assignRegion),
			"UnassignRegion":    newVoidMethod((*call).unassignRegion),

			"Snapshot":              newMethod((*call).createSnapshot),
			"IsSnapshotDone":        newMethod((*call).isSnapshotDone),
			"GetCompletedSnapshots": newMethod((*call).listSnapshots),
			"DeleteSnapshot":        newVoidMethod((*call).deleteSnapshot),
			"RestoreSnapshot":       newProcedure((*call).restoreSnapshot),
			"IsRestoreSnapshotDone": newMethod((*call).isSnapshotDone), // of HBase 1, which gohbase calls

			"GetTableState":                   newMethod((*call).getTableState),
			"GetTableDescriptors":             newMethod((*call).getTableDescriptors),
			"GetTableNames":                   newMethod((*call).getTableNames),
			"ListTableDescriptorsByNamespace": newMethod((*call).listTableDescriptorsByNamespace),
			"ListTableNamesByNamespace":       newMethod((*call).listTableNamesByNamespace),
			"ListTableDescriptorsByState":     newMethod((*call).listTableDescriptorsByState),
			"ListTableNamesByState":           newMethod((*call).listTableNamesByState),

			"Balance":                  newMethod((*call).runBalancer),
			"IsBalancerEnabled":        newSwitchGetter(balancerSwitch),
			"SetBalancerRunning":       newSwitchSetter(balancerSwitch),
			"Normalize":                returnFalse,
			"IsNormalizerEnabled":      newSwitchGetter(normalizerSwitch),
			"SetNormalizerRunning":     newSwitchSetter(normalizerSwitch),
			"RunCatalogScan":           returnEmpty,
			"IsCatalogJanitorEnabled":  newSwitchGetter(catalogJanitorSwitch),
			"EnableCatalogJanitor":     newSwitchSetter(catalogJanitorSwitch),
			"RunCleanerChore":          returnTrue,
			"IsCleanerChoreEnabled":    newSwitchGetter(cleanerSwitch),
			"SetCleanerChoreRunning":   newSwitchSetter(cleanerSwitch),
			"IsSnapshotCleanupEnabled": newSwitchGetter(snapshotCleanupSwitch),
			"SwitchSnapshotCleanup":    newSwitchSetter(snapshotCleanupSwitch),
			"IsSplitOrMergeEnabled":    newMethod((*call).isSplitOrMergeEnabled),
			"SetSplitOrMergeEnabled":   newMethod((*call).setSplitOrMergeEnabled),
		},
		"AdminService": {
			"GetServerInfo":         newMethod((*call).getServerInfo),
			"CompactionSwitch":      newSwitchSetter(compactionSwitch),
			"GetOnlineRegion":       newMethod((*call).listOnlineRegions),
			"GetRegionInfo":         newMethod((*call).getRegionInfo),
			"GetRegionLoad":         newMethod((*call).getRegionLoad),
			"GetStoreFile":          newMethod((*call).listStoreFiles),
			"FlushRegion":           newMethod((*call).flushRegion),
			"CompactRegion":         newVoidMethod((*call).compactRegion),
			"ClearCompactionQueues": returnEmpty,
			"ClearRegionBlockCache": newConstantMethod(&hbase2pb.ClearRegionBlockCacheResponse{Stats: &pb.EmptyMsg{}}),
			"RollWALWriter":         returnEmpty,
			"UpdateConfiguration":   returnEmpty,
		},
		"ClientService": {
			"PrepareBulkLoad": newMethod((*call).prepareBulkLoad),
			"BulkLoadHFile":   newMethod((*call).bulkLoadFiles),
			"CleanupBulkLoad": returnEmpty,
		},
	}
})
