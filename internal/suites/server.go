package main

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/suites/serveprocess"
)

// A server is empty when it starts, and belongs to one test process.
type server struct {
	serveprocess.Addresses
	stop func() error
}

func (s *suite) startServer(ctx context.Context, log io.Writer) (server, error) {
	if s.useRealHBase {
		return s.startRealHBase(ctx)
	}
	process, err := serveprocess.StartServer(ctx, s.binary, log)
	if err != nil {
		return server{}, err
	}
	return server{Addresses: process.Addresses, stop: process.StopServer}, nil
}

func (s *suite) startRealHBase(ctx context.Context) (server, error) {
	directory, err := os.MkdirTemp(s.workDirectory, "hbase-")
	if err != nil {
		return server{}, err
	}
	options := localhbase.Options{Dir: directory}
	if s.needsThrift {
		options.Gateways = []thriftconfig.Options{{}}
	}
	lease, err := localhbase.AcquireLease(ctx, options)
	if err != nil {
		return server{}, err
	}
	site, err := siteconfig.ReadFile(filepath.Join(lease.GetConfDir(), siteconfig.FileName))
	if err != nil {
		return server{}, errors.Join(err, lease.Release())
	}
	master := net.JoinHostPort(localhbase.Loopback, site["hbase.master.port"])
	gateway, _ := lease.FindGateway(thriftconfig.Options{})
	addresses := serveprocess.Addresses{ZK: lease.ZK, RPC: master, Thrift: gateway.Address, ConfDirectory: lease.GetConfDir()}
	return server{Addresses: addresses, stop: lease.Release}, nil
}
