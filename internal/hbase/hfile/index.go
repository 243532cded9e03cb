package hfile

import (
	"encoding/binary"
	"math/bits"
)

// An index block is flushed when it reaches both indexBlockSize and minIndexEntries. The minimum entry
// count limits the tree depth when keys are very large.
const (
	indexBlockSize  = 128 << 10
	minIndexEntries = 16
)

const locationSize = 12

// An indexEntry is the location of a block and the first key of its subtree.
type indexEntry struct {
	key []byte
	location
}

// An indexLevel is the unflushed block of one tree level.
type indexLevel struct {
	entries []indexEntry
	size    int
}

type leaf struct {
	location
	entryCount int
}

// An index is a tree over the data blocks. Full index blocks are written between the data blocks, so
// memory use is about one block per level, regardless of the file size.
type index struct {
	blocks         *blockWriter
	levels         []indexLevel // index 0 is the leaf level
	leaves         []leaf
	dataBlockCount int
	size           int // total body size of all index blocks
}

func (x *index) addDataBlock(entry indexEntry) {
	x.dataBlockCount++
	x.addEntry(0, entry)
}

func (x *index) addEntry(level int, entry indexEntry) {
	if level == len(x.levels) {
		x.levels = append(x.levels, indexLevel{})
	} else if pending := x.levels[level]; pending.size >= indexBlockSize && len(pending.entries) >= minIndexEntries {
		x.flushLevel(level)
	}
	pending := &x.levels[level]
	pending.entries, pending.size = append(pending.entries, entry), pending.size+locationSize+len(entry.key)
}

// flushLevel writes a non-root index block: the entry count, the offset of each entry, the end offset
// of the last entry, and the entries.
func (x *index) flushLevel(level int) {
	entries := x.levels[level].entries
	body := binary.BigEndian.AppendUint32(x.blocks.buffer, uint32(len(entries)))
	start := 0
	for _, entry := range entries {
		body = binary.BigEndian.AppendUint32(body, uint32(start))
		start += locationSize + len(entry.key)
	}
	body = binary.BigEndian.AppendUint32(body, uint32(start))
	for _, entry := range entries {
		body = append(entry.appendLocation(body), entry.key...)
	}
	parent := indexEntry{key: entries[0].key}
	if level == 0 {
		parent.location = x.writeIndexBlock(leafMagic, body)
		x.leaves = append(x.leaves, leaf{location: parent.location, entryCount: len(entries)})
	} else {
		parent.location = x.writeIndexBlock(intermediateMagic, body)
	}
	x.levels[level] = indexLevel{entries: entries[:0]}
	x.addEntry(level+1, parent)
}

func (x *index) writeIndexBlock(magic string, block []byte) location {
	x.blocks.buffer = block
	x.size += x.blocks.getBodySize()
	return x.blocks.finishBlock(magic)
}

// writeRoot flushes all lower levels and writes the top level as the root block.
func (x *index) writeRoot() (root location, rootEntryCount int) {
	for level := 0; level < len(x.levels)-1; level++ {
		x.flushLevel(level)
	}
	entries := x.levels[len(x.levels)-1].entries
	return x.writeIndexBlock(rootMagic, x.appendMidKeyMetadata(appendRootEntries(x.blocks.buffer, entries))), len(entries)
}

func appendRootEntries(dst []byte, entries []indexEntry) []byte {
	for _, entry := range entries {
		dst = append(appendHadoopVInt(entry.appendLocation(dst), len(entry.key)), entry.key...)
	}
	return dst
}

// appendMidKeyMetadata appends the leaf and entry index of the middle data block, which is the
// region's split point. A single-level index has no leaves and no such metadata.
func (x *index) appendMidKeyMetadata(dst []byte) []byte {
	middle := (x.dataBlockCount - 1) / 2
	for _, leaf := range x.leaves {
		if middle < leaf.entryCount {
			return binary.BigEndian.AppendUint32(leaf.appendLocation(dst), uint32(middle))
		}
		middle -= leaf.entryCount
	}
	return dst
}

// appendHadoopVInt appends non-negative n in the encoding of Hadoop's WritableUtils.writeVInt.
func appendHadoopVInt(dst []byte, n int) []byte {
	if n <= 127 {
		return append(dst, byte(n))
	}
	size := (bits.Len(uint(n)) + 7) / 8
	return append(append(dst, byte(-112-size)), binary.BigEndian.AppendUint64(nil, uint64(n))[8-size:]...)
}
