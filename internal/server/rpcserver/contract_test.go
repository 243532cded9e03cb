package rpcserver

import (
	"testing"

	"github.com/hbrun/hbrun/internal/server/zkserver"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native"
	"github.com/hbrun/hbrun/internal/target/targettest"
)

func TestNativeTargetPassesContractAgainstServer(t *testing.T) {
	targettest.RunContractTests(t, func(t *testing.T) target.Target {
		f, listener := newFixture(t, func(f *fixture) { f.backend.AllowBulkLoad = true }), listenOnLoopback(t)
		serveListener(t, listener, zkserver.NewServer(f.backend).ServeConnection)
		connected, err := native.Dial(t.Context(), native.Config{Quorum: []string{listener.Addr().String()}})
		requireNoError(t, err)
		t.Cleanup(func() { requireNoError(t, connected.Close()) })
		return connected
	})
}
