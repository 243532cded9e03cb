// Command benchmark measures hbrun, compares it with HBase's PerformanceEvaluation (the peer), and
// prints Markdown tables.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

type section struct {
	name string
	run  func(*benchmark, context.Context) error
}

// sections are in execution order. A child process inherits its parent's peak memory, so the
// sections that run scenarios in this process are last.
var sections = []section{
	{"embedded", (*benchmark).measureEmbedded},
	{"start", (*benchmark).measureServerStart},
	{"serve", (*benchmark).measureServe},
	{"peer", (*benchmark).measureAgainstPeer},
	{"scaling", (*benchmark).measureScaling},
	{"shapes", (*benchmark).measureShapes},
	{"audit", (*benchmark).measureAudit},
	{"secure", (*benchmark).measureSecuredServers},
	{"actions", (*benchmark).measureActions},
	{"stages", (*benchmark).measureStages},
	{"functions", (*benchmark).measureFunctions},
}

type options struct {
	sections      []string
	nameFilter    string
	rounds        int
	scale         float64
	keepDirectory string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := runBenchmark(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

func runBenchmark(ctx context.Context, args []string, out, log io.Writer) (err error) {
	o, err := parseFlags(args, log)
	if err != nil {
		return err
	}
	b := &benchmark{options: o, out: out, log: log}
	defer func() { err = errors.Join(err, b.releaseResources()) }()
	if err := b.buildBinary(ctx); err != nil {
		return err
	}
	for _, s := range sections {
		if slices.Contains(o.sections, s.name) {
			err = s.run(b, ctx)
			if err != nil {
				err = fmt.Errorf("section %s: %w", s.name, err)
				break
			}
		}
	}
	b.printTable("Summary", []string{"Workload", "Measured"}, b.summaryRows)
	return err
}

func parseFlags(args []string, log io.Writer) (options, error) {
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	var o options
	flags := flag.NewFlagSet("benchmark", flag.ContinueOnError)
	flags.SetOutput(log)
	sectionList := flags.String("sections", strings.Join(names, ","), "the sections to run")
	flags.StringVar(&o.nameFilter, "only", "", "measure only the rows whose name contains this `text`")
	flags.IntVar(&o.rounds, "rounds", 3, "number of timed runs for each median")
	flags.Float64Var(&o.scale, "scale", 1, "factor for every input size")
	flags.StringVar(&o.keepDirectory, "keep", "", "write hbrun and the scenario files to this `directory`, and keep them")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	o.sections = strings.Split(*sectionList, ",")
	for _, name := range o.sections {
		if !slices.Contains(names, name) {
			return o, fmt.Errorf("unknown section %q: the sections are %s", name, strings.Join(names, ", "))
		}
	}
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q: select with -sections and -only", flags.Arg(0))
	case o.rounds < 1:
		return o, errors.New("-rounds must be at least 1")
	case !(o.scale > 0 && o.scale <= 100):
		return o, errors.New("-scale must be above 0 and at most 100")
	}
	return o, nil
}
