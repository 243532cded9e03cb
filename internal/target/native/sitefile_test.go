package native

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
)

func formatProperty(name, value string) string {
	return fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", name, value)
}

func formatQuorum(value string) string { return formatProperty(siteconfig.ZooKeeperQuorum, value) }

func formatFinalQuorum(value string) string {
	return strings.Replace(formatQuorum(value), "</property>", "<final>true</final></property>", 1)
}

func formatConfiguration(content string) string {
	return `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + content + "</configuration>"
}

// confFiles maps paths in a configuration directory to their contents.
type confFiles map[string]string

func newSiteFile(content string) confFiles {
	return confFiles{siteconfig.FileName: formatConfiguration(content)}
}

func (f confFiles) addFile(path, content string) confFiles {
	f[path] = formatConfiguration(content)
	return f
}

func (f confFiles) writeDirectory(t *testing.T) string {
	directory := t.TempDir()
	for path, content := range f {
		path = filepath.Join(directory, path)
		requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		requireNoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(content, "DIRECTORY", directory)), 0o600))
	}
	return directory
}

func TestSiteFileSelectsSameClusterAsJava(t *testing.T) {
	t.Setenv("HADOOP_CONF_DIR", t.TempDir())
	t.Setenv("SITE_HOST", "a")
	t.Setenv("SITE_EMPTY", "")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + formatConfiguration(formatQuorum("a")))
	requireNoError(t, err)
	const hostA = "a:2181/hbase"
	clientQuorum, serverPort := formatProperty(siteconfig.ClientZooKeeperQuorum, "a"), formatProperty(siteconfig.ZooKeeperClientPort, "7")
	tests := []struct {
		name     string
		files    confFiles
		expected string
	}{
		{"client quorum", newSiteFile(clientQuorum + formatQuorum("b") + serverPort), "a:7/hbase"},
		{"client port", newSiteFile(clientQuorum + serverPort + formatProperty(siteconfig.ClientZooKeeperPort, "8")), "a:8/hbase"},
		{"client port without client quorum", newSiteFile(formatQuorum("a") + formatProperty(siteconfig.ClientZooKeeperPort, "8")), hostA},
		{"include", newSiteFile(formatQuorum("b")+`<xi:include href="zk.xml"/>`).addFile("zk.xml", formatQuorum("a")), hostA},
		{"value after include", newSiteFile(`<xi:include href="zk.xml"/>`+formatQuorum("a")).addFile("zk.xml", formatQuorum("b")), hostA},
		{"absolute include", newSiteFile(`<xi:include href="DIRECTORY/zk.xml"/>`).addFile("zk.xml", formatQuorum("a")), hostA},
		{"URL include", newSiteFile(`<xi:include href="file://DIRECTORY/zk.xml"/>`).addFile("zk.xml", formatQuorum("a")), hostA},
		{"nested include", newSiteFile(`<xi:include href="sub/outer.xml"/>`).addFile("sub/outer.xml", `<xi:include href="zk.xml"/>`).
			addFile("zk.xml", formatQuorum("a")).addFile("sub/zk.xml", formatQuorum("b")), hostA},
		{"fallback", newSiteFile(`<xi:include href="missing.xml"><xi:fallback>` + formatQuorum("a") + `</xi:fallback></xi:include>`), hostA},
		{"fallback of an existing file", newSiteFile(`<xi:include href="zk.xml"><xi:fallback>`+formatQuorum("b")+`</xi:fallback></xi:include>`).addFile("zk.xml", formatQuorum("a")), hostA},
		{"attributes", newSiteFile(`<property name="hbase.zookeeper.quorum" value="a" final="true"/>` + formatQuorum("b")), hostA},
		{"nested configuration", newSiteFile(formatConfiguration(formatQuorum("a"))), hostA},
		{"final", newSiteFile(formatFinalQuorum("a") + formatQuorum("b")), hostA},
		{"empty value", newSiteFile(formatQuorum("a") + formatQuorum("")), hostA},
		{"final in core-site.xml", newSiteFile(formatQuorum("b")).addFile("core-site.xml", formatFinalQuorum("a")), hostA},
		{"variable in core-site.xml", newSiteFile(formatQuorum("${zk}")).addFile("core-site.xml", formatProperty("zk", "a")+serverPort), hostA},
		{"environment", newSiteFile(formatQuorum("${env.SITE_HOST:-x},${env.SITE_EMPTY:-b},c${env.SITE_EMPTY-x},${env.SITE_UNSET-d-1}")), "a:2181,b:2181,c:2181,d-1:2181/hbase"},
		{"commas and line breaks", newSiteFile(formatQuorum("a:1,\r\n  b,,") + formatProperty(siteconfig.ZNodeParent, "/x")), "a:1,b:2181/x"},
		{"ISO-8859-1", confFiles{siteconfig.FileName: "<?xml version='1.0' encoding='ISO-8859-1'?><!-- \xE9 -->" + formatConfiguration(formatProperty("x", "\xE9")+formatQuorum("a"))}, hostA},
		{"UTF-8 with a byte order mark", confFiles{siteconfig.FileName: "\uFEFF" + formatConfiguration(formatQuorum("a"))}, hostA},
		{"UTF-16", confFiles{siteconfig.FileName: utf16}, hostA},
	}
	arguments := []string{"-XX:TieredStopAtLevel=1", filepath.Join("testdata", "PrintQuorum.java")}
	for _, test := range tests {
		directory := test.files.writeDirectory(t)
		arguments = append(arguments, directory)
		config, err := ReadSiteFile(filepath.Join(directory, siteconfig.FileName))
		if actual := strings.Join(config.Quorum, ",") + config.ZNode; actual != test.expected || err != nil {
			t.Errorf("%s: actual %s, %v; expected %s", test.name, actual, err, test.expected)
		}
	}
	t.Run("Java", func(t *testing.T) {
		var stderr strings.Builder
		java := hbasetest.FindRuntime(t).BuildCommand(t.Context(), "", arguments...)
		java.Stderr = &stderr
		output, err := java.Output()
		lines := strings.Fields(string(output))
		if err != nil || len(lines) != len(tests) {
			t.Fatalf("java: %v\n%s%s", err, output, &stderr)
		}
		for i, test := range tests {
			if lines[i] != test.expected {
				t.Errorf("%s: Java uses %s, expected %s", test.name, lines[i], test.expected)
			}
		}
	})
}

func TestSiteFileWithoutUsableQuorumIsRejected(t *testing.T) {
	t.Setenv("HADOOP_CONF_DIR", t.TempDir())
	for _, test := range []struct {
		files    confFiles
		expected string
	}{
		{newSiteFile(""), "hbase.zookeeper.quorum is not set"},
		{newSiteFile(formatQuorum("a") + formatQuorum(" ")), "hbase.zookeeper.quorum is not set"},
		{newSiteFile("").addFile("core-site.xml", formatQuorum("a")), "hbase.zookeeper.quorum is not set"},
		{newSiteFile(formatQuorum("a,${env.SITE_UNSET}")), "refers to ${env.SITE_UNSET}"},
		{newSiteFile(formatQuorum("a") + formatProperty(siteconfig.ZNodeParent, "/hbase${suffix}")), "refers to ${suffix}"},
		{newSiteFile(formatQuorum("a") + `<xi:include href="missing.xml"/>`), "includes missing.xml"},
		{newSiteFile(formatQuorum("a") + `<xi:include href="hbase-site.xml"/>`), "more than 100 includes"},
		{newSiteFile(formatQuorum("a") + `<xi:include href="http://localhost/zk.xml"><xi:fallback/></xi:include>`), "reads only local files"},
	} {
		_, err := ReadSiteFile(filepath.Join(test.files.writeDirectory(t), siteconfig.FileName))
		errtest.AssertErrorContains(t, err, test.expected)
	}
}
