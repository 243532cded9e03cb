package connect

import (
	"time"

	"github.com/hbrun/hbrun/internal/server"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/embedded"
)

// ListenOptions are the addresses of a served engine.
type ListenOptions = server.ListenOptions

// A Server is an engine that is served over HBase's protocols.
type Server = server.Server

// ServeEngine creates an engine, calls loadFixtures with a target for it, and then starts to accept
// clients, so that none of them sees incomplete fixtures. log may be nil.
func ServeEngine(options ListenOptions, log func(message string), loadFixtures func(target.Target) error) (*Server, error) {
	// The clients' clocks are real, so a fixture's sleep must not move the server's clock ahead.
	fixtures := embedded.NewTarget(embedded.Options{EnableServer: true, LoadsFixtures: true, NewClock: func() target.Clock { return target.WallClock{} }})
	if err := loadFixtures(fixtures); err != nil {
		return nil, err
	}
	return server.StartServer(server.Options{ListenOptions: options, Engine: fixtures.GetEngine(), Now: time.Now, Log: log})
}
