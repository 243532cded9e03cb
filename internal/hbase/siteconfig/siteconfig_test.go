package siteconfig

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

func parseContent(t *testing.T, content string) (Properties, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), FileName)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadFile(path)
}

func TestReadFileUsesLastNonEmptyValue(t *testing.T) {
	actual, err := parseContent(t, `<?xml version="1.0"?><configuration>
		<property><name>a</name><value>1</value></property>
		<property><name> a </name><value> 2 </value></property>
		<property><name>a</name><value></value></property>
		<property><name>b</name></property>
	</configuration>`)
	if expected := (Properties{"a": "2"}); err != nil || !maps.Equal(actual, expected) {
		t.Errorf("actual %v, %v; expected %v", actual, err, expected)
	}
}

func TestReadFileRejectsOtherContent(t *testing.T) {
	for _, content := range []string{"", "<project/>", "<configuration>"} {
		_, err := parseContent(t, content)
		errtest.AssertErrorContains(t, err, FileName+" is not an HBase configuration")
	}
}

func TestEncodeXMLRoundTrips(t *testing.T) {
	expected := Properties{RootDir: "file:///a & <é>", "b": "${c}"}
	content, err := expected.EncodeXML()
	if err != nil {
		t.Fatal(err)
	}
	if actual, err := parseContent(t, string(content)); err != nil || !maps.Equal(actual, expected) {
		t.Errorf("actual %v, %v; expected %v", actual, err, expected)
	}
}

func TestGetValueExpandsVariables(t *testing.T) {
	t.Setenv("SITECONFIG_TEST_HOST", "host")
	properties := Properties{
		"port": "2181", "address": "${env.SITECONFIG_TEST_HOST}:${port}", "nested": "zk://${address}",
		"undefined": "${missing}/a", "cycle": "${cycle}", "unset": "${env.SITECONFIG_TEST_UNSET}",
	}
	for name, expected := range map[string]string{
		"nested": "zk://host:2181", "undefined": "${missing}/a", "cycle": "${cycle}", "missing": "default-2181",
		"unset": "${env.SITECONFIG_TEST_UNSET}",
	} {
		if actual := properties.GetValue(name, "default-${port}"); actual != expected {
			t.Errorf("GetValue(%q) = %q, expected %q", name, actual, expected)
		}
	}
}
