package localhbase

import (
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/security"
)

func getGatewayName(gatewayOptions thriftconfig.Options) string {
	return strings.NewReplacer(", ", "-", " ", "").Replace(strings.ToLower(gatewayOptions.String()))
}

// FindGateway returns the endpoint of the gateway with gatewayOptions, and whether it is running.
func (s *Server) FindGateway(gatewayOptions thriftconfig.Options) (thriftconfig.Endpoint, bool) {
	process, isRunning := s.FindProcess(getGatewayName(gatewayOptions))
	return thriftconfig.Endpoint{Address: process.Address, Options: gatewayOptions}, isRunning
}

// ListGateways returns the running gateways, starting with the one that has the default options.
func (s *Server) ListGateways() []thriftconfig.Endpoint {
	var endpoints []thriftconfig.Endpoint
	for _, gatewayOptions := range thriftconfig.ListOptions() {
		if endpoint, isRunning := s.FindGateway(gatewayOptions); isRunning {
			endpoints = append(endpoints, endpoint)
		}
	}
	return endpoints
}

// addGateways starts each gateway in options.Gateways that is not running.
func (s *Server) addGateways(ctx context.Context, options Options) error {
	var missing []thriftconfig.Options
	for _, gatewayOptions := range options.Gateways {
		if _, isRunning := s.FindGateway(gatewayOptions); !isRunning {
			missing = append(missing, gatewayOptions)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	runtime, err := FindRuntime(ctx, options.Progress, thriftJars)
	if err != nil {
		return err
	}
	defer options.startTask("starting the Thrift gateway").Done()
	return retryOnPortConflict(func() error {
		ports, err := FindFreePorts(len(missing))
		if err != nil {
			return err
		}
		var daemons []Daemon
		for i, gatewayOptions := range missing {
			daemon := newGatewayDaemon(gatewayOptions, ports[i])
			if err := s.configureGateway(&daemon, gatewayOptions); err != nil {
				return err
			}
			daemons = append(daemons, daemon)
		}
		return s.launchDaemons(ctx, runtime, daemons...)
	})
}

func newGatewayDaemon(gatewayOptions thriftconfig.Options, port string) Daemon {
	mainClass := "org.apache.hadoop.hbase.thrift.ThriftServer"
	if gatewayOptions.Version2 {
		mainClass = "org.apache.hadoop.hbase.thrift2.ThriftServer"
	}
	args := []string{"-Xmx1g", "-XX:+UseParallelGC", mainClass, "--bind", Loopback, "--port", port}
	if gatewayOptions.Framed {
		args = append(args, "--framed")
	}
	if gatewayOptions.Compact {
		args = append(args, "--compact")
	}
	return Daemon{Name: getGatewayName(gatewayOptions), Args: append(args, "start"), Address: net.JoinHostPort(Loopback, port)}
}

// configureGateway gives a gateway with HTTP or SASL its own configuration, because no flag selects these.
// HTTPS requires a server with TLS, and SASL one with Kerberos.
func (s *Server) configureGateway(daemon *Daemon, gatewayOptions thriftconfig.Options) error {
	if !gatewayOptions.HTTP && gatewayOptions.QOP == "" {
		return nil
	}
	daemon.Args = slices.Insert(daemon.Args, 0, "-XX:TieredStopAtLevel=1") // only short tests start these gateways
	settings, err := siteconfig.ReadFile(filepath.Join(s.GetConfDir(), siteconfig.FileName))
	if err != nil {
		return err
	}
	daemon.ConfDir = filepath.Join(s.Dir, daemon.Name+"-conf")
	maps.Copy(settings, siteconfig.Properties{
		security.ThriftQOP:               gatewayOptions.QOP, // Hadoop ignores an empty value
		"hbase.regionserver.thrift.http": strconv.FormatBool(gatewayOptions.HTTP),
		"hbase.thrift.ssl.enabled":       strconv.FormatBool(gatewayOptions.TLS), "hbase.thrift.ssl.keystore.type": "pkcs12",
		"hbase.thrift.ssl.keystore.store": s.GetCredentialFile(gatewayStoreName), "hbase.thrift.ssl.keystore.password": gatewayStorePassword,
	})
	if err := writeConfiguration(daemon.ConfDir, settings); err != nil {
		return err
	}
	if gatewayOptions.QOP == "" {
		return nil
	}
	// A gateway accepts SASL tickets only for the canonical name of the machine, which must be localhost.
	hostName, err := os.Hostname()
	if err != nil {
		return err
	}
	// Since Java 24, its worker threads do not inherit its login, so GSSAPI has to read the keytab itself.
	loginConfig := fmt.Sprintf("com.sun.security.jgss.krb5.accept { com.sun.security.auth.module.Krb5LoginModule required "+
		"isInitiator=false useKeyTab=true storeKey=true keyTab=%q principal=%q; };", s.GetCredentialFile("server.keytab"), serverPrincipal)
	daemon.Args = slices.Insert(daemon.Args, 0, "-Djdk.net.hosts.file="+filepath.Join(daemon.ConfDir, "hosts"),
		"-Djavax.security.auth.useSubjectCredsOnly=false", "-Djava.security.auth.login.config="+filepath.Join(daemon.ConfDir, "jaas.conf"))
	return writeFiles(daemon.ConfDir, map[string][]byte{"hosts": []byte(Loopback + " localhost " + hostName + "\n"), "jaas.conf": []byte(loginConfig)})
}
