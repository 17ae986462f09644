package durable

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hunch/hunch/internal/wire"
	"github.com/hunch/hunch/monitor"
)

const progressFormat = "Hunch monitor progress"

const (
	// A shard that is in use has a checkpoint this often, unless that would take more than a part in saveShare of its time.
	leastSaveGap = 10 * time.Second
	saveShare    = 20
)

// checkpoint names the messages that hold a shard as of a position in its log. They are written before the record names
// them, and none is ever rewritten, so an unfinished checkpoint or a former owner's harms nothing.
type checkpoint struct {
	Position uint64   `json:"position"`
	Progress []uint64 `json:"progress"` // the shard's own state
	Beliefs  []uint64 `json:"beliefs"`  // its monitor's
}

func (s *shard) checkpointSubject() string { return s.subject(checkpointStream, shardKey(s.number)) }

// save needs all that it has read to be delivered.
func (s *shard) save() (err error) {
	began := time.Now()
	w := wire.NewWriter(progressFormat, storeVersion).Word(s.log.position).Word(s.last.message).Int(s.last.index).Int(len(s.assembly))
	for _, digest := range slices.Sorted(maps.Keys(s.assembly)) {
		w.Text(digest).Text(string(s.assembly[digest]))
	}
	saved := checkpoint{Position: s.log.position}
	if saved.Progress, err = s.put(w.Seal()); err != nil {
		return err
	} else if saved.Beliefs, err = s.put(s.monitor.Checkpoint()); err != nil {
		return err
	}
	s.record.Checkpoint = saved
	if err := s.write(); err != nil {
		return err
	}
	s.unsaved, s.saveAt = 0, time.Now().Add(max(leastSaveGap, saveShare*time.Since(began)))
	return s.discardOld()
}

// discardOld removes only what is older than a checkpoint that was recorded, which is safe even for a former owner.
func (s *shard) discardOld() error {
	saved := s.record.Checkpoint
	if saved.Progress == nil {
		return nil
	} else if err := s.trim(s.working, logStream(s.number), saved.Position+1); err != nil {
		return err
	}
	return s.trim(s.working, checkpointStream, saved.Progress[0], jetstream.WithPurgeSubject(s.checkpointSubject()))
}

func (s *shard) put(data []byte) (sequences []uint64, _ error) {
	for part := range slices.Chunk(data, mostMessage-fullMessage) {
		sequence, err := s.publish(s.working, &nats.Msg{Subject: s.checkpointSubject(), Data: part})
		if err != nil {
			return nil, err
		}
		sequences = append(sequences, sequence)
	}
	return sequences, nil
}

func (s *shard) get(ctx context.Context, sequences []uint64) (data []byte, _ error) {
	for _, sequence := range sequences {
		err := s.with(ctx, checkpointStream, func(ctx context.Context, handle jetstream.Stream) error {
			part, err := handle.GetMsg(ctx, sequence)
			if err == nil {
				data = append(slices.Grow(data, len(part.Data)*len(sequences)-len(data)), part.Data...)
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

// load makes the shard's monitor from its record, and writes nothing.
func (s *shard) load(ctx context.Context) error {
	saved := s.record.Checkpoint
	s.log, s.assembly, s.outbox = tail{store: s.store, stream: logStream(s.number), position: saved.Position}, assembly{}, make(outbox, s.options.Shards)
	log, err := s.extent(ctx, logStream(s.number))
	if err != nil {
		return err
	} else if log.FirstSeq > saved.Position+1 || log.LastSeq < s.record.Delivered {
		return s.damaged(ctx, s.logName(), fmt.Errorf("some of its entries after %d are missing", saved.Position))
	}
	options := s.options.Options
	options.Shard, options.Send = s.number, s.send
	if saved.Progress == nil {
		s.monitor, err = monitor.Start(s.working, s.network, options)
	} else if s.monitor, err = s.resume(ctx, options); errors.Is(err, monitor.ErrCheckpoint) {
		return s.damaged(ctx, "the checkpoint "+s.checkpointSubject(), err)
	}
	return err
}

func (s *shard) resume(ctx context.Context, options monitor.Options) (*monitor.Monitor, error) {
	progress, err := s.get(ctx, s.record.Checkpoint.Progress)
	if err != nil {
		return nil, err
	} else if err := s.readProgress(progress); err != nil {
		return nil, fmt.Errorf("%w: %w", monitor.ErrCheckpoint, err)
	}
	beliefs, err := s.get(ctx, s.record.Checkpoint.Beliefs)
	if err != nil {
		return nil, err
	}
	return monitor.Resume(s.working, s.network, options, beliefs)
}

func (s *shard) readProgress(data []byte) error {
	in, err := wire.Open(data, progressFormat, storeVersion)
	if err != nil {
		return err
	} else if in.Word() != s.log.position {
		return errors.New("it is of another position in the log")
	}
	s.last = origin{in.Word(), in.Int()}
	for range in.Len() {
		digest := in.Text()
		s.assembly[digest] = []byte(in.Text())
	}
	return in.Close()
}
