package kerberos

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jcmturner/gokrb5/v8/config"

	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

func writeFiles(t *testing.T, files map[string]string) (directory string) {
	directory = t.TempDir()
	for name, content := range files {
		path := filepath.Join(directory, name)
		requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		requireNoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(content, "DIRECTORY", directory)), 0o600))
	}
	return directory
}

func TestProfileReadsDistributionFiles(t *testing.T) {
	directory := writeFiles(t, map[string]string{
		"krb5.conf": strings.ReplaceAll(`includedir DIRECTORY/conf.d
[libdefaults]
  # default_realm = COMMENTED
  default_realm = LATER.TEST
  dns_canonicalize_hostname = fallback
  permitted_enctypes = DEFAULT
  dns_lookup_kdc = no
[realms]
  A.TEST = {
    auth_to_local_names = {
      kdc = not-a-server
    }
    kdc = one
    kdc = [::1]:750 # second
  }
[domain_realm]
  .A.test = A.TEST
`, "\n", "\r\n"),
		"conf.d/realm.conf": "[libdefaults]\ndefault_realm = A.TEST\n",
		"conf.d/backup~":    "[realms]\nA.TEST = {\nkdc = ignored\n}\n",
		"second.conf":       "[realms]\nA.TEST =\n{\nkdc = three\n}\n",
	})
	t.Setenv(configVariable, strings.Join([]string{directory + "/missing", directory + "/krb5.conf", directory + "/second.conf"}, string(os.PathListSeparator)))
	p, err := readProfile("")
	requireNoError(t, err)
	actual := p.buildConfig()
	if diff := cmp.Diff([]config.Realm{{Realm: "A.TEST", KDC: []string{"one:88", "[::1]:750", "three:88"}}}, actual.Realms); diff != "" {
		t.Error(diff)
	}
	if defaults := actual.LibDefaults; defaults.DefaultRealm != "A.TEST" || defaults.DNSLookupKDC || actual.ResolveRealm("host.a.test") != "A.TEST" {
		t.Errorf("actual realm %s, DNS lookup %v and domains %v; expected A.TEST without DNS", defaults.DefaultRealm, defaults.DNSLookupKDC, actual.DomainRealm)
	}
}

func TestProfileReportsUnusableFiles(t *testing.T) {
	directory := writeFiles(t, map[string]string{"cycle": "include DIRECTORY/cycle", "dangling": "include DIRECTORY/absent"})
	for name, expected := range map[string]string{"cycle": "including itself", "dangling": "absent", "missing": "does not exist"} {
		_, err := readProfile(filepath.Join(directory, name))
		errtest.AssertErrorContains(t, err, expected)
	}
}

func TestFindTicketCache(t *testing.T) {
	directory := writeFiles(t, map[string]string{"primary": "tkt7\n"})
	p := &profile{values: map[string][]string{"libdefaults/default_ccache_name": {"FILE:/run/krb5cc_%{uid}"}}}
	for name, expected := range map[string]string{
		"": "/run/krb5cc_" + strconv.Itoa(os.Getuid()), "/a/b:c": "/a/b:c", "FILE:/a": "/a", "DIR::/a/tkt": "/a/tkt", "DIR:" + directory: filepath.Join(directory, "tkt7"),
	} {
		t.Setenv(cacheVariable, name)
		if actual, err := p.findTicketCache(); actual != expected || err != nil {
			t.Errorf("%q: actual %s, %v; expected %s", name, actual, err, expected)
		}
	}
	t.Setenv(cacheVariable, "KEYRING:persistent:1000")
	_, err := p.findTicketCache()
	errtest.AssertErrorContains(t, err, "type KEYRING; set KRB5CCNAME=FILE:")
}
