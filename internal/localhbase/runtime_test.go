package localhbase

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hbrun/hbrun/internal/support/progress"
)

const java17Script = `echo 'openjdk version "17.0.15" 2025-04-15' >&2`

// setUpFakeTools replaces PATH with a directory that contains only scripts, and selects an empty jar
// cache.
func setUpFakeTools(t *testing.T, scripts map[string]string) (binDir string) {
	t.Helper()
	binDir = t.TempDir()
	for name, script := range scripts {
		writeScript(t, binDir, name, script)
	}
	t.Setenv("PATH", binDir)
	t.Setenv("JAVA_HOME", "")
	t.Setenv("HBASE_HOME", "")
	t.Setenv(JarCacheVariable, t.TempDir())
	return binDir
}

func writeScript(t *testing.T, binDir, name, script string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(binDir, name), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
}

func assertSingleLineError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "\n") {
		t.Fatalf("actual error: %v; expected one line that contains %q", err, text)
	}
}

func TestMissingToolErrorNamesWhatToInstall(t *testing.T) {
	for _, test := range []struct {
		description string
		scripts     map[string]string
		expected    string
	}{
		{"no Java", nil, "no java on PATH: install JDK 25"},
		{"java is a failing stub", map[string]string{"java": "echo No runtime; exit 1"}, `does not run ("No runtime"): install JDK 25`},
		{"unsupported release in the 1.x version format", map[string]string{"java": `echo 'java version "1.7.0_80"'`}, "cannot run on Java 7"},
		{"no Maven", map[string]string{"java": java17Script}, "install Maven 3"},
	} {
		t.Run(test.description, func(t *testing.T) {
			setUpFakeTools(t, test.scripts)
			_, err := FindRuntime(t.Context(), nil)
			assertSingleLineError(t, err, test.expected)
			if _, ok := errors.AsType[*MissingToolError](err); !ok {
				t.Errorf("actual %T, expected a *MissingToolError so that hbasetest skips the test", err)
			}
		})
	}
}

func TestJVMFlagsMatchTheJavaRelease(t *testing.T) {
	// A JVM fails to start if it does not recognize a flag.
	for release, expected := range map[int]bool{8: false, 17: false, 22: false, 23: true, 25: true} {
		if actual := slices.Contains(getModuleAccessFlags(release), "--sun-misc-unsafe-memory-access=allow"); actual != expected {
			t.Errorf("Java %d: the Unsafe flag is present: %t, expected %t", release, actual, expected)
		}
	}
}

func TestJavaHomeTakesPrecedenceOverPath(t *testing.T) {
	setUpFakeTools(t, map[string]string{"java": java17Script})
	t.Setenv("JAVA_HOME", t.TempDir())
	_, err := FindRuntime(t.Context(), nil)
	assertSingleLineError(t, err, "has no bin/java")
}

func TestHBaseHomeDoesNotRequireMaven(t *testing.T) {
	setUpFakeTools(t, map[string]string{"java": java17Script})
	home := t.TempDir()
	t.Setenv("HBASE_HOME", home)
	_, err := FindRuntime(t.Context(), nil)
	assertSingleLineError(t, err, "has no lib/hbase-server jar")

	lib := filepath.Join(home, "lib")
	if err := writeFiles(lib, map[string][]byte{"hbase-server-2.5.0.jar": nil}); err != nil {
		t.Fatal(err)
	}
	runtime, err := FindRuntime(t.Context(), nil, BenchmarkJars)
	if err != nil || runtime.ClassPath[0] != filepath.Join(lib, "*") {
		t.Errorf("actual class path %v, error %v; expected %s first", runtime.ClassPath, err, filepath.Join(lib, "*"))
	}
}

// A callbackReporter is a progress.Reporter that calls itself for each downloaded file.
type callbackReporter func()

func (f callbackReporter) Start(string, int64, string) progress.Task { return f }
func (f callbackReporter) Add(int64)                                 { f() }
func (callbackReporter) Done()                                       {}

func TestOnlyCompleteDownloadIsCached(t *testing.T) {
	const downloadOneJar = "echo a > a.jar; echo '[INFO] Downloaded from central: a.jar'\n"
	binDir := setUpFakeTools(t, map[string]string{"java": java17Script})

	writeScript(t, binDir, "mvn", downloadOneJar+"echo '[ERROR] Could not resolve b -> [Help 1]'; echo '[ERROR] more'; exit 1")
	_, err := FindRuntime(t.Context(), nil)
	assertSingleLineError(t, err, "server jars: Could not resolve b")

	writeScript(t, binDir, "mvn", downloadOneJar+"exec /bin/sleep 600")
	ctx, interrupt := context.WithCancel(t.Context())
	if _, err := FindRuntime(ctx, callbackReporter(interrupt)); !errors.Is(err, context.Canceled) {
		t.Fatalf("an interrupted download returned %v, expected context.Canceled", err)
	}

	writeScript(t, binDir, "mvn", downloadOneJar+"echo b > b.jar")
	var downloads atomic.Int32
	assertDownloadCount := func(description string, expected int32) (jarDir string) {
		t.Helper()
		runtime, err := FindRuntime(t.Context(), callbackReporter(func() { downloads.Add(1) }))
		if err != nil || downloads.Load() != expected {
			t.Fatalf("%s: %d downloads, expected %d; error %v", description, downloads.Load(), expected, err)
		}
		return filepath.Dir(runtime.ClassPath[0])
	}
	assertDownloadCount("after two failed downloads", 1)
	jarDir := assertDownloadCount("with a complete cache", 1)
	if err := os.Truncate(filepath.Join(jarDir, "b.jar"), 0); err != nil {
		t.Fatal(err)
	}
	assertDownloadCount("after a jar was truncated", 2)
}

func TestFindRootCauseReturnsInnermostException(t *testing.T) {
	const timestamp = "2030-01-01 10:00:00,000 "
	for _, test := range []struct{ description, log, expected string }{
		{
			"the innermost cause of the first error",
			timestamp + "WARN  [main] a: b\njava.io.IOException: harmless\n" +
				timestamp + "ERROR [main] m: Master exiting\njava.lang.RuntimeException: outer\n\tat x\nCaused by: java.net.BindException: inner\n\tat y\n" +
				timestamp + "ERROR [main] m: later\njava.lang.Error: a consequence\n",
			"java.net.BindException: inner",
		},
		{"an error without a trace", timestamp + "ERROR [main] m: no room\n", timestamp + "ERROR [main] m: no room"},
		{"a JVM initialization error", "Error occurred during initialization of VM\nToo small maximum heap\n", "Error occurred during initialization of VM: Too small maximum heap"},
		{"a killed process has no cause in its log", timestamp + "INFO  [main] m: starting\n", ""},
	} {
		if actual := findRootCause(test.log); actual != test.expected {
			t.Errorf("%s: actual %q, expected %q", test.description, actual, test.expected)
		}
	}
}
