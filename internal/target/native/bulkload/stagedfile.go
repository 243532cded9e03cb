package bulkload

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"

	"golang.org/x/sync/errgroup"
)

const writeBufferSize = 512 << 10

// A stagedFile is a double-buffered writer that fails after ctx ends.
type stagedFile struct {
	ctx                          context.Context
	path                         string
	file                         io.WriteCloser
	activeBuffer, flushingBuffer []byte
	pendingFlush                 errgroup.Group
}

func (s *stagingArea) createFile(ctx context.Context) (f *stagedFile, err error) {
	s.fileCount++
	f = &stagedFile{ctx: ctx, path: path.Join(s.innerDirectory, strconv.Itoa(s.fileCount))}
	f.file, err = s.fileSystem.createFile(f.path)
	if err != nil {
		return nil, f.wrapError(err)
	}
	if err := s.fileSystem.Chmod(f.path, fileMode); err != nil {
		return nil, f.wrapError(errors.Join(err, f.file.Close()))
	}
	return f, nil
}

func (f *stagedFile) Write(data []byte) (int, error) {
	f.activeBuffer = append(f.activeBuffer, data...)
	if len(f.activeBuffer) < writeBufferSize {
		return len(data), nil
	}
	return len(data), f.wrapError(f.startFlush())
}

func (f *stagedFile) startFlush() error {
	if err := errors.Join(f.pendingFlush.Wait(), f.ctx.Err()); err != nil {
		return err
	}
	f.activeBuffer, f.flushingBuffer = f.flushingBuffer[:0], f.activeBuffer
	f.pendingFlush.Go(func() error {
		_, err := f.file.Write(f.flushingBuffer)
		return err
	})
	return nil
}

func (f *stagedFile) Close() error {
	err := f.startFlush()
	if err == nil {
		err = f.pendingFlush.Wait()
	}
	return f.wrapError(errors.Join(err, f.file.Close()))
}

func (f *stagedFile) wrapError(err error) error {
	switch {
	case err == nil:
		return nil
	case f.ctx.Err() != nil:
		return context.Cause(f.ctx)
	}
	return fmt.Errorf("cannot stage an HFile: %w", err)
}
