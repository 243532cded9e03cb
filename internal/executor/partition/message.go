package partition

import (
	"bytes"
	"compress/flate"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"strconv"

	"github.com/hbrun/hbrun/internal/target"
)

// MaxMessageSize is the maximum size of a message after compression. ZooKeeper holds it in memory.
const MaxMessageSize = 16 << 20

// The first byte of an encoded message is its format.
const plainFormat, deflateFormat = 'p', 'd'

func encodeMessage[T any](message T) ([]byte, error) {
	const minCompressedSize = 4096 // a compressor allocates about 1 MB
	plain := bytes.NewBuffer([]byte{plainFormat})
	if err := gob.NewEncoder(plain).Encode(message); err != nil || plain.Len() < minCompressedSize {
		return plain.Bytes(), err
	}
	compressed := bytes.NewBuffer([]byte{deflateFormat})
	writer, _ := flate.NewWriter(compressed, flate.BestSpeed) // the level is valid
	_, _ = writer.Write(plain.Bytes()[1:])                    // Close returns the error
	err := writer.Close()
	return compressed.Bytes(), err
}

func decodeMessage[T any](data []byte) (message T, err error) {
	content, isCompressed := bytes.CutPrefix(data, []byte{deflateFormat})
	var reader io.Reader = bytes.NewReader(bytes.TrimPrefix(data, []byte{plainFormat}))
	if isCompressed {
		reader = flate.NewReader(bytes.NewReader(content))
	}
	if err := gob.NewDecoder(reader).Decode(&message); err != nil {
		return message, fmt.Errorf("cannot decode the message of another partition, which may be another version of hbrun: %w", err)
	}
	return message, nil
}

func (g *Group) getChunkEntry(index int, name string, chunk int) string {
	return g.memberIDs[index] + ":" + name + ":" + strconv.Itoa(chunk)
}

// publishMessage splits message into entries of target.EntrySizeLimit. The last one is shorter, and may be empty.
func (g *Group) publishMessage[T any](name string, message T) error {
	data, err := encodeMessage(message)
	if len(data) > MaxMessageSize {
		return fmt.Errorf("the partitions would exchange %d bytes for this step, more than the limit of %d MiB; bind a smaller result with as", len(data), MaxMessageSize>>20)
	}
	for chunk := 0; err == nil && chunk*target.EntrySizeLimit <= len(data); chunk++ {
		entryName, remaining := g.getChunkEntry(g.Index, name, chunk), data[chunk*target.EntrySizeLimit:]
		g.entryNames = append(g.entryNames, entryName)
		err = g.store.CreateEntry(g.lifetimeCtx, entryName, remaining[:min(len(remaining), target.EntrySizeLimit)])
	}
	return err
}

// receiveMessage waits until the process with that index has published the message, or is gone.
func (g *Group) receiveMessage[T any](ctx context.Context, index int, name string) (message T, _ error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	for _, memberCtx := range []context.Context{g.memberContexts[index], g.memberContexts[g.Index]} {
		if memberCtx != nil {
			defer context.AfterFunc(memberCtx, func() { cancel(context.Cause(memberCtx)) })()
		}
	}
	var data []byte
	for chunk := 0; len(data) == chunk*target.EntrySizeLimit; chunk++ {
		chunkData, err := g.store.WaitForEntry(ctx, g.getChunkEntry(index, name, chunk))
		if err != nil {
			return message, err
		}
		data = append(data, chunkData...)
	}
	return decodeMessage[T](data)
}

// deleteMessages deletes this process's messages in the background. No process may still need them.
func (g *Group) deleteMessages() {
	for _, name := range g.entryNames {
		g.deletions.Go(func() { g.store.DeleteEntry(g.lifetimeCtx, name) })
	}
	g.entryNames = nil
}
