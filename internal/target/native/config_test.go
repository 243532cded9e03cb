package native

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hbrun/hbrun/internal/hbase/siteconfig"
	"github.com/hbrun/hbrun/internal/testutil/errtest"
)

func TestParseURL(t *testing.T) {
	for url, expected := range map[string]Config{
		"zk://a":                        {Quorum: []string{"a:2181"}, ZNode: "/hbase"},
		"zk://a:1,b:2/x/y/":             {Quorum: []string{"a:1", "b:2"}, ZNode: "/x/y"},
		"zk://a,b:7/":                   {Quorum: []string{"a:7", "b:7"}, ZNode: "/hbase"},
		"zk://a:7,b":                    {Quorum: []string{"a:7", "b:2181"}, ZNode: "/hbase"},
		"zk://[::1]/h?timeout=30s":      {Quorum: []string{"[::1]:2181"}, ZNode: "/h", Timeout: 30 * time.Second},
		"hbase+rpc://a":                 {BootstrapServers: []string{"a:16000"}},
		"hbase+rpc://a,b:7/?timeout=2s": {BootstrapServers: []string{"a:7", "b:7"}, Timeout: 2 * time.Second},
	} {
		actual, err := ParseURL(url)
		if diff := cmp.Diff(expected, actual); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", url, err, diff)
		}
	}
	for url, expected := range map[string]string{
		"a:2181": "does not start with zk://", "zk://": "not a host", "zk://a,,b": "not a host",
		"zk://a:x": `"x" is not a port`, "zk://a:70000": "not a port", "zk://a?retries=1": `unknown option "retries=1"`,
		"zk://a?timeout=1ms": "at least 1s", "zk://a?patience=30s": "use timeout=30s",
		"hbase+rpc://": "expected the form hbase+rpc://", "hbase+rpc://a/hbase": "only a zk:// URL has a znode", "hbase+rpc://a?conf=missing": "no such file",
	} {
		_, err := ParseURL(url)
		errtest.AssertErrorContains(t, err, expected)
	}
}

func TestReadSiteFile(t *testing.T) {
	directory := t.TempDir()
	file := filepath.Join(directory, siteconfig.FileName)
	t.Setenv("SECOND_HOST", "b")
	requireNoError(t, os.WriteFile(file, []byte(`<?xml version="1.0"?>
		<configuration>
			<property><name>hbase.zookeeper.quorum</name><value>overridden</value></property>
			<property><name>hbase.zookeeper.quorum</name><value> ${first}:1, ${env.SECOND_HOST} </value></property>
			<property><name>first</name><value>a</value></property>
			<property><name>hbase.zookeeper.property.clientPort</name><value>2</value></property>
			<property><name>hbase.rootdir</name><value>hdfs://${first}/hbase</value></property>
		</configuration>`), 0o600))
	actual, err := ReadSiteFile(file)
	expected := Config{Quorum: []string{"a:1", "b:2"}, ZNode: "/hbase", ConfDir: directory, RootDir: "hdfs://a/hbase", Site: actual.Site}
	if diff := cmp.Diff(expected, actual); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}

	requireNoError(t, os.WriteFile(file, []byte("<project/>"), 0o600))
	_, err = ReadSiteFile(file)
	errtest.AssertErrorContains(t, err, "is not an HBase configuration")
}
