package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/target"
)

// A workload is one job that both hbrun and the peer perform.
type workload struct {
	name string
	// file is hbrun's scenario, under rows/.
	file string
	// command and options are the peer's arguments, and settings are its candidate configurations.
	command, options string
	settings         []peerSetting
}

var (
	loadWorkload = workload{name: "Load", file: "load.yaml", command: "randomWrite", settings: []peerSetting{
		{4, true, "--oneCon"},
		{4, false, "--oneCon"},
		{1, true, "--bufferSize=8388608"},
		{2, true, "--oneCon --bufferSize=8388608"},
		{8, true, "--oneCon --bufferSize=524288"},
	}}
	bulkLoadWorkload = workload{name: "Bulk load", file: loadWorkload.file, command: loadWorkload.command}
	scanWorkload     = workload{name: "Scan", file: "scan.yaml", command: "scan", options: "--caching=20000", settings: []peerSetting{
		{4, true, "--oneCon"},
		{2, true, "--oneCon"},
		{2, false, "--oneCon"},
		{1, true, ""},
		{1, true, "-Dhbase.client.scanner.max.result.size=8388608 --asyncPrefetch"},
	}}
	// --rows sets both the key range and the read count of the peer. --sampleRate reduces only the count.
	sampleRateFlag   = fmt.Sprint("--sampleRate=", 1.0/rowsPerGet)
	batchGetWorkload = workload{name: "Gets as one list", file: "get-list.yaml", command: "randomRead", options: sampleRateFlag + " --multiGet=500", settings: []peerSetting{
		{4, true, "--oneCon"},
		{4, false, "--oneCon"},
		{2, true, "--oneCon"},
		{1, true, ""},
	}}
	singleGetWorkload = workload{name: "Single gets", file: "get-single.yaml", command: "randomRead", options: sampleRateFlag, settings: []peerSetting{
		{concurrentGets, true, "--oneCon"},
		{concurrentGets, false, "--oneCon"},
		{concurrentGets, true, "--connCount=4"},
	}}
)

// A comparison has the median samples of hbrun and the peer for one workload.
type comparison struct {
	workload
	hbrun, peer sample
	setting     peerSetting
}

var standardShape = tableShape{Table: "standard", Rows: 1_000_000, Columns: 1, ValueSize: 100, Regions: 4}

func (b *benchmark) measureAgainstPeer(ctx context.Context) error {
	s := b.scaleShape(standardShape)
	results, err := b.compareWorkloads(ctx, s, scanWorkload, batchGetWorkload, singleGetWorkload)
	b.printComparisons(fmt.Sprintf("%s; %s gets", s, formatCount(s.CountGets())), results)
	return err
}

// measureSecuredServers replaces the server with one that encrypts, for each of Kerberos and TLS.
func (b *benchmark) measureSecuredServers(ctx context.Context) error {
	defer func() { b.variant = localhbase.Variant{} }()
	for _, secured := range []struct {
		table, title string
		security     localhbase.Security
	}{
		{"privacy", "Kerberos with `privacy`", localhbase.Security{Kerberos: true}},
		{"tls", "Mutual TLS", localhbase.Security{TLS: true}},
	} {
		if err := b.stopServer(); err != nil {
			return err
		}
		s := b.scaleShape(standardShape)
		s.Table, b.variant.Security = secured.table, secured.security
		results, err := b.compareWorkloads(ctx, s, scanWorkload)
		b.printComparisons(secured.title+": "+s.String(), results)
		if err != nil {
			return err
		}
	}
	return b.stopServer()
}

func (b *benchmark) measureShapes(ctx context.Context) error {
	for _, s := range []tableShape{
		{Table: "wide", Rows: 800, Columns: 1000, ValueSize: 100, Regions: 4},
		{Table: "large", Rows: 1600, Columns: 1, ValueSize: 100_000, Regions: 4},
		{Table: "regions", Rows: 400_000, Columns: 1, ValueSize: 100, Regions: 100},
	} {
		s = b.scaleShape(s)
		results, err := b.compareWorkloads(ctx, s, scanWorkload)
		b.printComparisons(s.String(), results)
		if err != nil {
			return err
		}
	}
	return nil
}

// compareWorkloads measures each load on an empty table, and then each of reads on one compacted table.
func (b *benchmark) compareWorkloads(ctx context.Context, s tableShape, reads ...workload) (results []comparison, err error) {
	if err := b.writeScenarios(s); err != nil {
		return nil, err
	}
	if b.isSelected(s.formatLabel(loadWorkload)) || b.isSelected(s.formatLabel(bulkLoadWorkload)) {
		results, err = b.compareLoads(ctx, s)
		if err != nil {
			return nil, err
		}
	}
	reads = slices.DeleteFunc(reads, func(w workload) bool { return !b.isSelected(s.formatLabel(w)) })
	if len(reads) == 0 {
		return results, nil
	}
	err = b.runWithTable(ctx, s, func(target.Table) error {
		if _, err := b.measureScenario(ctx, s, "fill.yaml"); err != nil {
			return err
		}
		for _, w := range reads {
			compared, err := b.compareVariants(s,
				func(candidate peerSetting) (sample, error) { return b.runPeer(ctx, s, w, candidate) },
				variant{w, func() (sample, error) { return b.measureScenario(ctx, s, w.file) }})
			results = append(results, compared...)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return results, err
}

func (s tableShape) formatLabel(w workload) string { return s.Table + ": " + w.name }

// compareLoads verifies the loaded rows outside the measured time.
func (b *benchmark) compareLoads(ctx context.Context, s tableShape) ([]comparison, error) {
	newVariant := func(w workload, args ...string) variant {
		return variant{w, func() (measured sample, err error) {
			err = b.runWithTable(ctx, s, func(target.Table) error {
				measured, err = b.measureScenario(ctx, s, w.file, args...)
				if err == nil {
					_, err = b.measureScenario(ctx, s, scanWorkload.file)
				}
				return err
			})
			return measured, err
		}}
	}
	measurePeerLoad := func(candidate peerSetting) (measured sample, err error) {
		err = b.runWithTable(ctx, s, func(table target.Table) error {
			measured, err = b.runPeer(ctx, s, loadWorkload, candidate)
			if err != nil {
				return err
			}
			return checkPeerRows(ctx, s, table)
		})
		return measured, err
	}
	return b.compareVariants(s, measurePeerLoad, newVariant(loadWorkload), newVariant(bulkLoadWorkload, "--var", "bulk=true"))
}

// A variant is one way in which hbrun performs the peer's workload.
type variant struct {
	workload
	runOnce runFunc
}

// compareVariants warms up the server with hbrun and the peer, and then measures them alternately.
func (b *benchmark) compareVariants(s tableShape, peer func(peerSetting) (sample, error), variants ...variant) ([]comparison, error) {
	var runFuncs []runFunc
	for _, e := range variants {
		runFuncs = append(runFuncs, b.wrapWithLogging(s.formatLabel(e.workload)+", hbrun", e.runOnce))
	}
	if _, err := measureMedians(1, runFuncs...); err != nil {
		return nil, err
	}
	newPeerRunFunc := func(candidate peerSetting) runFunc {
		return b.wrapWithLogging(fmt.Sprintf("%s, peer (%s)", s.formatLabel(variants[0].workload), candidate), func() (sample, error) { return peer(candidate) })
	}
	best, err := findFastestSetting(variants[0].workload, newPeerRunFunc)
	if err != nil {
		return nil, err
	}
	medianSamples, err := measureMedians(b.rounds, append(runFuncs, newPeerRunFunc(best))...)
	if err != nil {
		return nil, err
	}
	results := make([]comparison, len(variants))
	for i, e := range variants {
		results[i] = comparison{workload: e.workload, hbrun: medianSamples[i], peer: medianSamples[len(variants)], setting: best}
	}
	return results, nil
}

// findFastestSetting returns the peer's fastest setting for w on this machine.
func findFastestSetting(w workload, newPeerRunFunc func(peerSetting) runFunc) (best peerSetting, err error) {
	var fastest sample
	for i, candidate := range w.settings {
		measured, err := newPeerRunFunc(candidate)()
		if err != nil {
			return candidate, err
		}
		if i == 0 || measured.wall < fastest.wall {
			fastest, best = measured, candidate
		}
	}
	return best, nil
}

func (b *benchmark) printComparisons(title string, results []comparison) {
	var rows [][]string
	for _, c := range results {
		rows = append(rows, []string{
			c.name, c.hbrun.String(), c.peer.String(), formatDuration(c.peer.selfReported),
			fmt.Sprintf("%.2fx", computeRatio(c.peer.wall, c.hbrun.wall)), fmt.Sprintf("%.2fx", computeRatio(c.peer.selfReported, c.hbrun.wall)), c.setting.String(),
		})
	}
	b.printTable(title, []string{"Workload", "hbrun", "PerformanceEvaluation", "Self-reported time", "Speed-up", "Speed-up over self-reported time", "Fastest setting"}, rows)
}
