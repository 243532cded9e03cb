package localhbase

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// MaxRegionServers is limited by the heap of the one JVM that runs all region servers.
const MaxRegionServers = 8

// A Variant selects one of the servers that can run concurrently. The zero value is the default server.
type Variant struct {
	// Version is an exact release. If it is empty, the server is $HBASE_HOME, or else the default release.
	Version string
	// RegionServerCount is 0 for one region server.
	RegionServerCount int
	Security          Security
}

// usesDistribution reports whether the server of version, which is that of Variant, runs from $HBASE_HOME.
func usesDistribution(version string) bool { return version == "" && os.Getenv("HBASE_HOME") != "" }

// ParseVariant parses options such as version=3.0&region_servers=2. All spellings of one server yield
// the same Variant.
func ParseVariant(query string) (variant Variant, _ error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return Variant{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if len(values[name]) > 1 {
			return Variant{}, fmt.Errorf("%s is given %d times, expected once", name, len(values[name]))
		}
		if err := variant.setOption(name, values.Get(name)); err != nil {
			return Variant{}, err
		}
	}
	return variant, nil
}

func (v *Variant) setOption(name, value string) error {
	switch name {
	case "version":
		r, err := findRelease(value)
		if r.listensOnAllInterfaces {
			return fmt.Errorf("version is %q, which opens ZooKeeper on every network interface; expected one of %s", value, strings.Join(ListVersions(), ", "))
		}
		if r.version != Version || usesDistribution("") {
			v.Version = r.version
		}
		return err
	case "region_servers":
		count, err := strconv.Atoi(value)
		if err != nil || count < 1 || count > MaxRegionServers {
			return fmt.Errorf("the number of region servers is %q, expected 1 to %d", value, MaxRegionServers)
		}
		if count > 1 {
			v.RegionServerCount = count
		}
	case "kerberos", "tls":
		if value != "true" && value != "false" {
			return fmt.Errorf("%s is %q, expected true or false", name, value)
		}
		*map[string]*bool{"kerberos": &v.Security.Kerberos, "tls": &v.Security.TLS}[name] = value == "true"
	default:
		return fmt.Errorf("unknown option %q; expected version, region_servers, kerberos or tls", name)
	}
	return nil
}

// FormatQuery is the inverse of ParseVariant.
func (v Variant) FormatQuery() string {
	var options []string
	if v.Version != "" {
		options = append(options, "version="+v.Version)
	}
	if v.RegionServerCount > 1 {
		options = append(options, "region_servers="+strconv.Itoa(v.RegionServerCount))
	}
	if v.Security.Kerberos {
		options = append(options, "kerberos=true")
	}
	if v.Security.TLS {
		options = append(options, "tls=true")
	}
	return strings.Join(options, "&")
}

// variantsDirName is the subdirectory of the default server's state directory that has those of the others.
const variantsDirName = "hbrun-variants"

func (v Variant) getStateDir(root string) stateDir {
	if v == (Variant{}) {
		return stateDir(root)
	}
	return stateDir(filepath.Join(root, variantsDirName, strings.NewReplacer("=", "-", "&", "+").Replace(v.FormatQuery())))
}

// listStateDirs returns the state directory of each variant that was ever started, the default one first.
func listStateDirs() ([]stateDir, error) {
	root, err := Options{}.resolveStateDir()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(filepath.Join(string(root), variantsDirName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	directories := []stateDir{root}
	for _, entry := range entries {
		if entry.IsDir() {
			directories = append(directories, stateDir(filepath.Join(string(root), variantsDirName, entry.Name())))
		}
	}
	return directories, nil
}

// ListServers returns the running servers of all variants, the default one first.
func ListServers() (servers []*Server, _ error) {
	directories, err := listStateDirs()
	for _, directory := range directories {
		server, findErr := directory.findServer()
		if server != nil {
			servers = append(servers, server)
		}
		err = errors.Join(err, findErr)
	}
	return servers, err
}

// StopAllServers is StopServer for all variants. It returns the number of servers that were running.
func StopAllServers(ctx context.Context) (stoppedCount int, _ error) {
	directories, err := listStateDirs()
	for _, directory := range directories {
		wasRunning, stopErr := directory.stopServer(ctx)
		if wasRunning {
			stoppedCount++
		}
		err = errors.Join(err, stopErr)
	}
	return stoppedCount, err
}
