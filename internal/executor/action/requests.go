package action

import (
	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/target"
)

var requestShape = &value.Shape{IsRecord: true, Names: []string{
	"operation", "table", "keys", "rows", "start", "stop", "reversed", "filter", "full_scan", "scanned", "returned", "calls",
}}

// recordRequests records the requests of other programs if isUsed is true or there is an observer.
// finishRecording notifies the observer and returns result.requests, which is nil on a real HBase.
func (r *Runtime) recordRequests(isUsed bool) (finishRecording func() value.Value) {
	recorder, canRecord := r.Session.Session.(target.RequestRecorder)
	if !canRecord || !isUsed && r.Observer == nil {
		return func() value.Value { return value.Nil }
	}
	stopRecording := recorder.RecordRequests(r.Observer != nil)
	return func() value.Value {
		tables := map[string]*Table{}
		for _, table := range r.Tables {
			tables[table.Handle.GetName()] = table
		}
		return value.ConvertToList(stopRecording(), func(request target.ClientRequest) value.Value {
			if table := tables[request.Table]; table != nil {
				r.notifyClientRequest(table, &request)
				request.Table = table.Name.Text
			}
			return convertRequest(&request)
		})
	}
}

func convertRequest(request *target.ClientRequest) value.Value {
	start, stop, filter, isReversed, isFullScan := value.Nil, value.Nil, value.Nil, false, false
	if scan := request.Scan; scan != nil {
		start, stop = value.NewBytes(scan.Start), value.NewBytes(scan.Stop)
		isReversed, isFullScan = scan.Reversed, len(scan.Start)+len(scan.Stop) == 0
	}
	if request.Filter != "" {
		filter = value.NewText(request.Filter)
	}
	return requestShape.NewMapping(
		value.NewText(request.Operation), value.NewText(request.Table), value.ConvertToList(request.Keys, value.NewBytes), value.NewInt(len(request.Keys)),
		start, stop, value.NewBool(isReversed), filter, value.NewBool(isFullScan),
		value.NewInt(request.Scanned), value.NewInt(request.Returned), value.NewInt(request.CallCount))
}

var writeKinds = map[string]hbase.MutationKind{"put": hbase.Put, "bulk_load": hbase.Put, "increment": hbase.Increment, "append": hbase.Append}

// notifyClientRequest reports a program's request as if the exec step had made it.
func (r *Runtime) notifyClientRequest(table *Table, request *target.ClientRequest) {
	if r.Observer == nil {
		return
	}
	if kind, isWrite := writeKinds[request.Operation]; isWrite {
		for row := range request.Cells.IterateRows() {
			r.notifyWrite(table, WriteEvent{Kind: kind, Bulk: request.Operation == "bulk_load", Block: row})
		}
		return
	}
	event := ReadEvent{Access: r.newAccess(table), Returned: request.Returned, Scanned: request.Scanned, First: request.FirstKey, Last: request.LastKey}
	switch request.Operation {
	case "scan":
		event.Scans = []hbase.Scan{*request.Scan}
	case "get":
		event.Keys = request.Keys
	default:
		return
	}
	r.Observer.ObserveRead(event)
}
