// Package backend is the state that the protocol frontends of one server share.
package backend

import (
	"crypto/rand"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/engine"
	"github.com/hbrun/hbrun/internal/hbase"
)

// Options configure a Backend.
type Options struct {
	Engine *engine.Engine
	// Time is the server's clock, which every frontend passes to the engine.
	Time engine.RequestTime
	// RPCPort is the port of the HBase RPC listener.
	RPCPort int
	// AdvertisedHost, if set, is the host name that clients are told to connect to.
	AdvertisedHost string
	// AllowBulkLoad lets a client make the server open a path on this machine.
	AllowBulkLoad bool
	// Observer, if set, receives each data request of a client. It is called concurrently, and before
	// the response that completes the request is sent.
	Observer func(Request)
	// Log, if set, receives one line for each distinct problem.
	Log func(message string)
}

// A Backend is safe for concurrent use.
type Backend struct {
	Options
	ClusterID string
	// StartCode is the start time in milliseconds, which is part of the server's name.
	StartCode int64

	logMutex sync.Mutex
	logged   map[string]bool
}

// NewBackend returns a backend with a new cluster ID.
func NewBackend(options Options) *Backend {
	return &Backend{Options: options, ClusterID: "hbrun-" + rand.Text(), StartCode: time.Now().UnixMilli(), logged: map[string]bool{}}
}

// GetRPCAddress returns the host:port of the RPC listener, for a client that reached any of the
// server's listeners at localAddress.
func (b *Backend) GetRPCAddress(localAddress net.Addr) string {
	host := b.AdvertisedHost
	if host == "" {
		host, _, _ = net.SplitHostPort(localAddress.String())
	}
	return net.JoinHostPort(host, strconv.Itoa(b.RPCPort))
}

// LogOnce logs each distinct message once, because clients retry and may hide the exception.
func (b *Backend) LogOnce(message string) {
	const maxMessages = 1000
	b.logMutex.Lock()
	defer b.logMutex.Unlock()
	if b.Log != nil && !b.logged[message] && len(b.logged) < maxMessages {
		b.logged[message] = true
		b.Log(message)
	}
}

// An Operation is the kind of a data request. Its text is visible in scenarios.
type Operation string

// The operations.
const (
	Get       Operation = "get"
	Scan      Operation = "scan"
	Put       Operation = "put"
	Delete    Operation = "delete"
	Increment Operation = "increment"
	Append    Operation = "append"
	BulkLoad  Operation = "bulk_load"
)

// A Request describes what a client asked of one user table. A batch is one Request for each table
// and operation in it. A scanner is one Request, which is reported when the scanner is exhausted,
// is closed, expires or is flushed. The observer must copy any bytes that it retains.
type Request struct {
	Operation Operation
	Table     hbase.TableName
	// Keys has the row of each get or mutation.
	Keys [][]byte
	// Cells are those that puts, increments, appends or a bulk load wrote.
	Cells hbase.Block
	// Scan is the request of a scan. For gets, only its Query is set, to that of the first get.
	Scan hbase.Scan
	// CompletedRegion is set if the scanner covered only this region and read it to its end, so that
	// the client may continue the same scan in the next region.
	CompletedRegion *hbase.Region
	// Scanned and Returned count the rows that a read examined and returned.
	Scanned, Returned int64
	// FirstKey and LastKey are those of the rows that a read returned, or nil.
	FirstKey, LastKey []byte
	// CallCount is the number of remote calls: 1, or more for a scanner.
	CallCount int
}
