package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

const happybaseVersion = "1.3.0"

// A pytestCase is an element of pytest's JUnit report.
type pytestCase struct {
	Name     string  `xml:"name,attr"`
	Seconds  float64 `xml:"time,attr"`
	Problems []struct {
		XMLName xml.Name
		Message string `xml:"message,attr"`
	} `xml:",any"` // failure, error or skipped
}

// runHappybaseTests runs happybase's API tests in one process, because they share a table.
func (s *suite) runHappybaseTests(ctx context.Context) error {
	s.needsThrift = true
	directory, err := installHappybase(ctx)
	if err != nil {
		return err
	}
	source, err := os.ReadFile(filepath.Join(directory, "happybase-"+happybaseVersion, "tests", "test_api.py"))
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(s.workDirectory, "test_api.py"), source, 0o644); err != nil {
		return err
	}
	var names []string
	args := []string{"-m", "pytest", "--junit-xml=report.xml"}
	for _, match := range regexp.MustCompile(`(?m)^def (test_\w+)`).FindAllStringSubmatch(string(source), -1) {
		if s.selectTest(match[1]) {
			names, args = append(names, match[1]), append(args, "test_api.py::"+match[1])
		}
	}
	if len(names) == 0 {
		return nil
	}
	_, processErr := s.runTestProcess(ctx, "pytest", func(ctx context.Context, target server) *exec.Cmd {
		command := exec.CommandContext(ctx, getPythonPath(directory), args...)
		command.Dir = s.workDirectory
		command.Env = append(os.Environ(), "HBRUN_THRIFT="+target.Thrift)
		return command
	})
	var report struct {
		Cases []pytestCase `xml:"testsuite>testcase"`
	}
	text, err := os.ReadFile(filepath.Join(s.workDirectory, "report.xml"))
	if err == nil {
		err = xml.Unmarshal(text, &report)
	}
	for _, name := range names {
		s.addResult(findPytestResult(name, report.Cases, cmp.Or(processErr, err)))
	}
	if processErr != nil && s.counts[failed] == 0 {
		return processErr
	}
	return nil
}

// findPytestResult returns a failure with processErr if cases does not contain the test name.
func findPytestResult(name string, cases []pytestCase, processErr error) result {
	index := slices.IndexFunc(cases, func(c pytestCase) bool { return c.Name == name })
	if index < 0 {
		return newResult(name, 0, errors.Join(errors.New("pytest reported no result"), processErr))
	}
	var err error
	for _, problem := range cases[index].Problems {
		err = errors.Join(err, fmt.Errorf("%s: %s", problem.XMLName.Local, problem.Message))
	}
	return newResult(name, time.Duration(cases[index].Seconds*float64(time.Second)), err)
}

func getPythonPath(directory string) string { return filepath.Join(directory, "venv", "bin", "python") }

// installHappybase returns a directory with a virtual environment and happybase's source distribution,
// because the wheel does not contain the tests.
func installHappybase(ctx context.Context) (string, error) {
	pythonVersion, err := runTool(ctx, "", "python3", "--version")
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("happybase-%s-%.4x", happybaseVersion, sha256.Sum256(pythonVersion))
	return ensureCached(ctx, name, func(directory string) error {
		python, requirement := getPythonPath(directory), "happybase=="+happybaseVersion
		for _, args := range [][]string{
			{"python3", "-m", "venv", "venv"},
			// happybase imports six without declaring it. setuptools reads the source distribution's metadata.
			{python, "-m", "pip", "install", "--no-compile", requirement, "pytest", "setuptools", "six"},
			{python, "-m", "pip", "download", "--no-deps", "--no-build-isolation", "--no-binary=happybase", requirement},
			{python, "-m", "tarfile", "--filter=data", "--extract", "happybase-" + happybaseVersion + ".tar.gz"},
		} {
			if _, err := runTool(ctx, directory, args[0], args[1:]...); err != nil {
				return err
			}
		}
		return nil
	})
}
