package localhbase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hbrun/hbrun/internal/support/progress"
)

// minJavaRelease is the minimum Java release of HBase 2.6. There is no maximum: if a later release
// cannot start the server, the error reports the cause from the server's log.
const minJavaRelease = 8

// unsafeFlagJavaRelease is the first release that accepts --sun-misc-unsafe-memory-access.
const unsafeFlagJavaRelease = 23

// A MissingToolError reports that Java or Maven is missing or unusable, and what to install.
type MissingToolError struct {
	message string
}

func (e *MissingToolError) Error() string { return e.message }

func newMissingToolError(format string, args ...any) error {
	return &MissingToolError{message: fmt.Sprintf(format, args...)}
}

// A Runtime runs classes from HBase's jars.
type Runtime struct {
	Java       string   // the executable
	Flags      []string // the JVM flags that HBase requires
	ClassPath  []string
	cdsArchive cdsArchive
}

// FindRuntime locates Java, the server's jars and extraSets, and downloads the jars that are not
// cached. reporter may be nil.
func FindRuntime(ctx context.Context, reporter progress.Reporter, extraSets ...JarSet) (Runtime, error) {
	java, err := findJava(ctx)
	if err != nil {
		return Runtime{}, err
	}
	reporter = cmp.Or[progress.Reporter](reporter, progress.None{})
	classPath, err := findJars(ctx, reporter, append([]JarSet{serverJars}, extraSets...))
	if err != nil {
		return Runtime{}, err
	}
	runtime := Runtime{Java: java.path, Flags: getModuleAccessFlags(java.release), ClassPath: classPath}
	if java.release > minJavaRelease {
		runtime.cdsArchive = newCDSArchive(java.path, java.versionOutput, filepath.Dir(classPath[0]))
	}
	return runtime, nil
}

// BuildCommand returns a java command with confDir, unless it is empty, on the class path. args are
// JVM flags, the main class and program arguments.
func (r Runtime) BuildCommand(ctx context.Context, confDir string, args ...string) *exec.Cmd {
	classPath := r.ClassPath
	if confDir != "" {
		position := 0
		if r.cdsArchive.path != "" { // CDS requires the archived jars first; they contain no site configuration
			position = 1
		}
		classPath = slices.Insert(slices.Clone(classPath), position, confDir)
	}
	jvmArgs := append([]string{"-cp", strings.Join(classPath, string(os.PathListSeparator))}, r.Flags...)
	return exec.CommandContext(ctx, r.Java, append(jvmArgs, args...)...)
}

type jvm struct {
	path, versionOutput string
	release             int
}

func findJava(ctx context.Context) (jvm, error) { return findJavaInHome(ctx, os.Getenv("JAVA_HOME")) }

// findJavaInHome searches PATH if home is empty.
func findJavaInHome(ctx context.Context, home string) (jvm, error) {
	const suggestion = "install JDK 25 and set JAVA_HOME to its directory"
	name, notFoundReason := "java", "there is no java on PATH"
	if home != "" {
		name, notFoundReason = filepath.Join(home, "bin", "java"), "JAVA_HOME ("+home+") has no bin/java"
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return jvm{}, newMissingToolError("a local HBase requires Java, but %s: %s", notFoundReason, suggestion)
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return jvm{}, err
	}
	versionOutput, err := exec.CommandContext(ctx, path, "-version").CombinedOutput()
	if ctx.Err() != nil {
		return jvm{}, context.Cause(ctx)
	}
	release, parseErr := parseJavaRelease(string(versionOutput))
	if err != nil || parseErr != nil {
		firstLine, _, _ := strings.Cut(strings.TrimSpace(string(versionOutput)), "\n")
		return jvm{}, newMissingToolError("a local HBase requires Java, but %s does not run (%q): %s", path, firstLine, suggestion)
	}
	if release < minJavaRelease {
		return jvm{}, newMissingToolError("HBase %s cannot run on Java %d (%s): %s", Version, release, path, suggestion)
	}
	return jvm{path: path, versionOutput: string(versionOutput), release: release}, nil
}

// parseJavaRelease parses the output of java -version. Java 8 reports its version as 1.8.
func parseJavaRelease(versionOutput string) (int, error) {
	match := regexp.MustCompile(`version "(?:1\.)?(\d+)`).FindStringSubmatch(versionOutput)
	if match == nil {
		return 0, errors.New("no version number in the output of java -version")
	}
	return strconv.Atoi(match[1])
}

// getModuleAccessFlags returns the flags that give HBase access to JDK internals.
func getModuleAccessFlags(release int) []string {
	flags := []string{"-Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true"}
	if release == minJavaRelease {
		return flags
	}
	for _, name := range []string{
		"java.io", "java.lang", "java.lang.reflect", "java.nio", "java.util", "java.util.concurrent",
		"jdk.internal.misc", "jdk.internal.ref", "sun.nio.ch",
	} {
		flags = append(flags, "--add-opens=java.base/"+name+"=ALL-UNNAMED")
	}
	if release >= unsafeFlagJavaRelease {
		// Without these flags, the JVM prints warnings about Netty's native library and HBase's use of Unsafe.
		flags = append(flags, "--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow")
	}
	return flags
}
