// Package siteconfig reads and writes hbase-site.xml and other files in Hadoop's configuration format.
package siteconfig

import (
	"encoding/xml"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// FileName is the name under which HBase looks for its configuration in HBASE_CONF_DIR.
const FileName = "hbase-site.xml"

// Names of the properties that locate a cluster.
const (
	ZooKeeperQuorum     = "hbase.zookeeper.quorum"
	ZooKeeperClientPort = "hbase.zookeeper.property.clientPort"
	// The client properties take precedence over the two above, which the servers use.
	ClientZooKeeperQuorum = "hbase.client.zookeeper.quorum"
	ClientZooKeeperPort   = "hbase.client.zookeeper.property.clientPort"
	BootstrapServers      = "hbase.client.bootstrap.servers"
	Masters               = "hbase.masters"
	RegistryClass         = "hbase.client.registry.impl"
	ZNodeParent           = "zookeeper.znode.parent"
	RootDir               = "hbase.rootdir"
)

// Properties maps property names to unexpanded values.
type Properties map[string]string

type xmlConfiguration struct {
	XMLName    xml.Name      `xml:"configuration"`
	Properties []xmlProperty `xml:"property"`
}

type xmlProperty struct {
	Name  string `xml:"name"`
	Value string `xml:"value"`
}

// EncodeXML returns the content of a configuration file, with the properties sorted by name.
func (p Properties) EncodeXML() ([]byte, error) {
	var configuration xmlConfiguration
	for _, name := range slices.Sorted(maps.Keys(p)) {
		configuration.Properties = append(configuration.Properties, xmlProperty{name, p[name]})
	}
	return xml.MarshalIndent(configuration, "", "  ")
}

var variablePattern = regexp.MustCompile(`\$\{[^${} ]+\}`)

// GetValue returns the value of the property name, or defaultValue if it is not set. It expands
// ${other.property}, ${env.NAME}, ${env.NAME:-default} and ${env.NAME-default}. Expansion stops at
// the first undefined variable, which remains in the result.
func (p Properties) GetValue(name, defaultValue string) string {
	const maxSubstitutions = 20 // Hadoop's limit, which terminates cyclic references
	value, isSet := p[name]
	if !isSet {
		value = defaultValue
	}
	for range maxSubstitutions {
		variable := variablePattern.FindString(value)
		if variable == "" {
			break
		}
		replacement, isDefined := p.lookupVariable(variable[len("${") : len(variable)-len("}")])
		if !isDefined {
			break
		}
		value = strings.Replace(value, variable, replacement, 1)
	}
	return value
}

func (p Properties) lookupVariable(name string) (value string, isDefined bool) {
	reference, isEnvironment := strings.CutPrefix(name, "env.")
	if !isEnvironment {
		value, isDefined = p[name]
		return value, isDefined
	}
	name, defaultValue, hasDefault := strings.Cut(reference, "-")
	name, replacesEmpty := strings.CutSuffix(name, ":")
	value, isDefined = os.LookupEnv(name)
	if hasDefault && (!isDefined || replacesEmpty && value == "") {
		return defaultValue, true
	}
	return value, isDefined
}

// GetResolvedValue is like GetValue, but an undefined variable is an error.
func (p Properties) GetResolvedValue(name, defaultValue string) (string, error) {
	value := p.GetValue(name, defaultValue)
	if variable := variablePattern.FindString(value); variable != "" {
		return "", fmt.Errorf("%s refers to %s, which is undefined or refers to itself", name, variable)
	}
	return value, nil
}

// GetBool returns defaultValue unless the property is true or false, in any case.
func (p Properties) GetBool(name string, defaultValue bool) bool {
	value := p.GetValue(name, "")
	return strings.EqualFold(value, "true") || defaultValue && !strings.EqualFold(value, "false")
}
