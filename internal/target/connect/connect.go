// Package connect opens the target that a --target value specifies.
package connect

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/support/progress"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/embedded"
	"github.com/hbrun/hbrun/internal/target/native"
	"github.com/hbrun/hbrun/internal/target/shadow"
	"github.com/hbrun/hbrun/internal/target/thrift"
)

// The --target values that are neither a URL nor a path.
const (
	Embedded = "embedded"
	Local    = "local"
)

// Options configure OpenTarget.
type Options struct {
	// Progress, which may be nil, reports the download and startup of a local HBase.
	Progress progress.Reporter
	// Shadow repeats every call on an embedded engine and compares the results.
	Shadow bool
}

type openFunc func(context.Context, Options) (target.Target, error)

// ValidateTarget returns an error if name is malformed. It does not connect.
func ValidateTarget(name string) error {
	_, err := parseTarget(name)
	return err
}

// OpenTarget connects to a target. An empty name selects the embedded engine.
func OpenTarget(ctx context.Context, name string, options Options) (target.Target, error) {
	open, err := parseTarget(name)
	if err != nil {
		return nil, err
	}
	backend, err := open(ctx, options)
	if err != nil {
		return nil, err
	}
	if options.Shadow {
		return shadow.NewTarget(backend, embedded.NewTarget(embedded.Options{})), nil
	}
	return backend, nil
}

func parseTarget(name string) (openFunc, error) {
	scheme, rest, isURL := strings.Cut(name, "://")
	switch {
	case name == "" || name == Embedded:
		return func(context.Context, Options) (target.Target, error) {
			return embedded.NewTarget(embedded.Options{EnableServer: true}), nil
		}, nil
	case IsLocal(name):
		variant, err := ParseLocalTarget(name)
		return func(ctx context.Context, options Options) (target.Target, error) {
			return openLocalTarget(ctx, localhbase.Options{Variant: variant, Progress: options.Progress})
		}, err
	case !isURL:
		return parseConfigPath(name)
	case scheme == native.ZooKeeperScheme || scheme == native.RPCScheme:
		config, err := native.ParseURL(name)
		return bindDialer(native.Dial, config), err
	case scheme == "thrift":
		endpoint, err := thriftconfig.ParseURL(name)
		if endpoint.ConfPath != "" { // a malformed target is not an unreachable one
			if _, err := siteconfig.ReadClientFiles(siteconfig.ResolveSiteFile(endpoint.ConfPath)); err != nil {
				return nil, fmt.Errorf("invalid target %q: %w", name, err)
			}
		}
		return bindDialer(thrift.Dial, endpoint), err
	}
	return nil, newUnknownTargetError(name, suggestURL(scheme, rest))
}

func bindDialer[Config any, Target target.Target](dial func(context.Context, Config) (Target, error), config Config) openFunc {
	return func(ctx context.Context, _ Options) (target.Target, error) { return dial(ctx, config) }
}

func parseConfigPath(path string) (openFunc, error) {
	if _, err := os.Stat(path); err != nil && !strings.HasSuffix(path, ".xml") {
		return nil, newUnknownTargetError(path, suggestName(path))
	}
	config, err := native.ReadSiteFile(siteconfig.ResolveSiteFile(path))
	if err != nil {
		return nil, fmt.Errorf("cannot use the target: %w", err)
	}
	return bindDialer(native.Dial, config), nil
}

// suggestURL corrects a URL with an unknown scheme, or returns "".
func suggestURL(scheme, rest string) string {
	switch suggest.FindNearest(scheme, []string{"zk", "zookeeper", "hbase", "hbase+zk", "rpc", native.RPCScheme, "thrift", "thrift2"}) {
	case "":
		return ""
	case "rpc", native.RPCScheme:
		return native.RPCScheme + "://" + rest
	case "thrift":
		return "thrift://" + rest
	case "thrift2":
		address, query, _ := strings.Cut(rest, "?")
		return strings.TrimSuffix("thrift://"+address+"?version=2&"+query, "&")
	}
	return "zk://" + rest
}

// suggestName corrects a name that is neither a URL nor an existing path, or returns "".
func suggestName(name string) string {
	if scheme, rest, ok := strings.Cut(name, ":"); ok && (scheme == native.ZooKeeperScheme || scheme == native.RPCScheme || scheme == "thrift") {
		return scheme + "://" + strings.TrimLeft(rest, "/")
	}
	_, port, err := net.SplitHostPort(name)
	switch {
	case err == nil && strings.HasPrefix(port, "909"):
		return "thrift://" + name
	case err == nil && strings.HasPrefix(port, "160"):
		return native.RPCScheme + "://" + name
	case err == nil:
		return "zk://" + name
	case name == "localhost":
		return Local
	}
	return suggest.FindNearest(name, []string{Embedded, Local})
}

func newUnknownTargetError(name, suggestion string) error {
	if suggestion != "" {
		return fmt.Errorf("unknown target %q; did you mean %q?", name, suggestion)
	}
	return fmt.Errorf("unknown target %q; expected embedded, local, zk://host:2181, hbase+rpc://host:16000, thrift://host:9090 or the path of an %s", name, siteconfig.FileName)
}
