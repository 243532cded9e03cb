package connect

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

// incrementAndScan increments each row of table several times, and verifies the counters after each round.
func incrementAndScan(t *testing.T, table target.Table, qualifier string) error {
	const rowCount, roundCount = 20, 15
	scan := hbase.Scan{Versions: 1, TimeRange: hbase.AllTime, Columns: []hbase.Column{{Family: []byte("f"), Qualifier: []byte(qualifier)}}, Caching: 3}
	for round := uint64(1); round <= roundCount; round++ {
		for i := range rowCount {
			row := fmt.Appendf(nil, "%02d", i)
			cells := hbase.Block{}.AppendKeyValue(row, []byte("f"), []byte(qualifier), hbase.LatestTimestamp, hbase.TypePut, binary.BigEndian.AppendUint64(nil, 1))
			if _, err := table.Mutate(t.Context(), hbase.Mutation{Kind: hbase.Increment, Row: row, Cells: cells, Timestamp: hbase.LatestTimestamp}); err != nil {
				return err
			}
		}
		var counters []uint64
		scan.Reversed = round%2 == 0
		_, err := table.Scan(t.Context(), scan, func(rows hbase.Block) error {
			for cell := range rows.IterateCells() {
				counters = append(counters, binary.BigEndian.Uint64(cell.GetValue()))
			}
			return nil
		})
		if expected := slices.Repeat([]uint64{round}, rowCount); err != nil || !slices.Equal(counters, expected) {
			return fmt.Errorf("the counters of %s are %v with error %w, expected %v", qualifier, counters, err, expected)
		}
	}
	return nil
}

func TestClientsOfEmbeddedEngineSurviveRegionChanges(t *testing.T) {
	_, session := openSession(t, Embedded)
	table, err := session.OpenTable(t.Context(), hbase.Schema{Name: "t", Families: []hbase.Family{hbase.NewFamily("f")}})
	requireNoError(t, err)
	environment, err := session.GetEnvironment()
	requireNoError(t, err)
	clients, ctx := errgroup.WithContext(t.Context())
	tables := map[string]target.Table{"embedded": table}
	for _, variable := range environment {
		name, address, _ := strings.Cut(variable, "=")
		if scheme := map[string]string{"HBRUN_ZK": "zk://", "HBRUN_THRIFT": "thrift://"}[name]; scheme != "" {
			_, clientSession := openSession(t, scheme+address)
			tables[scheme], err = clientSession.OpenTable(t.Context(), hbase.Schema{Name: table.GetName(), Ownership: hbase.Existing})
			requireNoError(t, err)
		}
	}
	if len(tables) != 3 {
		t.Fatalf("the environment is %q, expected HBRUN_ZK and HBRUN_THRIFT", environment)
	}
	for name, clientTable := range tables {
		clients.Go(func() error { return incrementAndScan(t, clientTable, name) })
	}
	var changes errgroup.Group
	changes.Go(func() error {
		for i := 0; (target.WallClock{}).Sleep(ctx, time.Millisecond) == nil; i++ {
			row := fmt.Appendf(nil, "%02d", i%19+1)
			var err error
			switch i / 19 % 3 {
			case 0:
				_, err = table.Split(t.Context(), row)
			case 1:
				err = table.Move(t.Context(), row)
			default:
				_, err = table.Merge(t.Context(), row)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	requireNoError(t, errors.Join(clients.Wait(), changes.Wait()))
}
