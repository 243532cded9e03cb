package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/protocol/thriftconfig"
	"github.com/hbrun/hbrun/internal/result"
	"github.com/hbrun/hbrun/internal/support/progress"
	"github.com/hbrun/hbrun/internal/target/connect"
)

func newHBaseCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "hbase",
		Short: "Manage a local HBase server that persists between runs",
		Long: "Manage the local HBase servers that --target local uses. They listen on loopback only.\n" +
			"Each combination of --version, --region-servers, --kerberos and --tls is a separate server.\n" +
			"A server requires Java, and either Maven or HBASE_HOME.",
		// Without Args and RunE, cobra prints help and exits with status 0 for an unknown subcommand.
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(newHBaseStartCommand(app), newHBaseStatusCommand(app), newHBaseStopCommand(app))
	return command
}

// addVariantFlags adds one flag for each option of the local target.
func addVariantFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.String("version", "", "the HBase release, or its first two numbers: "+strings.Join(localhbase.ListVersions(), ", ")+" (default "+localhbase.Version+")")
	flags.Int("region-servers", 1, "the number of region servers")
	flags.Bool("kerberos", false, "require Kerberos, with a local KDC and access control")
	flags.Bool("tls", false, "require mutual TLS")
}

// parseVariantFlags returns the variant that the flags select, and whether any of them is given.
func parseVariantFlags(command *cobra.Command) (_ localhbase.Variant, isGiven bool, _ error) {
	query := url.Values{}
	for _, name := range []string{"version", "region-servers", "kerberos", "tls"} {
		if flag := command.Flag(name); flag.Changed {
			query.Set(strings.ReplaceAll(name, "-", "_"), flag.Value.String())
		}
	}
	variant, err := localhbase.ParseVariant(query.Encode())
	return variant, len(query) > 0, err
}

func newHBaseStartCommand(app *app) *cobra.Command {
	var thrift1 bool
	var gatewayOptions thriftconfig.Options
	command := &cobra.Command{
		Use:   "start",
		Short: "Start the local HBase if necessary, and leave it running",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			variant, _, err := parseVariantFlags(command)
			if err != nil {
				return err
			}
			bars := progress.NewBars(app.stderr)
			options := localhbase.Options{Variant: variant, Progress: bars}
			if thrift1 || gatewayOptions != (thriftconfig.Options{}) {
				options.Gateways = []thriftconfig.Options{gatewayOptions}
			}
			server, err := localhbase.StartServer(command.Context(), options)
			bars.Close()
			if err != nil {
				return markAborted(err)
			}
			newHBaseStatus(server).writeText(app.stdout)
			return nil
		},
	}
	flags := command.Flags()
	flags.BoolVar(&thrift1, "thrift", false, "add a Thrift 1 gateway")
	flags.BoolVar(&gatewayOptions.Version2, "thrift2", false, "add a Thrift 2 gateway")
	flags.BoolVar(&gatewayOptions.Framed, "framed", false, "use the framed transport for the added gateway")
	flags.BoolVar(&gatewayOptions.Compact, "compact", false, "use the compact protocol for the added gateway")
	command.MarkFlagsMutuallyExclusive("thrift", "thrift2")
	addVariantFlags(command)
	return command
}

func newHBaseStatusCommand(app *app) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "status",
		Short: "Print the addresses of each local HBase, or of the selected one; exit with status 1 if none is running",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			variant, isSelected, err := parseVariantFlags(command)
			if err != nil {
				return err
			}
			servers, err := localhbase.ListServers()
			if err != nil {
				return markAborted(err)
			}
			servers = slices.DeleteFunc(servers, func(s *localhbase.Server) bool { return isSelected && s.Variant != variant.FormatQuery() })
			status := combineStatuses(servers)
			if asJSON {
				err = json.MarshalEncode(jsontext.NewEncoder(app.stdout, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), status)
			} else {
				status.writeText(app.stdout)
			}
			if err == nil && !status.Running {
				return convertStatusToError(result.Failed)
			}
			return markAborted(err)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the status as JSON")
	addVariantFlags(command)
	return command
}

func newHBaseStopCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "stop",
		Short: "Stop each local HBase, or the selected one, and remove its data",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			variant, isSelected, err := parseVariantFlags(command)
			if err != nil {
				return err
			}
			var wasRunning bool
			var stoppedCount int
			if isSelected {
				wasRunning, err = localhbase.StopServer(command.Context(), localhbase.Options{Variant: variant})
			} else {
				stoppedCount, err = localhbase.StopAllServers(command.Context())
			}
			switch {
			case err != nil:
				return markAborted(err)
			case stoppedCount > 1:
				fmt.Fprintf(app.stdout, "%d HBase servers are stopped and their data is removed.\n", stoppedCount)
			case wasRunning || stoppedCount == 1:
				fmt.Fprintln(app.stdout, "HBase is stopped and its data is removed.")
			default:
				fmt.Fprintln(app.stdout, "HBase is not running.")
			}
			return nil
		},
	}
	addVariantFlags(command)
	return command
}

// hbaseStatus is the output of status --json.
type hbaseStatus struct {
	Running    bool          `json:"up"`
	Target     string        `json:"target"`
	PID        int           `json:"pid"`
	ZK         string        `json:"zk"`
	Thrift     string        `json:"thrift"`
	Gateways   []string      `json:"gateways"`
	ConfDir    string        `json:"conf_dir"`
	Log        string        `json:"log"`
	Persistent bool          `json:"kept"`
	Others     []hbaseStatus `json:"others,omitempty"`
	isSecured  bool
}

// combineStatuses returns the status of the first server, with those of the rest in Others.
func combineStatuses(servers []*localhbase.Server) hbaseStatus {
	if len(servers) == 0 {
		return hbaseStatus{}
	}
	status := newHBaseStatus(servers[0])
	for _, server := range servers[1:] {
		status.Others = append(status.Others, newHBaseStatus(server))
	}
	return status
}

func newHBaseStatus(server *localhbase.Server) hbaseStatus {
	status := hbaseStatus{
		Running: true, Target: connect.FormatLocalTarget(server), PID: server.GetPID(), ZK: server.ZK, isSecured: server.Security != localhbase.Security{},
		ConfDir: server.GetClientConfDir(), Log: server.GetLogFile(localhbase.Master), Persistent: server.Persistent,
	}
	for i, endpoint := range server.ListGateways() {
		if i == 0 {
			status.Thrift = endpoint.Address
		}
		status.Gateways = append(status.Gateways, endpoint.FormatURL())
	}
	return status
}

func (s hbaseStatus) writeText(out io.Writer) {
	if !s.Running {
		fmt.Fprintln(out, "HBase is not running. Start it with: hbrun hbase start")
		return
	}
	lifetime := "until the runs that use it end"
	if s.Persistent {
		lifetime = "until hbrun hbase stop"
	}
	fmt.Fprintf(out, "HBase is running (pid %d) %s.\n", s.PID, lifetime)
	address := "zk://" + s.ZK
	if s.isSecured { // a URL has no credentials
		address = s.ConfDir
	}
	for _, name := range append([]string{s.Target, address}, s.Gateways...) {
		fmt.Fprintf(out, "  target  %s\n", name)
	}
	fmt.Fprintf(out, "  conf    %s\n  log     %s\n", s.ConfDir, s.Log)
	for _, other := range s.Others {
		other.writeText(out)
	}
}
