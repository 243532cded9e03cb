package thrift

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/security"
	"github.com/hbrun/hbrun/internal/security/kerberos"
)

// credentials secure the connections to one gateway. The zero value selects no security.
type credentials struct {
	site siteconfig.Properties // nil without the URL option conf
	tls  *tls.Config

	kerberos          *kerberos.Client
	serverPrincipal   string
	principalProperty string // the source of serverPrincipal, for messages
	// protections is empty unless the gateway uses SASL.
	protections []kerberos.Protection
}

// loadCredentials returns a non-nil result, which the caller must close, even with an error.
func loadCredentials(ctx context.Context, endpoint thriftconfig.Endpoint) (_ *credentials, err error) {
	c := &credentials{}
	if endpoint.ConfPath != "" {
		c.site, err = siteconfig.ReadClientFiles(siteconfig.ResolveSiteFile(endpoint.ConfPath))
		if err != nil {
			return c, fmt.Errorf("option conf: %w", err)
		}
	}
	if endpoint.TLS {
		c.tls, err = security.LoadTLSConfig(c.site)
		if err != nil {
			return c, err
		}
	}
	if endpoint.HTTP {
		if usesKerberos, err := security.UsesKerberos(c.site); !usesKerberos {
			return c, err
		}
		return c, c.loginToKerberos(ctx, endpoint)
	}
	qop := cmp.Or(endpoint.QOP, c.site.GetValue(security.ThriftQOP, ""))
	if qop == "" {
		return c, nil
	}
	if endpoint.Framed {
		return c, fmt.Errorf("%s is %s, but a gateway with SASL cannot be framed; remove transport=framed or the option conf", security.ThriftQOP, qop)
	}
	c.protections, err = kerberos.ParseProtections(qop)
	if err != nil {
		return c, fmt.Errorf("%s: %w", security.ThriftQOP, err)
	}
	return c, c.loginToKerberos(ctx, endpoint)
}

func (c *credentials) loginToKerberos(ctx context.Context, endpoint thriftconfig.Endpoint) (err error) {
	ctx, cancel := context.WithTimeout(ctx, getTimeout(endpoint))
	defer cancel()
	c.principalProperty = security.ThriftPrincipal
	pattern := c.site.GetValue(security.ThriftPrincipal, "")
	switch {
	case !endpoint.HTTP:
		pattern = cmp.Or(pattern, "hbase/_HOST")
	case pattern == "" || c.site[security.ThriftHTTPPrincipal] != "": // like the gateway, prefer this property
		c.principalProperty, pattern = security.ThriftHTTPPrincipal, c.site.GetValue(security.ThriftHTTPPrincipal, "HTTP/_HOST")
	}
	host, _, _ := net.SplitHostPort(endpoint.Address)
	c.serverPrincipal = security.ExpandPrincipal(ctx, c.site, pattern, host)
	c.kerberos, err = security.Login(ctx, c.site)
	return err
}

func (c *credentials) newTicketRejectionError(cause string) error {
	return rejectionError(fmt.Sprintf("rejected the Kerberos ticket for %s (%s); check that this is the gateway's principal, "+
		"which %s sets in the files of the URL option conf, and that the clocks of both machines agree", c.serverPrincipal, cause, c.principalProperty))
}

func (c *credentials) Close() {
	if c.kerberos != nil {
		c.kerberos.Close()
	}
}
