package thriftserver

import (
	"crypto/rand"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

var (
	seedFlag      = flag.Uint64("seed", 1, "the seed of the differential test's calls")
	callCountFlag = flag.Int("calls", 500, "the number of generated calls for each Thrift version")
)

// These two are unframed, because HBase's framed Thrift 2 gateway corrupts split keys and attributes.
var (
	optionsV1 = thriftconfig.Options{}
	optionsV2 = thriftconfig.Options{Version2: true, Compact: true}
)

// A clientPair sends each call to HBase's gateway and to this package's, and compares the responses.
type clientPair struct {
	t                *testing.T
	expected, actual *rawClient
	differenceCount  int
}

// dialPairs returns clients of both Thrift versions, which share one engine.
func dialPairs(t *testing.T) (v1, v2 *clientPair) {
	b := newTestBackend(nil)
	dialPair := func(options thriftconfig.Options) *clientPair {
		return &clientPair{t: t, expected: dialClient(t, hbasetest.GetSharedGateway(t, options)), actual: dialClient(t, startServer(t, b, options))}
	}
	return dialPair(optionsV1), dialPair(optionsV2)
}

// generateTableName returns a unique name, and drops that table from HBase when the test ends.
func generateTableName(v2 *clientPair, namespace string) (text string, name fields) {
	text = "thriftserver_" + strings.ToLower(rand.Text()[:10])
	name = fields{2: text}
	if namespace != "" {
		text, name[1] = namespace+":"+text, namespace
	}
	v2.t.Cleanup(func() {
		client := dialClient(v2.t, v2.expected.endpoint) // the gateway closes idle connections
		client.callMethod("disableTable", name)
		client.callMethod("deleteTable", name)
	})
	return text, name
}

var (
	exceptionPattern = regexp.MustCompile(`^(!\{|\{[1-3]:\{)1:"((?:[^"\\]|\\.)*)"(.*)$`)
	classPattern     = regexp.MustCompile(`\b(?:java|org)\.[\w.$]+Exception\b|Failed \d+ actions?`)
	// Addresses, start codes and region IDs differ between two servers.
	locationPatternV1 = regexp.MustCompile(`3:\w+ (4:"(?:[^"\\]|\\.)*,)\d+\.\w+\.(" 5:1) 6:"[^"]+" 7:\d+`)
	locationPatternV2 = regexp.MustCompile(`\{1:\{1:"[^"]+" 2:\d+ 3:\w+\}`)
)

// normalizeResponse reduces the message of an exception to the classes that its first line names.
func normalizeResponse(response string) string {
	match := exceptionPattern.FindStringSubmatch(response)
	switch {
	case match == nil:
		// HBase also marks the last result of a row as partial if a deleted or filtered cell follows it.
		response = strings.ReplaceAll(response, "3:false 4:true}", "3:false 4:false}")
		return locationPatternV2.ReplaceAllString(locationPatternV1.ReplaceAllString(response, "$1$2"), "{SERVER")
	case match[1] == "!{": // HBase's gateway reports no cause
		return match[1] + match[3]
	}
	line, _, _ := strings.Cut(match[2], `\n`)
	return fmt.Sprint(match[1], slices.Compact(classPattern.FindAllString(line, -1)), match[3])
}

func (p *clientPair) compareResponses(call, expected, actual string) {
	p.t.Helper()
	if normalizeResponse(expected) == normalizeResponse(actual) {
		return
	}
	expectedLine, _, _ := strings.Cut(expected, `\n\tat `)
	p.t.Errorf("%s\nactual:   %.1500s\nexpected: %.1500s ...%s", call, actual, expectedLine, expected[max(len(expected)-12, 0):])
	p.differenceCount++
	if p.differenceCount == 15 {
		p.t.FailNow()
	}
}

func (p *clientPair) compareCall(method string, arguments ...any) {
	p.t.Helper()
	p.compareResponses(formatCall(method, arguments), p.expected.callMethod(method, arguments...), p.actual.callMethod(method, arguments...))
}

// compareWrite then lets the clock advance, so that the next write has a later timestamp on both servers.
func (p *clientPair) compareWrite(method string, arguments ...any) {
	p.t.Helper()
	p.compareCall(method, arguments...)
	time.Sleep(2 * time.Millisecond)
}

// compareScan reads a scanner in three calls and closes it twice. It stops reading after an exception.
func (p *clientPair) compareScan(readMethod, closeMethod string, pageSize int, openMethod string, arguments ...any) {
	p.t.Helper()
	call := formatCall(openMethod, arguments)
	expectedID, expected := p.expected.openScanner(openMethod, arguments...)
	actualID, actual := p.actual.openScanner(openMethod, arguments...)
	p.compareResponses(call, expected, actual)
	for _, rowCount := range []int{pageSize, 1000, 1} {
		expected, actual = p.expected.callMethod(readMethod, expectedID, rowCount), p.actual.callMethod(readMethod, actualID, rowCount)
		p.compareResponses(fmt.Sprintf("%d rows of %s", rowCount, call), expected, actual)
		if !strings.HasPrefix(expected, "{0:") || !strings.HasPrefix(actual, "{0:") {
			break
		}
	}
	for range 2 {
		p.compareResponses(closeMethod, p.expected.callMethod(closeMethod, expectedID), p.actual.callMethod(closeMethod, actualID))
	}
}

func TestGeneratedCallsMatchHBase(t *testing.T) {
	t.Parallel()
	for _, version := range []int{1, 2} {
		t.Run(fmt.Sprintf("Thrift%d", version), func(t *testing.T) {
			t.Parallel()
			v1, v2 := dialPairs(t)
			table, name := generateTableName(v2, "")
			v2.compareCall("createTable", fields{1: name, 2: []fields{{1: "f", 10: 5}, {1: "f2", 10: 2}}}, []string{"r5", "r2"})
			g := newCallGenerator(*seedFlag, table)
			for range *callCountFlag {
				if version == 1 {
					g.compareCallV1(v1)
				} else {
					g.compareCallV2(v2)
				}
			}
			v2.expected = dialClient(t, v2.expected.endpoint) // the gateway closes idle connections
			v2.compareCall("getScannerResults", table, fields{5: 10}, 1000)
			v2.expected.assertResponse(`^\{0:\[\{1:"r`, "getScannerResults", table, fields{}, 1)
		})
	}
}

func TestAdministrationMatchesHBaseInThrift1(t *testing.T) {
	t.Parallel()
	v1, v2 := dialPairs(t)
	table, _ := generateTableName(v2, "")
	compareTableCalls := func(table string) {
		for _, method := range []string{"isTableEnabled", "getColumnDescriptors", "getTableRegions", "compact", "majorCompact"} {
			v1.compareCall(method, table)
		}
		v1.compareCall("getRow", table, "r")
		v1.compareCall("mutateRow", table, "r", []fields{{2: "a:q", 3: "v"}})
		v1.compareScan("scannerGetList", "scannerClose", 1, "scannerOpen", table, "")
	}
	for _, missing := range []string{table, "invalid name"} {
		compareTableCalls(missing)
		// HBase's client retries these batches for minutes if the table is disabled.
		v1.compareCall("getRows", missing, []string{"r", "s"})
		v1.compareCall("mutateRows", missing, []fields{{1: "r", 2: []fields{{2: "a:q", 3: "v"}}}})
		for _, method := range []string{"enableTable", "disableTable", "deleteTable"} {
			v1.compareCall(method, missing)
		}
	}
	for _, families := range [][]fields{
		{}, {{1: ""}}, {{1: ".a"}}, {{1: "a"}, {1: "a:"}}, {{1: "a", 2: 0}}, {{1: "a", 3: "zip"}}, {{1: "a", 5: "row"}}, {{1: "a", 5: "ROWPREFIX_FIXED_LENGTH"}},
		{{1: "a:"}, {1: "a2:q", 2: 7, 3: "gz", 4: true, 5: "ROWCOL", 8: true, 9: 100_000}, {1: "é", 9: -1}}, {{1: "a"}},
	} {
		v1.compareCall("createTable", table, families)
	}
	v1.compareCall("createTable", "missing_namespace:t", []fields{{1: "a"}})
	v1.compareCall("getThriftServerType")
	v1.compareCall("getRegionInfo", table+",row,99999999999999")
	compareTableCalls(table)
	for _, method := range []string{"enableTable", "deleteTable", "disableTable", "disableTable"} {
		v1.compareCall(method, table)
	}
	compareTableCalls(table)
	for _, client := range []*rawClient{v1.expected, v1.actual} {
		client.assertResponse(`^\{0:\[.*"`+table+`"`, "getTableNames")
	}
	v1.actual.assertResponse(`^\{0:<"`+table+`"=false>\}$`, "getTableNamesWithIsTableEnabled")
	v1.compareCall("deleteTable", table)
	v1.compareCall("isTableEnabled", table)
}

func TestAdministrationMatchesHBaseInThrift2(t *testing.T) {
	t.Parallel()
	_, v2 := dialPairs(t)
	namespace := "thriftserver_" + strings.ToLower(rand.Text()[:10])
	t.Cleanup(func() { dialClient(t, v2.expected.endpoint).callMethod("deleteNamespace", namespace) })
	table, name := generateTableName(v2, namespace)
	compareQueries := func() {
		for _, method := range []string{"tableExists", "isTableEnabled", "isTableDisabled", "isTableAvailable", "getTableDescriptor"} {
			v2.compareCall(method, name)
		}
		for _, method := range []string{"getNamespaceDescriptor", "getTableNamesByNamespace", "getTableDescriptorsByNamespace"} {
			v2.compareCall(method, namespace)
		}
		for _, splitKeys := range [][]string{{}, {"m"}, {"m", "c"}, {"x"}} {
			v2.compareCall("isTableAvailableWithSplit", name, splitKeys)
		}
		v2.compareCall("getTableDescriptors", []fields{name})
		v2.compareCall("getTableNamesByPattern", namespace+":.*", false)
		v2.compareCall("getTableDescriptorsByPattern", namespace, false)
		v2.compareCall("getAllRegionLocations", table)
		v2.compareCall("getRegionLocation", table, "d", true)
		v2.compareCall("get", table, fields{1: "r"})
		v2.compareCall("put", table, fields{1: "r", 2: []fields{{1: "a", 2: "q", 3: "v"}}})
	}
	descriptor := fields{1: name, 3: map[string]string{"OWNER_TEAM": "x", "my.setting": "y"}, 4: 2, 2: []fields{
		{1: "b", 2: map[string]string{"VERSIONS": "4", "custom": "1"}, 3: map[string]string{"key": "value"}, 4: 8192, 5: 2, 6: 1, 8: 4, 9: 1, 11: 1, 13: 100_000, 14: false, 16: true, 18: false, 20: true},
		{1: "a"},
	}}
	compareQueries()
	v2.compareCall("createTable", descriptor)
	for _, method := range []string{"modifyNamespace", "createNamespace", "createNamespace"} {
		v2.compareCall(method, fields{1: namespace, 2: map[string]string{"key": "value"}})
	}
	for _, method := range []string{"enableTable", "disableTable", "deleteTable"} {
		v2.compareCall(method, name)
	}
	v2.compareCall("truncateTable", name, true)
	v2.compareCall("modifyTable", descriptor)
	v2.compareCall("addColumnFamily", name, fields{1: "c"})
	for _, families := range [][]fields{{}, {{1: "a:"}}, {{1: "a", 10: 0}}, {{1: "a", 11: 2}}} {
		v2.compareCall("createTable", fields{1: name, 2: families})
	}
	for _, splitKeys := range [][]string{{""}, {"c", "c"}, {"m", "c"}, {}} {
		v2.compareCall("createTable", descriptor, splitKeys)
	}
	compareQueries()
	v2.compareCall("deleteNamespace", namespace)
	v2.compareCall("truncateTable", name, true)
	v2.compareCall("disableTable", name)
	v2.compareCall("modifyNamespace", fields{1: namespace})
	for _, family := range []string{"a", "c"} {
		v2.compareCall("modifyColumnFamily", name, fields{1: family, 10: 9})
		v2.compareCall("addColumnFamily", name, fields{1: family})
	}
	v2.compareCall("deleteColumnFamily", name, "b")
	v2.compareCall("deleteColumnFamily", name, "b")
	compareQueries()
	v2.compareCall("modifyTable", fields{1: name, 2: []fields{{1: "a", 10: 2}}})
	v2.compareCall("truncateTable", name, false)
	compareQueries()
	v2.compareCall("getThriftServerType")
	for _, client := range []*rawClient{v2.expected, v2.actual} {
		client.assertResponse(`"default" .*"hbase" .*"`+namespace+`"`, "listNamespaces")
		client.assertResponse(`\{1:"`+namespace+`"\}`, "listNamespaceDescriptors")
	}
}
