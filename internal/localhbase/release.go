package localhbase

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/hbrun/hbrun/internal/support/progress"
)

var (
	//go:embed releases.xml
	releasesPOM []byte
	//go:embed codecs.xml
	codecsPOM []byte
)

// A release is a version of HBase whose server Maven can download.
type release struct {
	version string
	// minJava and maxJava bound the Java release. A maxJava of 0 means no bound.
	minJava, maxJava int
	// listensOnAllInterfaces is true if the embedded ZooKeeper ignores clientPortAddress.
	listensOnAllInterfaces bool
}

// releases has a profile in releases.xml for each version but the default. A release line such as 2.6
// selects its first entry. Hadoop 2, which the releases with a maxJava use, requires the security manager.
var releases = []release{
	{version: "2.2.7", minJava: minJavaRelease, maxJava: 17, listensOnAllInterfaces: true},
	{version: "2.4.18", minJava: minJavaRelease, maxJava: 17},
	{version: "2.5.13", minJava: minJavaRelease},
	{version: Version, minJava: minJavaRelease},
	{version: "2.6.7", minJava: minJavaRelease, maxJava: 17},
	{version: "3.0.1", minJava: 17},
}

// findRelease accepts an exact version or a release line.
func findRelease(version string) (release, error) {
	index := slices.IndexFunc(releases, func(r release) bool {
		return r.version == version || r.version[:strings.LastIndexByte(r.version, '.')] == version
	})
	if index < 0 {
		return release{}, fmt.Errorf("version is %q, expected one of %s, or its first two numbers", version, strings.Join(ListVersions(), ", "))
	}
	return releases[index], nil
}

// ListVersions returns the versions that ParseVariant accepts, in ascending order.
func ListVersions() (versions []string) {
	for _, r := range releases {
		if !r.listensOnAllInterfaces {
			versions = append(versions, r.version)
		}
	}
	return versions
}

// FindServerRuntime returns the runtime of a server of version, which is that of Variant, and downloads
// the jars that are not cached. reporter may be nil.
func FindServerRuntime(ctx context.Context, reporter progress.Reporter, version string) (runtime Runtime, err error) {
	reporter = cmp.Or[progress.Reporter](reporter, progress.None{})
	if version == "" {
		runtime, err = FindRuntime(ctx, reporter)
	} else {
		runtime, err = findReleaseRuntime(ctx, reporter, version)
	}
	if err != nil || usesDistribution(version) {
		return runtime, err
	}
	codecs, err := findCachedJars(ctx, reporter, codecsPOM, "codecs")
	runtime.ClassPath = append(runtime.ClassPath, codecs...)
	return runtime, err
}

func findReleaseRuntime(ctx context.Context, reporter progress.Reporter, version string) (Runtime, error) {
	r, err := findRelease(version)
	if err != nil {
		return Runtime{}, err
	}
	java, err := r.selectJava(ctx)
	if err != nil {
		return Runtime{}, err
	}
	pom, set := releasesPOM, JarSet("hbase-"+r.version)
	if r.version == Version {
		pom, set = builtInPOM, serverJars
	}
	classPath, err := findCachedJars(ctx, reporter, pom, set)
	if err != nil {
		return Runtime{}, err
	}
	// A CDS archive takes about 90 MB and a few seconds to build, which pays off only for the default server.
	return Runtime{Java: java.path, Flags: getModuleAccessFlags(java.release), ClassPath: classPath}, nil
}

// selectJava returns the default Java if it can run the release, and otherwise JDK 17.
func (r release) selectJava(ctx context.Context) (jvm, error) {
	java, err := findJava(ctx)
	if err != nil || java.release >= r.minJava && (r.maxJava == 0 || java.release <= r.maxJava) {
		return java, err
	}
	home, err := findJDK17(fmt.Sprintf("HBase %s cannot run on Java %d and requires", r.version, java.release))
	if err != nil {
		return jvm{}, err
	}
	return findJavaInHome(ctx, home)
}

// checkLoopbackOnly rejects a version that would accept connections from other machines.
func checkLoopbackOnly(version string) error {
	if r, err := findRelease(cmp.Or(version, Version)); err != nil || !r.listensOnAllInterfaces {
		return err
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, candidate := range interfaces {
		if candidate.Flags&net.FlagUp != 0 && candidate.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("HBase %s would listen on the network interface %s: start it in a network namespace that has only loopback", version, candidate.Name)
		}
	}
	return nil
}

// getCodecSettings selects the codecs of codecs.xml. HBase reads these settings since 2.5.
func getCodecSettings(version string) map[string]string {
	if usesDistribution(version) {
		return nil
	}
	const codecPackage = "org.apache.hadoop.hbase.io.compress.aircompressor."
	settings := map[string]string{
		"hbase.io.compress.lz4.codec":  codecPackage + "Lz4Codec",
		"hbase.io.compress.zstd.codec": codecPackage + "ZstdCodec",
	}
	if version != "" { // Snappy is native in Hadoop 2, and its library does not link in a shaded jar
		settings["hbase.io.compress.snappy.codec"] = codecPackage + "SnappyCodec"
	}
	return settings
}
