package connect

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/native"
)

// A localTarget is the native target on the local HBase. Its lease keeps the server running until Close.
type localTarget struct {
	*native.Target
	lease *localhbase.Lease
}

// IsLocal reports whether name is Local, with or without options.
func IsLocal(name string) bool { return name == Local || strings.HasPrefix(name, Local+"?") }

// ParseLocalTarget returns the variant that name selects. IsLocal(name) must be true.
func ParseLocalTarget(name string) (localhbase.Variant, error) {
	_, query, _ := strings.Cut(name, "?")
	variant, err := localhbase.ParseVariant(query)
	if err != nil {
		return variant, fmt.Errorf("invalid target %q: %w", name, err)
	}
	return variant, nil
}

// FormatLocalTarget returns the --target value that selects server.
func FormatLocalTarget(server *localhbase.Server) string {
	return strings.TrimSuffix(Local+"?"+server.Variant, "?")
}

func openLocalTarget(ctx context.Context, options localhbase.Options) (target.Target, error) {
	lease, err := localhbase.AcquireLease(ctx, options)
	if err != nil {
		return nil, err
	}
	cluster, err := dialLocalServer(ctx, lease.Server)
	if err != nil {
		return nil, errors.Join(err, lease.Release())
	}
	return localTarget{Target: cluster, lease: lease}, nil
}

func dialLocalServer(ctx context.Context, server *localhbase.Server) (*native.Target, error) {
	config, err := native.ReadSiteFile(filepath.Join(server.GetClientConfDir(), siteconfig.FileName))
	if err != nil {
		return nil, err
	}
	config.RootDir = server.RootDir
	return native.Dial(ctx, config)
}

func (l localTarget) OpenSession(ctx context.Context, options target.SessionOptions) (target.Session, error) {
	if options.Keep { // stopping the server would delete the tables
		if err := l.lease.KeepServer(ctx); err != nil {
			return nil, err
		}
	}
	session, err := l.Target.OpenSession(ctx, options)
	if err != nil {
		return nil, err
	}
	return localSession{Session: session, server: l.lease.Server}, nil
}

func (l localTarget) Close() error { return errors.Join(l.Target.Close(), l.lease.Release()) }

type localSession struct {
	target.Session
	server *localhbase.Server
}

func (s localSession) GetEnvironment() ([]string, error) {
	environment, err := s.Session.GetEnvironment()
	if gateways := s.server.ListGateways(); len(gateways) > 0 {
		environment = append(environment, "HBRUN_THRIFT="+gateways[0].Address)
	}
	return environment, err
}
