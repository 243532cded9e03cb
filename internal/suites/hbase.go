package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/localhbase"
)

// A testClass is a line of classes.txt, with the state of its run.
type testClass struct {
	// name is relative to the package org.apache.hadoop.hbase.
	name string
	// parameters are the indexes of the JUnit parameters to run. If it is empty, all run.
	parameters []string
	// isPending has an entry for each discovered test, which is true until the test has a result.
	isPending map[string]bool
	log       *os.File
}

// runHBaseTests runs HBase's own client tests, with `hbrun serve` in place of the mini cluster.
func (s *suite) runHBaseTests(ctx context.Context) error {
	runtime, err := s.prepareRuntime(ctx, "hbase-tests")
	if err != nil {
		return err
	}
	classes, err := s.selectClasses()
	if err != nil {
		return err
	}
	queue := make(chan *testClass, len(classes))
	for _, class := range classes {
		queue <- class
	}
	close(queue)
	errs := make([]error, s.jobCount)
	var group sync.WaitGroup
	for i := range errs {
		group.Go(func() { errs[i] = s.runClassQueue(ctx, runtime, queue) })
	}
	group.Wait()
	return errors.Join(errs...)
}

// selectClasses uses the part of -run before "#" to omit classes without starting a JVM for them.
func (s *suite) selectClasses() (classes []*testClass, err error) {
	text, err := os.ReadFile(filepath.Join(s.workDirectory, "classes.txt"))
	if err != nil {
		return nil, err
	}
	classExpression, _, hasMethod := strings.Cut(s.testPattern.String(), "#")
	if hasMethod {
		classExpression += "$"
	}
	classPattern, err := regexp.Compile(classExpression)
	if err != nil {
		return nil, fmt.Errorf("-run must have the form CLASS or CLASS#METHOD: %w", err)
	}
	for entry := range iterateEntries(string(text)) {
		if fields := strings.Fields(entry); classPattern.MatchString(fields[0]) {
			classes = append(classes, &testClass{name: fields[0], parameters: fields[1:], isPending: map[string]bool{}})
		}
	}
	return classes, nil
}

// runClassQueue runs classes in as few JVMs as possible. A class that a JVM does not complete is
// deferred to the next JVM.
func (s *suite) runClassQueue(ctx context.Context, runtime localhbase.Runtime, queue <-chan *testClass) error {
	var deferredClasses []*testClass
	for len(queue) > 0 || len(deferredClasses) > 0 {
		jvm, err := s.startTestJVM(ctx, runtime)
		if err != nil {
			return err
		}
		candidates := deferredClasses
		deferredClasses = nil
		for !jvm.hasExited && err == nil {
			if len(candidates) == 0 {
				class, isOpen := <-queue
				if !isOpen {
					break
				}
				candidates = append(candidates, class)
			}
			var isComplete bool
			isComplete, err = s.runClass(ctx, jvm, candidates[0])
			if !isComplete {
				deferredClasses = append(deferredClasses, candidates[0])
			}
			candidates = candidates[1:]
		}
		deferredClasses = append(deferredClasses, candidates...)
		if err := errors.Join(err, jvm.stopProcess(), context.Cause(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// runClass responds to the messages of SuiteRunner.java until the class ends. isComplete is false if
// the class must run in a new JVM, either from the start or after the test that ended this one.
func (s *suite) runClass(ctx context.Context, jvm *testJVM, class *testClass) (isComplete bool, err error) {
	if class.log == nil {
		class.log, err = s.createLog(class.name)
		if err != nil {
			return false, err
		}
	}
	defer func() {
		if isComplete {
			err = errors.Join(err, class.log.Close())
		}
	}()
	var currentTest string
	var startTime time.Time
	jvm.sendLine(class.name)
	for {
		fields, err := jvm.receiveMessage(class.log, s.timeout)
		if ctx.Err() != nil {
			return true, context.Cause(ctx)
		}
		if err != nil && currentTest != "" {
			s.addClassResult(class, newResult(currentTest, time.Since(startTime), err))
			return len(class.listPendingTests()) == 0, nil
		}
		if err != nil {
			s.failClass(class, err)
			return true, nil
		}
		switch fields[0] {
		case "DEFER":
			return false, nil
		case "SELECT":
			jvm.sendLine(fmt.Sprint(s.selectClassTest(class, fields[1])))
		case "START_SERVER":
			started, err := s.startServer(ctx, class.log)
			if err != nil {
				return true, err
			}
			jvm.servers = append(jvm.servers, started)
			jvm.sendLine(started.ZK + " " + started.RPC)
		case "BEGIN":
			currentTest, startTime = fields[1], time.Now()
		case "RESULT":
			testResult := result{status: status(fields[1]), name: fields[2], message: fields[3]}
			if currentTest != "" {
				testResult.duration, currentTest = time.Since(startTime), ""
			}
			s.addClassResult(class, testResult)
		case "END":
			if fields[1] != "" {
				s.failClass(class, errors.New("class setup or teardown: "+fields[1]))
			} else if len(class.isPending) == 0 || len(class.listPendingTests()) > 0 {
				s.failClass(class, errors.New("JUnit reported no result"))
			}
			return true, nil
		}
	}
}

func (s *suite) selectClassTest(class *testClass, name string) bool {
	if len(class.parameters) > 0 && !slices.ContainsFunc(class.parameters, func(index string) bool { return strings.HasSuffix(name, "["+index+"]") }) {
		return false
	}
	if _, isDiscovered := class.isPending[name]; !isDiscovered {
		class.isPending[name] = s.selectTest(name)
	}
	return class.isPending[name]
}

func (s *suite) addClassResult(class *testClass, testResult result) {
	class.isPending[testResult.name] = false
	s.addResult(testResult)
}

// failClass fails each test without a result or, if there is none, the class itself.
func (s *suite) failClass(class *testClass, err error) {
	names := class.listPendingTests()
	if len(names) == 0 {
		names = []string{class.name}
	}
	for _, name := range names {
		s.addClassResult(class, newResult(name, 0, err))
	}
}

func (c *testClass) listPendingTests() (names []string) {
	for name, isPending := range c.isPending {
		if isPending {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
