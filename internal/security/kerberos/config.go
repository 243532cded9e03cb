package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/config"
)

const (
	configVariable    = "KRB5_CONFIG"
	defaultConfigFile = "/etc/krb5.conf"
	// maxConfigFiles also terminates a cycle of includes.
	maxConfigFiles = 100
)

// A profile has the relations of krb5.conf. gokrb5's parser is not used, because it skips includes,
// keeps only the last of repeated sections, and fails or panics on common settings.
type profile struct {
	// values maps a path such as "realms/EXAMPLE.COM/kdc" to its values, in file order.
	values    map[string][]string
	fileCount int
}

// readProfile reads the files in pathList, or else those in KRB5_CONFIG, or else the default file. Without
// any file, the KDC is found through DNS.
func readProfile(pathList string) (*profile, error) {
	p := &profile{values: map[string][]string{}}
	pathList = cmp.Or(pathList, os.Getenv(configVariable))
	for _, path := range filepath.SplitList(cmp.Or(pathList, defaultConfigFile)) {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := p.readFile(path); err != nil {
			return nil, fmt.Errorf("cannot read the Kerberos configuration: %w", err)
		}
	}
	if p.fileCount == 0 && pathList != "" {
		return nil, fmt.Errorf("the Kerberos configuration %s does not exist; set %s to the path of krb5.conf", pathList, configVariable)
	}
	return p, nil
}

var (
	includePattern = regexp.MustCompile(`^(include|includedir)\s+([^=\s].*)$`)
	// includedNamePattern matches the files that MIT Kerberos reads in an includedir.
	includedNamePattern = regexp.MustCompile(`^([\w-]+|[^.].*\.conf)$`)
)

func (p *profile) readFile(path string) error {
	p.fileCount++
	if p.fileCount > maxConfigFiles {
		return fmt.Errorf("%s: there are more than %d files; a file may be including itself", path, maxConfigFiles)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var sections []string
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\uFEFF")) {
		line = strings.TrimSpace(line)
		name, value, isRelation := strings.Cut(line, "=")
		name, value = strings.TrimRight(name, "* \t"), strings.Trim(value, "\" \t")
		switch include := includePattern.FindStringSubmatch(line); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case include != nil:
			if err := p.readInclude(include[2], include[1] == "includedir"); err != nil {
				return err
			}
		case line[0] == '[':
			section, _, _ := strings.Cut(line[1:], "]")
			sections = []string{section}
		case line[0] == '}' && len(sections) > 1:
			sections = sections[:len(sections)-1]
		case isRelation && (value == "{" || value == ""): // the brace may be on the next line
			sections = append(sections, name)
		case isRelation:
			key := strings.Join(append(slices.Clip(sections), name), "/")
			p.values[key] = append(p.values[key], value)
		}
	}
	return nil
}

func (p *profile) readInclude(path string, isDirectory bool) error {
	if !isDirectory {
		return p.readFile(path)
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil && !entry.IsDir() && includedNamePattern.MatchString(entry.Name()) {
			err = p.readFile(filepath.Join(path, entry.Name()))
		}
	}
	return err
}

// getDefault returns the first value of a relation in libdefaults, or "".
func (p *profile) getDefault(name string) string { return cmp.Or(p.values["libdefaults/"+name]...) }

func (p *profile) buildConfig() *config.Config {
	c := config.New()
	defaults := &c.LibDefaults
	defaults.DefaultRealm = p.getDefault("default_realm")
	defaults.DNSLookupKDC = !slices.Contains([]string{"false", "no", "n", "off", "0"}, strings.ToLower(p.getDefault("dns_lookup_kdc")))
	defaults.DefaultTktEnctypeIDs, defaults.DefaultTGSEnctypeIDs = requestedKeyTypes, requestedKeyTypes
	if limit, err := strconv.Atoi(p.getDefault("udp_preference_limit")); err == nil {
		defaults.UDPPreferenceLimit = max(limit, 1) // gokrb5 uses only TCP if the limit is 1
	}
	if seconds, err := strconv.Atoi(p.getDefault("clockskew")); err == nil {
		defaults.Clockskew = time.Duration(seconds) * time.Second
	}
	for key, values := range p.values {
		switch path := strings.Split(key, "/"); {
		case len(path) == 2 && path[0] == "domain_realm":
			c.DomainRealm[strings.ToLower(path[1])] = values[0]
		case len(path) == 3 && path[0] == "realms" && path[2] == "kdc":
			realm := config.Realm{Realm: path[1]}
			for _, address := range values {
				address, _, _ = strings.Cut(address, " ") // MIT Kerberos ignores the rest of the line
				if _, _, err := net.SplitHostPort(address); err != nil {
					address = net.JoinHostPort(strings.Trim(address, "[]"), "88")
				}
				realm.KDC = append(realm.KDC, address)
			}
			c.Realms = append(c.Realms, realm)
		}
	}
	return c
}
