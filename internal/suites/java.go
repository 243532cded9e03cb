package main

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"

	"github.com/hbrun/hbrun/internal/localhbase"
)

//go:embed files/pom.xml
var pom []byte

//go:embed files/log4j.properties
var loggingConfiguration []byte

// messagePrefix starts each line of a JVM's output that is a message to this program. The fields of a
// message are separated by tabs.
const messagePrefix = "@suites\t"

// prepareRuntime downloads the jars of profile, and compiles the suite's Java sources to a directory
// that precedes the jars on the class path.
func (s *suite) prepareRuntime(ctx context.Context, profile string) (localhbase.Runtime, error) {
	runtime, err := localhbase.FindJDK17Runtime(ctx, pom, localhbase.JarSet(profile))
	if err != nil {
		return runtime, err
	}
	classDirectory := filepath.Join(s.workDirectory, profile)
	if err := os.Mkdir(classDirectory, 0o755); err != nil {
		return runtime, err
	}
	err = os.WriteFile(filepath.Join(classDirectory, "log4j.properties"), loggingConfiguration, 0o644)
	if sources, _ := filepath.Glob(filepath.Join(s.workDirectory, "*.java")); err == nil && len(sources) > 0 {
		err = runtime.CompileSources(ctx, classDirectory, sources...)
	}
	runtime.ClassPath = append([]string{classDirectory}, runtime.ClassPath...)
	runtime.Flags = append(runtime.Flags, "-ea", "-Xmx2g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir="+s.workDirectory)
	return runtime, err
}
