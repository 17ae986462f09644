package durable

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hunch/hunch/monitor"
)

// vault holds one shard's checkpoints. Each is whole before the record names it, and is never rewritten, so an unfinished
// one, or a former owner's, harms nothing.
type vault interface {
	name(c checkpoint) string
	// put stores some sections, one after another, and notes where.
	put(ctx context.Context, c *checkpoint, sections ...[]byte) error
	get(ctx context.Context, c checkpoint) ([]byte, error)
	// discardBefore takes one that has been recorded.
	discardBefore(ctx context.Context, c checkpoint) error
}

func (s *store) vault(shard int) vault {
	if s.embedded() {
		return fileVault(filepath.Join(s.folder, "checkpoints", s.name, shardKey(shard)))
	}
	return streamVault{s, s.subject(checkpointStream, shardKey(shard))}
}

// fileVault is a folder. An embedded server would cut a damaged message out of its stream, and that would leave nothing to mend.
type fileVault string

func (v fileVault) name(c checkpoint) string {
	return filepath.Join(string(v), strconv.FormatUint(c.Position, 10))
}

func (v fileVault) put(_ context.Context, c *checkpoint, sections ...[]byte) error {
	if err := os.MkdirAll(string(v), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(v.name(*c), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	for i := 0; i < len(sections) && err == nil; i++ {
		_, err = file.Write(sections[i])
	}
	err = errors.Join(err, file.Sync(), file.Close())
	const levels = 4 // up to the store
	for folder, level := string(v), 0; level < levels && err == nil; folder, level = filepath.Dir(folder), level+1 {
		err = syncFolder(folder)
	}
	return err
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // which cannot
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func (v fileVault) get(_ context.Context, c checkpoint) ([]byte, error) {
	data, err := os.ReadFile(v.name(c))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w: it is missing", monitor.ErrCheckpoint)
	}
	return data, err
}

func (v fileVault) discardBefore(_ context.Context, c checkpoint) error {
	files, err := os.ReadDir(string(v))
	for _, file := range files {
		if position, other := strconv.ParseUint(file.Name(), 10, 64); other == nil && position < c.Position {
			err = errors.Join(err, os.Remove(filepath.Join(string(v), file.Name())))
		}
	}
	return err
}

// streamVault is a subject of the stream of checkpoints.
type streamVault struct {
	store   *store
	subject string
}

const partSize = mostMessage - fullMessage

func (v streamVault) name(checkpoint) string { return v.subject }

func (v streamVault) put(ctx context.Context, c *checkpoint, sections ...[]byte) error {
	for _, section := range sections {
		for part := range slices.Chunk(section, partSize) {
			sequence, err := v.store.publish(ctx, &nats.Msg{Subject: v.subject, Data: part})
			if err != nil {
				return err
			}
			c.Parts = append(c.Parts, sequence)
		}
	}
	return nil
}

func (v streamVault) get(ctx context.Context, c checkpoint) ([]byte, error) {
	data := make([]byte, 0, len(c.Parts)*partSize)
	for _, sequence := range c.Parts {
		err := v.store.with(ctx, checkpointStream, func(ctx context.Context, handle jetstream.Stream) error {
			part, err := handle.GetMsg(ctx, sequence)
			if err == nil {
				data = append(data, part.Data...)
			}
			return err
		})
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil, fmt.Errorf("%w: its part %d is missing", monitor.ErrCheckpoint, sequence)
		} else if err != nil {
			return nil, err
		}
	}
	return data, nil
}

// discardBefore is safe even for a former owner, since its successors' parts all come later in the stream.
func (v streamVault) discardBefore(ctx context.Context, c checkpoint) error {
	return v.store.trim(ctx, checkpointStream, c.Parts[0], jetstream.WithPurgeSubject(v.subject))
}
