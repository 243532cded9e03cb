package examples

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/testutil/hbasetest"
	"github.com/hbrun/hbrun/runner"
)

// Each JVM takes seconds of CPU, so by default only the call log runs, on embedded and with its first bug.
var runAll = flag.Bool("all", false, "run every Java scenario on embedded and local, and inject every bug")

var javaScenarios = []string{"calllog.yaml", "microblog.yaml", "wordcount.yaml", "invertindex.yaml"}

var javaBugs = []bug{
	{
		name: "the first instant of a month is excluded", scenario: "calllog.yaml", file: "calllog/CallLogDao.java",
		replacements:        []string{"monthStart.toInstant()), true)", "monthStart.toInstant()), false)"},
		expectedFailedSteps: []string{"March includes its first and last instant, newest first"},
	},
	{
		// The results stay correct, so only result.requests shows this bug.
		name: "a filter replaces the scan bounds", scenario: "calllog.yaml", file: "calllog/CallLogDao.java",
		replacements: []string{
			`.setStartStopRowForPrefixScan(Bytes.toBytes(phone + "_"))`, "",
			".setFilter(", `.setFilter(new org.apache.hadoop.hbase.filter.FilterList(new org.apache.hadoop.hbase.filter.PrefixFilter(Bytes.toBytes(phone + "_")), `,
			"Integer.toString(type))", "Integer.toString(type)))",
		},
		expectedFailedSteps: []string{"No query is a full scan"},
	},
	{
		name: "posts are delivered to followees", scenario: "microblog.yaml", file: "microblog/MicroblogDao.java",
		replacements:        []string{"getMembers(FOLLOWERS,", "getMembers(FOLLOWEES,"},
		expectedFailedSteps: []string{"Each timeline has the posts of the followees, by author and then by time"},
	},
	{
		name: "the reducer ignores the combiner's sums", scenario: "wordcount.yaml", file: "mapreduce/WordCountJob.java",
		replacements:        []string{"total += count.get()", "total++"},
		expectedFailedSteps: []string{"TableOutputFormat writes each word's count"},
	},
	{
		name: "keywords are not trimmed", scenario: "invertindex.yaml", file: "mapreduce/InvertedIndexJob.java",
		replacements:        []string{".strip()", ""},
		expectedFailedSteps: []string{"The index has every page with a keyword and a rank"},
	},
}

func TestJavaExamples(t *testing.T) {
	requireTool(t, "JDK 25", "javac", "--release", "25", "--version")
	requireTool(t, "Maven 3.10", "mvn", "--version")
	directory := copyExample(t, "java")
	// This is not a subtest, because it also compiles the classes that every subtest needs.
	runMavenTest(t, directory)

	scenarios, targets, bugs := javaScenarios[:1], []string{"embedded"}, javaBugs[:1]
	if *runAll {
		scenarios, targets, bugs = javaScenarios, []string{"embedded", "local"}, javaBugs
	}
	for _, scenario := range scenarios {
		for _, target := range targets {
			t.Run(scenario+" passes on "+target, func(t *testing.T) {
				if target == "local" {
					hbasetest.GetSharedServer(t)
				}
				checkScenario(t, runner.Options{Target: target}, filepath.Join(directory, scenario))
			})
		}
	}
	for _, injected := range bugs {
		t.Run(injected.scenario+" fails if "+injected.name, func(t *testing.T) {
			vars := map[string]string{"classpath": compileBug(t, directory, injected)}
			checkScenario(t, runner.Options{Target: "embedded", Vars: vars}, filepath.Join(directory, injected.scenario), injected.expectedFailedSteps...)
		})
	}
}

// runMavenTest is equivalent to hbrun serve schema.yaml -- mvn test.
func runMavenTest(t *testing.T, directory string) {
	server, err := runner.StartServer(t.Context(), runner.ServerOptions{Log: func(message string) { t.Error("server:", message) }}, filepath.Join(directory, "schema.yaml"))
	requireNoError(t, err)
	defer func() { requireNoError(t, server.Close()) }()
	environment := append(server.GetEnvironment(), "MAVEN_OPTS=-XX:TieredStopAtLevel=1 "+os.Getenv("MAVEN_OPTS"))
	output := runCommand(t, directory, environment, "mvn", "--batch-mode", "--no-transfer-progress", "test")
	if expected := "Tests run: 4, Failures: 0, Errors: 0, Skipped: 0"; !strings.Contains(output, expected) {
		t.Errorf("expected %q in Maven's output:\n%s", expected, output)
	}
}

// compileBug returns a class path, relative to directory, in which the edited class precedes the correct one.
func compileBug(t *testing.T, directory string, injected bug) string {
	const classPath = "target/classes:target/lib/*"
	outputDirectory := t.TempDir()
	source := filepath.Join(outputDirectory, filepath.Base(injected.file))
	injected.writeSource(t, filepath.Join(directory, "src/main/java/example"), source)
	runCommand(t, directory, nil, "javac", "-J-XX:TieredStopAtLevel=1", "-cp", classPath, "-d", outputDirectory, source)
	return outputDirectory + ":" + classPath
}
