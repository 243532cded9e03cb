package generators

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/hbrun/hbrun/internal/lang/value"
)

// This file continues a group stage on disk, once its groups exceed the memory limit. It sorts the records by group,
// aggregates one group at a time, and sorts the results by first occurrence.

// A group entry has these values, followed by the group's fields and one item for each aggregate.
const (
	sequenceIndex = iota
	rankIndex
	isStateIndex // true if the items are the states of the accumulators when the stage began to spill
	groupHeaderLength
)

func appendGroupKey(dst []byte, fields []value.Value) []byte {
	for _, field := range fields {
		dst = field.AppendIdentity(dst)
	}
	return dst
}

func (g *grouper) spillEntry(rank int64, isState bool, fields, items []value.Value) error {
	// The length keeps one identity from being a prefix of another.
	g.identity = appendGroupKey(append(g.identity[:0], 0, 0, 0, 0), fields)
	binary.BigEndian.PutUint32(g.identity, uint32(len(g.identity)))
	header := []value.Value{value.NewInt(int64(g.disk.entryCount)), value.NewInt(rank), value.NewBool(isState)}
	return g.disk.addEntry(g.identity, header, fields, items)
}

func (g *grouper) spillGroups(recordLimit int64) error {
	g.disk, g.recordLimit, g.isRanked = g.newDiskSorter(recordLimit), recordLimit, g.ranks != nil
	states := make([]value.Value, len(g.aggregates))
	for group := range len(g.groups) {
		for j, aggregate := range g.aggregates {
			states[j] = g.accumulators[group*len(g.aggregates)+j].value
			if aggregate.function == "list" {
				states[j] = aggregate.getResult(g.accumulators[group*len(g.aggregates)+j])
			}
		}
		var rank int64
		if g.isRanked {
			rank = g.ranks[group]
		}
		if err := g.spillEntry(rank, true, g.keys[group*len(g.slots):][:len(g.slots)], states); err != nil {
			return err
		}
	}
	g.groups, g.keys, g.accumulators, g.ranks = nil, nil, nil, nil
	return nil
}

func (g *grouper) spillBatch(batch Batch) (err error) {
	fields, items := make([]value.Value, len(g.slots)), make([]value.Value, len(g.aggregates))
	for i := range batch.Count {
		g.env.Fields = batch.GetRecord(i)
		for j, slot := range g.slots {
			fields[j] = g.env.Fields[slot]
		}
		for j, aggregate := range g.aggregates {
			items[j], err = aggregate.evalItem(g.env)
			if err != nil {
				return attachRecord(err, batch.Shape, g.env.Fields)
			}
		}
		var rank int64
		if g.isRanked {
			rank = batch.Ranks[i]
		}
		if err := g.spillEntry(rank, false, fields, items); err != nil {
			return err
		}
	}
	return nil
}

// A mergedGroup is the state of the group whose entries are being read.
type mergedGroup struct {
	first        []value.Value // the header and the fields of its first entry
	lastRank     value.Value
	accumulators []accumulator
	memory       memoryTracker
}

func (g *grouper) mergeEntry(group *mergedGroup, entry []value.Value) error {
	group.lastRank = entry[rankIndex]
	for j, item := range entry[len(group.first):] {
		aggregate, state := g.aggregates[j], &group.accumulators[j]
		switch {
		case !entry[isStateIndex].GetBool():
			if err := aggregate.accumulateItem(item, state); err != nil {
				return err
			}
		case aggregate.function == "list":
			state.items = slices.Clone(item.GetItems())
		default:
			state.value = item
		}
		if aggregate.function == "list" {
			group.memory.bytes += item.EstimateSize()
			if err := group.memory.trackRecords(nil, 1); err != nil {
				return err
			}
		}
	}
	return nil
}

// aggregateGroups adds each group's first rank and record to results, and its first and last rank to rankRanges.
func (g *grouper) aggregateGroups(results, rankRanges *diskSorter) error {
	var group *mergedGroup
	var groupKey, entryKey []byte
	finishGroup := func() error {
		record := slices.Clone(group.first[groupHeaderLength:])
		for j, aggregate := range g.aggregates {
			record = append(record, aggregate.getResult(group.accumulators[j]))
		}
		sequenceKey, firstRank := group.first[sequenceIndex].AppendSortKey(nil), group.first[rankIndex]
		if g.isRanked {
			if err := rankRanges.addEntry(sequenceKey, []value.Value{firstRank, group.lastRank}); err != nil {
				return err
			}
		}
		return results.addEntry(sequenceKey, []value.Value{firstRank}, record)
	}
	err := g.disk.visitEntries(func(entry []value.Value, _ int) error {
		first := entry[:groupHeaderLength+len(g.slots)]
		entryKey = appendGroupKey(entryKey[:0], first[groupHeaderLength:])
		if group == nil || !bytes.Equal(entryKey, groupKey) {
			if group != nil {
				if err := finishGroup(); err != nil {
					return err
				}
			}
			group = &mergedGroup{first: first, accumulators: make([]accumulator, len(g.aggregates)), memory: memoryTracker{pos: g.memory.pos}}
			groupKey = append(groupKey[:0], entryKey...)
		}
		return g.mergeEntry(group, entry)
	})
	if err != nil || group == nil {
		return err
	}
	return finishGroup()
}

func (g *grouper) finishFromDisk() error {
	results, rankRanges := g.newDiskSorter(g.recordLimit), g.newDiskSorter(g.recordLimit)
	if err := g.aggregateGroups(results, rankRanges); err != nil {
		return err
	}
	var previousLastRank value.Value
	err := rankRanges.visitEntries(func(ranks []value.Value, _ int) error {
		g.isInterleaved = g.isInterleaved || !previousLastRank.IsNil() && previousLastRank.GetInt() > ranks[0].GetInt()
		previousLastRank = ranks[1]
		return nil
	})
	if err != nil {
		return err
	}
	output := batchBuilder{next: g.next, batch: Batch{Shape: g.output}, isRanked: g.isRanked && !g.isInterleaved}
	err = results.visitEntries(func(entry []value.Value, size int) error { return output.addRecord(entry[1:], entry[0].GetInt(), size) })
	if err != nil {
		return err
	}
	return output.finishStream()
}
