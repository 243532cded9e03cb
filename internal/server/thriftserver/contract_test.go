package thriftserver

import (
	"testing"

	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/targettest"
	"github.com/hbrun/hbrun/internal/target/thrift"
)

func TestThriftTargetContractInEveryEncoding(t *testing.T) {
	for _, options := range thriftconfig.ListOptions() {
		t.Run(options.String(), func(t *testing.T) {
			t.Parallel()
			targettest.RunContractTests(t, func(t *testing.T) target.Target {
				client, err := thrift.Dial(t.Context(), startServer(t, newTestBackend(nil), options))
				requireNoError(t, err)
				t.Cleanup(func() { requireNoError(t, client.Close()) })
				return client
			})
		})
	}
}
