package cluster

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol"
	"github.com/hbrun/hbrun/internal/protocol/rpc"
)

func TestRetryDurationDependsOnErrorClass(t *testing.T) {
	const timeout = 10 * time.Second
	const busyTimeout = rpc.BusyTimeoutFactor * timeout
	newThrottle := func(interval string) error {
		return &protocol.Exception{Class: "hbase.RpcThrottlingException", Message: "number of requests exceeded - wait " + interval}
	}
	newException := func(name string) error { return &protocol.Exception{Class: "hbase." + name} }
	type outcome struct {
		elapsed                  time.Duration
		isRequestError, isOutage bool
	}
	for _, test := range []struct {
		name     string
		err      error
		expected outcome
	}{
		{"invalid request", newException("DoNotRetryIOException"), outcome{isRequestError: true}},
		{"missing table", newException("TableNotFoundException"), outcome{}},
		{"busy cluster", newException("RegionTooBusyException"), outcome{elapsed: busyTimeout}},
		{"exception without do_not_retry", &protocol.Exception{Class: "com.example.CustomException", CanRetry: true}, outcome{elapsed: busyTimeout}},
		{"exception with do_not_retry", &protocol.Exception{Class: "com.example.CustomException"}, outcome{isRequestError: true}},
		{"IOException of an action", &protocol.Exception{Class: "java.io.IOException"}, outcome{elapsed: busyTimeout}},
		{
			"IOException that wraps an invalid argument",
			&protocol.Exception{Class: "java.io.IOException", Cause: "java.lang.IllegalArgumentException: offset", CanRetry: true}, outcome{isRequestError: true},
		},
		{"corrupt file", newException("CorruptHFileException"), outcome{}},
		{"throttle whose second delay exceeds the limit", newThrottle("1min, 10sec, 0ms"), outcome{elapsed: 70 * time.Second}},
		{"throttle whose first delay exceeds the limit", newThrottle("2hrs, 0ms"), outcome{}},
		{"unresponsive master", &rpc.ConnectionError{Permanent: true, CanFailOver: true}, outcome{isOutage: true}},
		{"unreachable server", &rpc.ConnectionError{}, outcome{elapsed: timeout, isOutage: true}},
		{"permanent connection error", &rpc.ConnectionError{Permanent: true}, outcome{isOutage: true}},
		{"error wrapped by MakePermanent", MakePermanent(&rpc.ConnectionError{}), outcome{}},
	} {
		synctest.Test(t, func(t *testing.T) {
			c, startTime := &Cluster{timeout: timeout}, time.Now()
			err := c.RunWithRetries(t.Context(), func() error { return test.err })
			_, isRequestError := errors.AsType[*hbase.RequestError](err)
			actual := outcome{time.Since(startTime).Round(time.Second), isRequestError, c.GetRecentOutage() != nil}
			if err == nil || actual != test.expected {
				t.Errorf("%s: error %v with %+v, expected an error with %+v", test.name, err, actual, test.expected)
			}
		})
	}
}

func TestReplaceRegionRequiresTheSameKeys(t *testing.T) {
	newRegions := func(keys ...string) (regions []*Region) {
		for pair := range slices.Chunk(keys, 2) {
			regions = append(regions, &Region{RegionInfo: protocol.RegionInfo{Region: hbase.Region{Start: []byte(pair[0]), Stop: []byte(pair[1])}}})
		}
		return regions
	}
	layout := &Layout{Regions: newRegions("", "b", "b", "d", "d", "")}
	for name, test := range map[string]struct {
		replacements        []*Region
		expectedRegionCount int // 0 if the layout must be reloaded
	}{
		"move":                            {newRegions("b", "d"), 3},
		"split":                           {newRegions("b", "c", "c", "d"), 4},
		"merge with the previous region":  {nil, 0},
		"merge with the following region": {newRegions("b", ""), 0},
		"missing daughter":                {newRegions("c", "d"), 0},
	} {
		var ranges []hbase.Region
		if replaced := layout.replaceRegion(layout.Regions[1], test.replacements); replaced != nil {
			ranges, _ = replaced.ListKeyRanges()
		}
		if len(ranges) != test.expectedRegionCount {
			t.Errorf("%s: %d contiguous regions, expected %d", name, len(ranges), test.expectedRegionCount)
		}
	}
}

func TestLayoutReportsGapAsRetryableError(t *testing.T) {
	newRegion := func(start, stop string) *Region {
		keyRange := hbase.Region{Start: []byte(start), Stop: []byte(stop)}
		return &Region{RegionInfo: protocol.RegionInfo{Region: keyRange}, Server: protocol.ServerName{Address: start + "-" + stop}}
	}
	layout := &Layout{Regions: []*Region{newRegion("", "b"), newRegion("b", "d"), newRegion("f", "")}}
	formatResult := func(region *Region, err error) string {
		if IsRetryable(err) {
			return "gap"
		}
		return region.Server.Address
	}
	for row, expected := range map[string]string{"": "-b f-", "b": "b-d -b", "c": "b-d b-d", "d": "gap b-d", "f": "f- gap", "g": "f- f-"} {
		if actual := formatResult(layout.findAssignedRegion(Position{Row: []byte(row)})) + " " + formatResult(layout.findAssignedRegion(Position{Row: []byte(row), IsBefore: true})); actual != expected {
			t.Errorf("regions at and before %q: %s, expected %s", row, actual, expected)
		}
	}
	if _, err := layout.ListKeyRanges(); !IsRetryable(err) || !strings.Contains(err.Error(), "'d'") {
		t.Errorf("error %v, expected a retryable error that names the key 'd'", err)
	}
}
