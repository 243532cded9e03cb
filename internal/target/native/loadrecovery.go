package native

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/target"
)

const (
	// inFlightDelay lets a server finish a batch whose connection was lost, before its rows are read back.
	inFlightDelay    = 500 * time.Millisecond
	maxWriteAttempts = 20
)

var errResponseLost = errors.New("the server's response was lost")

// writeBatch writes each row of b without adding a version twice. It reads back the rows whose outcome
// is indeterminate, and resends only those that are missing.
func (l *loader) writeBatch(ctx context.Context, sender *batchSender, b *putBatch) error {
	for range maxWriteAttempts {
		if err := sender.sendBatch(ctx, b); err != nil || len(b.indeterminateRows) == 0 {
			return err
		}
		if err := (target.WallClock{}).Sleep(ctx, inFlightDelay); err != nil {
			return err
		}
		missingRows, err := l.findMissingRows(ctx, b.indeterminateRows)
		if err != nil || len(missingRows) == 0 {
			return err
		}
		b.rows, b.indeterminateRows = missingRows, nil
	}
	return l.table.newUnknownOutcomeError("a load", b.getRowKey(0), errResponseLost)
}

// findMissingRows returns the rows that this load has not written, in key order. A put is atomic, so
// checking one of its cells is sufficient.
func (l *loader) findMissingRows(ctx context.Context, rows []rowParts) (missingRows []rowParts, _ error) {
	slices.SortFunc(rows, func(a, b rowParts) int { return bytes.Compare(a[0].GetRowKey(), b[0].GetRowKey()) })
	keys := make([][]byte, len(rows))
	for i, parts := range rows {
		keys[i] = parts[0].GetRowKey()
	}
	earliestStart, latestStart := l.estimateStartTime(ctx)
	storedRows, _, err := l.table.Get(ctx, keys, hbase.Query{Versions: 1, TimeRange: hbase.TimeRange{From: earliestStart, To: math.MaxInt64}})
	if err != nil {
		return nil, err
	}
	for i, parts := range rows {
		switch stored := findMatchingCell(storedRows[i], l.table.findNonIdempotentCell(parts...)); {
		case stored == nil:
			missingRows = append(missingRows, parts)
		case stored.GetTimestamp() <= latestStart: // the previous step may have written the same value
			return nil, l.table.newUnknownOutcomeError("a load", keys[i], errResponseLost)
		}
	}
	return missingRows, nil
}

// estimateStartTime returns bounds for the start of the load on the cluster's clock, in milliseconds.
func (l *loader) estimateStartTime(ctx context.Context) (earliest, latest int64) {
	elapsedBeforeRequest := time.Since(l.startTime)
	now := l.table.session.lease.GetClusterTime(ctx)
	return now.Add(-time.Since(l.startTime)).UnixMilli(), now.Add(-elapsedBeforeRequest).UnixMilli() + 1
}

// findMatchingCell returns the cell of row with the column and value of expected, or nil.
func findMatchingCell(row hbase.Block, expected hbase.Cell) hbase.Cell {
	for cell := range row.IterateCells() {
		if hbase.IsSameColumn(cell, expected) && bytes.Equal(cell.GetValue(), expected.GetValue()) {
			return cell
		}
	}
	return nil
}
