// Package thriftconfig describes a Thrift gateway: its address, service version, transport, protocol and security.
package thriftconfig

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/protocol/urloption"
	"github.com/hbrun/hbrun/internal/support/suggest"
)

// Options are the settings that a gateway was started with. The zero value is the gateway's
// default: Thrift 1, the buffered transport and the binary protocol.
type Options struct {
	Version2, Framed, Compact bool
	// HTTP excludes Framed, Compact and QOP. TLS requires it.
	HTTP, TLS bool
	// QOP is the SASL protection, or "" without SASL. It excludes Framed.
	QOP string
}

// An Endpoint is a parsed thrift:// URL.
type Endpoint struct {
	Address string // host:port
	Options
	// Timeout is how long the gateway may be unresponsive. Zero means urloption.DefaultTimeout.
	Timeout time.Duration
	// ConfPath is an optional hbase-site.xml, or its directory, with the security settings.
	ConfPath string
}

const defaultPort = "9090"

// A queryOption is a URL option with a fixed set of values, of which the first is the default.
type queryOption struct {
	name     string
	values   []string
	setValue func(o *Options, value string)
}

var queryOptions = []queryOption{
	{"version", []string{"1", "2"}, func(o *Options, value string) { o.Version2 = value == "2" }},
	{"transport", []string{"buffered", "framed", "http", "https"}, func(o *Options, value string) {
		o.Framed, o.HTTP, o.TLS = value == "framed", strings.HasPrefix(value, "http"), value == "https"
	}},
	{"protocol", []string{"binary", "compact"}, func(o *Options, value string) { o.Compact = value == "compact" }},
	{"qop", []string{"", "authentication", "integrity", "privacy"}, func(o *Options, value string) { o.QOP = value }},
}

// getValue returns the value that leaves options unchanged.
func (q queryOption) getValue(options Options) string {
	for _, value := range q.values {
		changed := options
		q.setValue(&changed, value)
		if changed == options {
			return value
		}
	}
	return ""
}

// ListOptions returns the eight combinations without HTTP and SASL, the default first.
func ListOptions() []Options {
	var combinations []Options
	for bits := range 8 {
		combinations = append(combinations, Options{Framed: bits&1 != 0, Compact: bits&2 != 0, Version2: bits&4 != 0})
	}
	return combinations
}

// String returns a description such as "Thrift 2, framed, binary".
func (o Options) String() string {
	var values []string
	for _, option := range queryOptions {
		if value := option.getValue(o); value != "" {
			values = append(values, value)
		}
	}
	return "Thrift " + strings.Join(values, ", ")
}

// FormatURL is the inverse of ParseURL. It omits options that have their zero value.
func (e Endpoint) FormatURL() string {
	var query []string
	for _, option := range queryOptions {
		if value := option.getValue(e.Options); value != option.values[0] {
			query = append(query, option.name+"="+value)
		}
	}
	if e.Timeout != 0 {
		query = append(query, "timeout="+e.Timeout.String())
	}
	if e.ConfPath != "" {
		query = append(query, urloption.FormatConfPath(e.ConfPath))
	}
	return (&url.URL{Scheme: "thrift", Host: e.Address, RawQuery: strings.Join(query, "&")}).String()
}

// ParseURL parses thrift://host:port?version=2&transport=framed&protocol=compact&timeout=30s.
// Only the host is required.
func ParseURL(text string) (Endpoint, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "thrift" || parsed.Hostname() == "" || parsed.User != nil ||
		strings.Trim(parsed.Path, "/") != "" || parsed.Fragment != "" || strings.Contains(parsed.Host, ",") {
		return Endpoint{}, fmt.Errorf("%q is not of the form thrift://host:port", text)
	}
	port := cmp.Or(parsed.Port(), defaultPort)
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return Endpoint{}, fmt.Errorf("the port in %q is not between 1 and 65535", text)
	}
	timeout, settings, timeoutErr := urloption.CutTimeout(parsed.RawQuery)
	confPath, settings, confErr := urloption.CutConfPath(settings)
	if err := cmp.Or(timeoutErr, confErr); err != nil {
		return Endpoint{}, fmt.Errorf("in %q, %w", text, err)
	}
	endpoint := Endpoint{Address: net.JoinHostPort(parsed.Hostname(), port), Timeout: timeout, ConfPath: confPath}
	for _, setting := range settings {
		if err := endpoint.applySetting(setting); err != nil {
			return Endpoint{}, fmt.Errorf("%q %w", text, err)
		}
	}
	switch {
	case endpoint.HTTP && endpoint.Compact:
		return Endpoint{}, fmt.Errorf("%q has protocol=compact, but an HTTP gateway always uses the binary protocol", text)
	case endpoint.QOP != "" && (endpoint.HTTP || endpoint.Framed):
		return Endpoint{}, fmt.Errorf("%q has the option qop, but only a gateway with transport=buffered uses SASL", text)
	}
	return endpoint, nil
}

// applySetting applies one "name=value" pair of a URL's query.
func (o *Options) applySetting(setting string) error {
	name, actual, _ := strings.Cut(setting, "=")
	var validSettings []string
	suggestion := ""
	for _, option := range queryOptions {
		if name == option.name && actual != "" && slices.Contains(option.values, actual) {
			option.setValue(o, actual)
			return nil
		}
		for i, value := range option.values {
			if i > 0 && strings.Contains(setting, value) {
				suggestion = option.name + "=" + value
			}
			if value != "" {
				validSettings = append(validSettings, option.name+"="+value)
			}
		}
	}
	if nearest := suggest.FindNearest(name, []string{"timeout", "conf"}); nearest != "" {
		suggestion = nearest + "=" + actual
	}
	suggestion = cmp.Or(suggestion, suggest.FindNearest(setting, validSettings))
	if suggestion != "" {
		return fmt.Errorf("has the unknown option %q; did you mean %s?", setting, suggestion)
	}
	return fmt.Errorf("has the unknown option %q; the options are %s, timeout=DURATION, conf=PATH", setting, strings.Join(validSettings, ", "))
}
