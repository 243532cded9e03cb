package localhbase

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/security"
)

// Security selects what a server requires of its clients.
type Security struct {
	// Kerberos starts a KDC and enables access control. ClientPrincipal is a superuser.
	Kerberos bool `json:"kerberos,omitzero"`
	// TLS requires TLS with a client certificate.
	TLS bool `json:"tls,omitzero"`
}

// The principals of a server with Kerberos.
const (
	Realm           = "HBRUN.TEST"
	ClientPrincipal = "hbrun@" + Realm
	serverPrincipal = "hbase/localhost@" + Realm
)

var (
	//go:embed kdc/pom.xml
	kdcPOM []byte
	//go:embed kdc/LocalKdc.java
	kdcSource []byte
)

// GetClientConfDir returns the directory with the hbase-site.xml of a client, including its credentials.
func (s *Server) GetClientConfDir() string {
	if s.Security == (Security{}) {
		return s.GetConfDir()
	}
	// A server that found a client's keytab in its own configuration would log in with it.
	return filepath.Join(s.Dir, "client-conf")
}

// GetCredentialFile returns the path of a keytab, a certificate or krb5.conf.
func (s *Server) GetCredentialFile(name string) string {
	return filepath.Join(s.Dir, "credentials", name)
}

// GetSecurityFlags returns the JVM flags of the server's daemons and of Java clients.
func (s *Server) GetSecurityFlags() []string {
	if !s.Security.Kerberos {
		return nil
	}
	return []string{"-D" + security.KerberosConfigFile + "=" + s.GetCredentialFile("krb5.conf")}
}

// setUpSecurity creates the credentials, and adds the servers' properties to settings. It returns the
// properties in which a client differs.
func (s *Server) setUpSecurity(ctx context.Context, runtime Runtime, options Options, settings map[string]string) (clientSettings map[string]string, _ error) {
	s.Security, clientSettings = options.Security, map[string]string{}
	if s.Security == (Security{}) {
		return nil, nil
	}
	if err := os.MkdirAll(s.GetCredentialFile(""), 0o700); err != nil {
		return nil, err
	}
	if s.Security.TLS {
		if err := writeCertificates(s.GetCredentialFile("")); err != nil {
			return nil, err
		}
		maps.Copy(settings, map[string]string{
			"hbase.server.netty.tls.enabled": "true", "hbase.server.netty.tls.supportplaintext": "false", security.TLSEnabled: "true",
			security.KeyStorePrefix + ".location":   s.GetCredentialFile(serverStoreName),
			security.TrustStorePrefix + ".location": s.GetCredentialFile(authorityStoreName),
		})
		clientSettings[security.KeyStorePrefix+".location"] = s.GetCredentialFile(clientStoreName)
	}
	if s.Security.Kerberos {
		if err := s.startKDC(ctx, runtime, options); err != nil {
			return nil, err
		}
		const accessController = "org.apache.hadoop.hbase.security.access.AccessController"
		keytab, principal := s.GetCredentialFile("server.keytab"), "hbase/_HOST@"+Realm
		maps.Copy(settings, map[string]string{
			security.AuthenticationMethod: "kerberos", "hadoop.security.authentication": "kerberos",
			security.RPCProtection:   "privacy,integrity,authentication",
			security.MasterPrincipal: principal, security.RegionServerPrincipal: principal, security.ThriftPrincipal: serverPrincipal,
			security.ThriftHTTPPrincipal: "HTTP/localhost@" + Realm, "hbase.thrift.spnego.keytab.file": s.GetCredentialFile("HTTP.keytab"),
			"hbase.master.keytab.file": keytab, "hbase.regionserver.keytab.file": keytab, "hbase.thrift.keytab.file": keytab,
			"hbase.security.authorization": "true", "hbase.superuser": "hbase,hbrun",
			"hbase.coprocessor.master.classes": accessController, "hbase.coprocessor.regionserver.classes": accessController,
			"hbase.coprocessor.region.classes": accessController + ",org.apache.hadoop.hbase.security.token.TokenProvider",
		})
		maps.Copy(clientSettings, map[string]string{
			security.ClientKeytab: s.GetCredentialFile("client.keytab"), security.ClientPrincipal: ClientPrincipal,
			security.KerberosConfigFile: s.GetCredentialFile("krb5.conf"),
		})
	}
	return clientSettings, nil
}

// writeClientConfiguration does nothing for a server without security.
func (s *Server) writeClientConfiguration(settings, clientSettings map[string]string) error {
	if clientSettings == nil {
		return nil
	}
	merged := siteconfig.Properties(maps.Clone(settings))
	maps.Copy(merged, clientSettings)
	return writeConfiguration(s.GetClientConfDir(), merged)
}

func (s *Server) startKDC(ctx context.Context, runtime Runtime, options Options) error {
	classPath, err := findCachedJars(ctx, options.getReporter(), kdcPOM, "kdc")
	if err != nil {
		return err
	}
	ports, err := FindFreePorts(1)
	if err != nil {
		return err
	}
	// Kerby writes a krb5.conf of its own to its directory, which does not force TCP.
	directory := s.GetCredentialFile("kdc")
	configuration := fmt.Appendf(nil, "[libdefaults]\ndefault_realm = %s\nudp_preference_limit = 1\ndns_lookup_kdc = false\n[realms]\n%[1]s = {\nkdc = %s\n}\n", Realm, net.JoinHostPort(Loopback, ports[0]))
	if err := writeFiles(directory, map[string][]byte{"LocalKdc.java": kdcSource, "../krb5.conf": configuration}); err != nil {
		return err
	}
	args := []string{
		"-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", filepath.Join(directory, "LocalKdc.java"), directory, Realm, ports[0],
		serverPrincipal, s.GetCredentialFile("server.keytab"), ClientPrincipal, s.GetCredentialFile("client.keytab"),
	}
	for _, service := range append([]string{"HTTP"}, options.ExtraServices...) {
		args = append(args, service+"/localhost@"+Realm, s.GetCredentialFile(service+".keytab"))
	}
	return s.launchDaemons(ctx, Runtime{Java: runtime.Java, ClassPath: classPath}, Daemon{Name: "kdc", ReadyText: "The KDC is ready", Args: args})
}
