// Command suites downloads the test suites of HBase's clients and runs them against `hbrun serve`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/hbrun/hbrun/internal/suites/serveprocess"
)

var suiteFuncs = map[string]func(*suite, context.Context) error{
	"hbase":     (*suite).runHBaseTests,
	"gohbase":   (*suite).runGohbaseTests,
	"happybase": (*suite).runHappybaseTests,
	"clients":   (*suite).runJavaClients,
	"shell":     (*suite).runShellScript,
}

type options struct {
	suiteNames      []string
	testPattern     *regexp.Regexp
	runExcluded     bool
	useRealHBase    bool
	timeout         time.Duration
	jobCount        int
	binary          string
	outputDirectory string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := runSuites(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "suites:", err)
		os.Exit(1)
	}
}

func runSuites(ctx context.Context, args []string, out io.Writer) (err error) {
	o, err := parseFlags(args, out)
	if err != nil {
		return err
	}
	tempDirectory, err := os.MkdirTemp("", "hbrun-suites-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(tempDirectory)) }()
	if o.binary == "" && !o.useRealHBase {
		o.binary = filepath.Join(tempDirectory, "hbrun")
		if err := serveprocess.BuildBinary(ctx, o.binary); err != nil {
			return err
		}
	}
	for _, name := range o.suiteNames {
		if suiteErr := runSuite(ctx, name, o, filepath.Join(tempDirectory, name), out); suiteErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, suiteErr))
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return err
}

func parseFlags(args []string, out io.Writer) (options, error) {
	names := slices.Sorted(maps.Keys(suiteFuncs))
	o := options{testPattern: regexp.MustCompile("")}
	flags := flag.NewFlagSet("suites [FLAGS] ["+strings.Join(names, "|")+"]...", flag.ContinueOnError)
	flags.SetOutput(out)
	flags.TextVar(o.testPattern, "run", regexp.MustCompile(""), "run only the tests whose name matches this `regexp`")
	flags.BoolVar(&o.runExcluded, "excluded", false, "also run the tests that are listed as unable to pass")
	flags.BoolVar(&o.useRealHBase, "real", false, "run against a private real HBase instead of hbrun serve")
	flags.DurationVar(&o.timeout, "timeout", 4*time.Minute, "the timeout of one test")
	flags.IntVar(&o.jobCount, "jobs", 2, "the number of concurrent test processes")
	flags.StringVar(&o.binary, "hbrun", "", "the `path` of hbrun (default: build it)")
	flags.StringVar(&o.outputDirectory, "output", "", "the `directory` for logs (default: suites/logs in hbrun's cache)")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	o.suiteNames = flags.Args()
	if len(o.suiteNames) == 0 {
		o.suiteNames = names
	}
	for _, name := range o.suiteNames {
		if suiteFuncs[name] == nil {
			return o, fmt.Errorf("unknown suite %q: the suites are %s, and flags precede them", name, strings.Join(names, ", "))
		}
	}
	switch {
	case o.jobCount < 1:
		return o, fmt.Errorf("-jobs is %d, expected at least 1", o.jobCount)
	case o.timeout <= 0:
		return o, fmt.Errorf("-timeout is %s, expected a positive duration", o.timeout)
	}
	return o, nil
}
