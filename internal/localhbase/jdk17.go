package localhbase

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/hbrun/hbrun/internal/support/progress"
)

// JDK17Variable is the environment variable that names the directory of JDK 17.
const JDK17Variable = "HBRUN_JDK17_HOME"

// FindJDK17Runtime returns JDK 17 with the jars of the profile set of pom, which it downloads if they
// are not cached. It is for HBase's artifacts with their declared dependencies: their Hadoop versions
// and HBase's test rules need the security manager, which later LTS releases lack.
func FindJDK17Runtime(ctx context.Context, pom []byte, set JarSet) (Runtime, error) {
	home, err := findJDK17("HBase's tests and stock clients require")
	if err != nil {
		return Runtime{}, err
	}
	classPath, err := findCachedJars(ctx, progress.None{}, pom, set)
	return Runtime{Java: filepath.Join(home, "bin", "java"), Flags: getModuleAccessFlags(17), ClassPath: classPath}, err
}

// findJDK17 starts its error message with requirement.
func findJDK17(requirement string) (home string, err error) {
	if home := os.Getenv(JDK17Variable); home != "" {
		if !isJDK17(home) {
			return "", newMissingToolError("%s (%s) is not the directory of a JDK 17", JDK17Variable, home)
		}
		return filepath.Abs(home)
	}
	candidates := []string{os.Getenv("JAVA_HOME")}
	userHome, _ := os.UserHomeDir()
	for _, pattern := range []string{
		"/usr/lib/jvm/*", "/Library/Java/JavaVirtualMachines/*/Contents/Home", filepath.Join(userHome, ".sdkman/candidates/java/*"),
	} {
		matches, _ := filepath.Glob(pattern)
		candidates = append(candidates, matches...)
	}
	for _, candidate := range candidates {
		if candidate != "" && isJDK17(candidate) {
			return filepath.Abs(candidate)
		}
	}
	return "", newMissingToolError("%s JDK 17, but none was found: install it and set %s to its directory", requirement, JDK17Variable)
}

func isJDK17(home string) bool {
	release, _ := os.ReadFile(filepath.Join(home, "release"))
	_, err := exec.LookPath(filepath.Join(home, "bin", "javac"))
	return err == nil && bytes.Contains(release, []byte(`JAVA_VERSION="17`))
}

// CompileSources compiles sourceFiles against the class path, and writes the classes to
// outputDirectory. Java must be the executable of a JDK.
func (r Runtime) CompileSources(ctx context.Context, outputDirectory string, sourceFiles ...string) error {
	args := []string{
		"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-nowarn", "-proc:none",
		"-cp", strings.Join(r.ClassPath, string(os.PathListSeparator)), "-d", outputDirectory,
	}
	javac := exec.CommandContext(ctx, filepath.Join(filepath.Dir(r.Java), "javac"), append(args, sourceFiles...)...)
	if output, err := javac.CombinedOutput(); err != nil {
		return fmt.Errorf("javac: %w\n%s", err, output)
	}
	return nil
}
