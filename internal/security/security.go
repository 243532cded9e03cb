// Package security derives a client's Kerberos and TLS settings from HBase's configuration properties.
package security

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/security/kerberos"
)

// The properties of HBase's Kerberos client.
const (
	AuthenticationMethod  = "hbase.security.authentication"
	RPCProtection         = "hbase.rpc.protection"
	MasterPrincipal       = "hbase.master.kerberos.principal"
	RegionServerPrincipal = "hbase.regionserver.kerberos.principal"
	ClientKeytab          = "hbase.client.keytab.file"
	ClientPrincipal       = "hbase.client.keytab.principal"
	AllowsSimpleFallback  = "hbase.ipc.client.fallback-to-simple-auth-allowed"
	disablesReverseDNS    = "hbase.unsafe.client.kerberos.hostname.disable.reversedns"
	ThriftQOP             = "hbase.thrift.security.qop"
	ThriftPrincipal       = "hbase.thrift.kerberos.principal"
	ThriftHTTPPrincipal   = "hbase.thrift.spnego.principal"
	// KerberosConfigFile is a system property in Java. hbrun accepts it in hbase-site.xml.
	KerberosConfigFile = "java.security.krb5.conf"
)

// UsesKerberos reports whether site selects Kerberos. It rejects methods other than that and simple authentication.
func UsesKerberos(site siteconfig.Properties) (bool, error) {
	method := site.GetValue(AuthenticationMethod, "simple")
	if !strings.EqualFold(method, "simple") && !strings.EqualFold(method, "kerberos") {
		return false, fmt.Errorf("%s is %q, but hbrun supports only simple and kerberos", AuthenticationMethod, method)
	}
	return strings.EqualFold(method, "kerberos"), nil
}

// Login uses the keytab that site names, or else the ticket cache.
func Login(ctx context.Context, site siteconfig.Properties) (*kerberos.Client, error) {
	keytab, keytabErr := site.GetResolvedValue(ClientKeytab, "")
	principal, principalErr := site.GetResolvedValue(ClientPrincipal, "")
	if err := cmp.Or(keytabErr, principalErr); err != nil {
		return nil, err
	}
	if (keytab == "") != (principal == "") {
		return nil, fmt.Errorf("%s and %s must be set together", ClientKeytab, ClientPrincipal)
	}
	localHost, _ := os.Hostname() // if it fails, the keytab's error shows the resulting principal
	return kerberos.Login(ctx, kerberos.Options{
		Keytab: keytab, Principal: ExpandPrincipal(ctx, site, principal, localHost), ConfigFile: site.GetValue(KerberosConfigFile, ""),
	})
}

// ExpandPrincipal replaces _HOST in a principal such as hbase/_HOST@EXAMPLE.COM. Like Java, it uses the
// name that DNS has for the address of host, if that name resolves to the same address.
func ExpandPrincipal(ctx context.Context, site siteconfig.Properties, pattern, host string) string {
	if !strings.Contains(pattern, "/_HOST") {
		return pattern
	}
	if !site.GetBool(disablesReverseDNS, false) {
		host = cmp.Or(findCanonicalName(ctx, host), host)
	}
	return strings.Replace(pattern, "/_HOST", "/"+strings.ToLower(host), 1)
}

func findCanonicalName(ctx context.Context, host string) string {
	// Java prefers IPv4.
	addresses, _ := net.DefaultResolver.LookupIP(ctx, "ip4", host)
	if len(addresses) == 0 {
		addresses, _ = net.DefaultResolver.LookupIP(ctx, "ip", host)
	}
	if len(addresses) == 0 {
		return ""
	}
	names, _ := net.DefaultResolver.LookupAddr(ctx, addresses[0].String())
	if len(names) == 0 {
		return ""
	}
	confirmations, _ := net.DefaultResolver.LookupIP(ctx, "ip", names[0])
	if !slices.ContainsFunc(confirmations, addresses[0].Equal) {
		return ""
	}
	return strings.TrimSuffix(names[0], ".")
}
