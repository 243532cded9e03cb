package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/result"
)

type junitCounts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitRun struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped    int             `xml:"skipped,attr"`
	Timestamp  string          `xml:"timestamp,attr"`
	File       string          `xml:"file,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`

	nameCounts map[string]int
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Skipped *junitSkipped `xml:"skipped"`
	Error   *junitFailure `xml:"error"`
	Failure *junitFailure `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitSkipped struct {
	Message string `xml:"message,attr,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",cdata"`
}

// WriteJUnit writes run as JUnit XML, with a test suite for each scenario and a test case for each
// step. A skipped check and a file that never runs are skipped test cases.
func WriteJUnit(w io.Writer, run *result.Run) error {
	document := junitRun{Name: "hbrun"}
	document.Time = formatSeconds(run.Duration)
	for _, scenario := range run.Scenarios {
		suite := newJUnitSuite(run, scenario)
		suite.addScenario(scenario)
		document.addSuite(suite)
	}
	for _, warning := range run.Warnings {
		suite := newJUnitSuite(run, &result.Scenario{File: warning.Position.File})
		suite.addSkippedCase("(file)", labelWarning(warning))
		document.addSuite(suite)
	}
	body, err := xml.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, body)
	return err
}

func (r *junitRun) addSuite(suite junitSuite) {
	r.Tests += suite.Tests
	r.Failures += suite.Failures
	r.Errors += suite.Errors
	r.Suites = append(r.Suites, suite)
}

func newJUnitSuite(run *result.Run, scenario *result.Scenario) junitSuite {
	suite := junitSuite{
		Name:       escapeUnprintable(formatScenarioName(scenario)),
		Timestamp:  run.Started.UTC().Format("2006-01-02T15:04:05"),
		File:       escapeUnprintable(scenario.File),
		Properties: []junitProperty{{"target", escapeUnprintable(run.Target)}, {"seed", strconv.FormatInt(scenario.Seed, 10)}},
		nameCounts: map[string]int{},
	}
	for _, property := range []junitProperty{{"server_address", escapeUnprintable(run.ServerAddress)}, {"server_version", escapeUnprintable(run.ServerVersion)}} {
		if property.Value != "" {
			suite.Properties = append(suite.Properties, property)
		}
	}
	suite.Time = formatSeconds(scenario.Duration)
	return suite
}

// addScenario adds the test case "(scenario)" if the steps do not account for the scenario's status
// and problems, so that an invalid file is never reported as passed.
func (s *junitSuite) addScenario(scenario *result.Scenario) {
	maxStepStatus := result.Passed
	for _, step := range scenario.Steps {
		maxStepStatus = max(maxStepStatus, step.Status)
	}
	if len(scenario.Steps) == 0 || len(scenario.Problems) > 0 || scenario.Status > maxStepStatus {
		s.addStep(scenario, &result.Step{Name: "(scenario)", Status: scenario.Status, Problems: scenario.Problems})
	}
	for _, step := range scenario.Steps {
		s.addStep(scenario, step)
	}
}

func (s *junitSuite) addStep(scenario *result.Scenario, step *result.Step) {
	output := formatWorkloads(step)
	output.addParagraph(0, formatProblems(mapSlice(step.Warnings, labelWarning), 0))
	testCase := junitCase{Name: truncateText(step.Name, maxTextLength), Time: formatSeconds(step.Duration)}
	switch step.Status {
	case result.Passed: // its problems can only be warnings
		output.addParagraph(0, formatProblems(labelProblems(step.Problems), 0))
	case result.Skipped:
		testCase.Skipped = &junitSkipped{}
		s.Skipped++
	case result.Failed:
		testCase.Failure = newJUnitFailure(scenario, step)
		s.Failures++
	case result.Invalid, result.Aborted:
		testCase.Error = newJUnitFailure(scenario, step)
		s.Errors++
	}
	testCase.Output = output.renderPlainText()
	s.addCase(testCase)
	for _, check := range step.SkippedChecks {
		s.addSkippedCase(testCase.Name+" (skipped check)", labelSkippedCheck(check))
	}
}

func (s *junitSuite) addSkippedCase(name string, reason labeledProblem) {
	s.Skipped++
	s.addCase(junitCase{
		Name: name, Time: formatSeconds(0), Output: reason.formatProblem().renderPlainText(),
		Skipped: &junitSkipped{Message: escapeUnprintable(reason.FormatMessage())},
	})
}

// addCase makes the name unique, because CI systems drop or merge test cases with the same class and name.
func (s *junitSuite) addCase(testCase junitCase) {
	baseName := escapeUnprintable(testCase.Name)
	testCase.Name = baseName
	for s.nameCounts[testCase.Name] > 0 {
		s.nameCounts[baseName]++
		testCase.Name = fmt.Sprintf("%s (%d)", baseName, s.nameCounts[baseName])
	}
	s.nameCounts[testCase.Name]++
	testCase.Class = filepath.ToSlash(strings.TrimSuffix(s.File, filepath.Ext(s.File)))
	s.Tests++
	s.Cases = append(s.Cases, testCase)
}

func newJUnitFailure(scenario *result.Scenario, step *result.Step) *junitFailure {
	problems := labelProblems(step.Problems)
	text := formatProblems(problems, step.MoreProblems)
	text.addParagraph(0, formatRepeatCommand(scenario))
	failure := &junitFailure{Message: step.Status.String(), Type: step.Status.String(), Text: text.renderPlainText()}
	if len(problems) > 0 {
		failure.Message = escapeUnprintable(problems[0].FormatMessage())
	}
	return failure
}

func formatSeconds(duration time.Duration) string { return fmt.Sprintf("%.3f", duration.Seconds()) }
