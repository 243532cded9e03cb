package localhbase

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestParseVariantNormalizesOptions(t *testing.T) {
	t.Setenv("HBASE_HOME", "")
	for query, expected := range map[string]string{
		"version=2.6&region_servers=1&tls=false":              "",
		"version=2.6.4":                                       "",
		"version=2.6.7":                                       "version=2.6.7",
		"tls=true&kerberos=true&region_servers=2&version=3.0": "version=3.0.1&region_servers=2&kerberos=true&tls=true",
	} {
		if variant, err := ParseVariant(query); err != nil || variant.FormatQuery() != expected {
			t.Errorf("%s: actual %q with error %v, expected %q", query, variant.FormatQuery(), err, expected)
		}
	}
	t.Setenv("HBASE_HOME", t.TempDir())
	if variant, err := ParseVariant("version=2.6"); err != nil || variant.Version != Version {
		t.Errorf("with HBASE_HOME, the version is %q with error %v, expected %s", variant.Version, err, Version)
	}
}

func TestParseVariantRejectsInvalidOptions(t *testing.T) {
	for query, expected := range map[string]string{
		"version=3":               `version is "3", expected one of 2.4.18, `,
		"version=":                `version is ""`,
		"version=2.2":             "every network interface",
		"version=2.4&version=2.5": "version is given 2 times",
		"region_servers=0":        "expected 1 to 8",
		"region_servers=9":        "expected 1 to 8",
		"tls":                     "expected true or false",
		"servers=2":               `unknown option "servers"`,
	} {
		_, err := ParseVariant(query)
		assertSingleLineError(t, err, expected)
	}
}

func TestEveryReleaseHasProfile(t *testing.T) {
	for _, r := range releases {
		if r.version != Version && !strings.Contains(string(releasesPOM), "<id>hbase-"+r.version+"</id>") {
			t.Errorf("releases.xml has no profile for %s", r.version)
		}
	}
}

func TestReleaseSelectsCompatibleJava(t *testing.T) {
	binDir := setUpFakeTools(t, map[string]string{"java": `echo 'openjdk version "25.0.3"'`})
	home := t.TempDir()
	t.Setenv(JDK17Variable, home)
	selectJava := func(version string) (string, error) {
		r, _ := findRelease(version)
		java, err := r.selectJava(t.Context())
		return java.path, err
	}
	_, err := selectJava("2.4")
	assertSingleLineError(t, err, "is not the directory of a JDK 17")

	if err := writeFiles(filepath.Join(home, "bin"), map[string][]byte{"../release": []byte(`JAVA_VERSION="17.0.15"`)}); err != nil {
		t.Fatal(err)
	}
	writeScript(t, filepath.Join(home, "bin"), "java", java17Script)
	writeScript(t, filepath.Join(home, "bin"), "javac", "")
	for version, expected := range map[string]string{"2.4": filepath.Join(home, "bin"), "2.5": binDir, "3.0": binDir} {
		if actual, err := selectJava(version); err != nil || filepath.Dir(actual) != expected {
			t.Errorf("HBase %s: actual %s with error %v, expected the java in %s", version, actual, err, expected)
		}
	}
}

// startFakeServer records a server whose master is a shell that waits for input.
func startFakeServer(t *testing.T, variant Variant) {
	t.Helper()
	server := &Server{Dir: variant.getStateDir(os.Getenv(DirVariable)).getServerDir(), ID: "fake", Ready: true, Variant: variant.FormatQuery()}
	master := exec.Command("sh", "-c", "echo; read line", server.getIDFlag())
	_, inputErr := master.StdinPipe()
	output, outputErr := master.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, master.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = master.Process.Kill(), master.Wait() })
	_, readErr := output.Read(make([]byte, 1))
	server.Processes = []Process{{Name: Master, PID: master.Process.Pid}}
	if err := errors.Join(readErr, os.MkdirAll(server.Dir, 0o755), server.saveRecord()); err != nil {
		t.Fatal(err)
	}
}

func TestVariantsAreListedAndStoppedSeparately(t *testing.T) {
	t.Setenv(DirVariable, t.TempDir())
	assertRunning := func(expected ...string) {
		t.Helper()
		servers, err := ListServers()
		var actual []string
		for _, server := range servers {
			actual = append(actual, server.Variant)
		}
		if err != nil || !slices.Equal(actual, expected) {
			t.Fatalf("the running variants are %q with error %v, expected %q", actual, err, expected)
		}
	}
	assertRunning()
	for _, variant := range []Variant{{Version: "3.0.1"}, {}, {RegionServerCount: 2}} {
		startFakeServer(t, variant)
	}
	assertRunning("", "region_servers=2", "version=3.0.1")
	if wasRunning, err := StopServer(t.Context(), Options{RegionServerCount: 2}); !wasRunning || err != nil {
		t.Errorf("StopServer returned %t and %v, expected true", wasRunning, err)
	}
	assertRunning("", "version=3.0.1")
	if stoppedCount, err := StopAllServers(t.Context()); stoppedCount != 2 || err != nil {
		t.Errorf("StopAllServers returned %d and %v, expected 2", stoppedCount, err)
	}
	assertRunning()
}
