package native

import (
	"context"

	"github.com/hbrun/hbrun/internal/protocol/rpc"
	"github.com/hbrun/hbrun/internal/security"
)

// buildPoolOptions loads the credentials that the cluster's configuration requires.
func (t *Target) buildPoolOptions(ctx context.Context) (options rpc.PoolOptions, err error) {
	site := t.config.Site
	options = rpc.PoolOptions{Dial: t.config.Dial, Authenticator: rpc.NewSimpleAuthenticator(), Timeout: t.config.Timeout}
	if site.GetBool(security.TLSEnabled, false) {
		options.TLS, err = security.LoadTLSConfig(site)
		if err != nil {
			return options, err
		}
	}
	if usesKerberos, err := security.UsesKerberos(site); !usesKerberos {
		return options, err
	}
	ctx, cancel := context.WithTimeout(ctx, t.config.Timeout)
	defer cancel()
	t.kerberos, err = security.Login(ctx, site)
	if err != nil {
		return options, err
	}
	options.Authenticator, err = rpc.NewKerberosAuthenticator(t.kerberos, site)
	return options, err
}
