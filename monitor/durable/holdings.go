package durable

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"
)

// holdings are the shards that a process runs. They are for one goroutine.
type holdings struct {
	*Process
	shards map[int]*holding
}

type holding struct {
	release context.CancelFunc
	done    chan struct{}
	err     error // valid once done
}

// tend keeps the process's share of the shards until it stops, and then hands them over.
func (h *holdings) tend() (err error) {
	for err == nil && h.running.Err() == nil {
		select {
		case <-h.running.Done():
		case <-h.members.changed:
			err = h.balance()
		case <-time.After(h.members.beat):
			err = h.balance()
		}
	}
	if h.running.Err() != nil {
		err = nil
	}
	h.stop(err)
	for number := range h.shards {
		err = cmp.Or(err, h.drop(number))
	}
	h.members.say(goodbye)
	if cause := (fault{}); errors.As(context.Cause(h.running), &cause) {
		return cause.error
	}
	return err
}

// fault is a cause of stopping that is not the caller's.
type fault struct{ error }

func (h *holdings) drop(number int) error {
	held := h.shards[number]
	delete(h.shards, number)
	held.release()
	<-held.done
	return held.err
}

// balance gives up the shards beyond the process's share, or takes free ones up to it. It reads all their checkpoints before
// it claims any, so that a refusal changes nothing.
func (h *holdings) balance() error {
	share, free, err := h.members.share(h.options.Shards), []*shard(nil), error(nil)
	for number := 0; number < h.options.Shards && err == nil; number++ {
		s := &shard{Process: h.Process, number: number}
		held := h.shards[number] != nil
		if h.embedded() && held || !held && len(h.shards)+len(free) >= share {
			continue
		}
		s.record, s.revision, err = readRecord[record](h.running, h.store, shardKey(number))
		if err == nil && held && s.record.Owner != h.members.self {
			h.notice("shard %d has gone to another process, since this one was silent for too long", number)
			err = h.drop(number)
		} else if err == nil && !held && h.members.mayTake(s.record.Owner) {
			free = append(free, s)
		}
	}
	for err == nil && len(h.shards) > share {
		number := slices.Max(slices.Collect(maps.Keys(h.shards)))
		if err = h.drop(number); err == nil {
			h.notice("handed shard %d over", number)
		}
	}
	if err != nil {
		return err
	}
	return h.take(free)
}

func (h *holdings) take(free []*shard) error {
	if err := together(len(free), func(i int) error { return unlessLost(free[i].load(h.running)) }); err != nil {
		return err
	}
	for _, s := range free {
		if s.monitor == nil {
			continue
		} else if err := s.claim(); err == nil {
			h.run(s)
		} else if unlessLost(err) != nil {
			return err
		}
	}
	return nil
}

// run follows a shard's log. The first shard's owner is also the router.
func (h *holdings) run(s *shard) {
	ctx, release := context.WithCancel(h.running)
	held := &holding{release: release, done: make(chan struct{})}
	h.shards[s.number] = held
	if !h.embedded() {
		h.notice("took shard %d", s.number)
	}
	tasks := []func(context.Context) error{s.follow}
	if s.number == 0 {
		tasks = append(tasks, h.route)
	}
	go func() {
		defer close(held.done)
		held.err = together(len(tasks), func(i int) error {
			defer release()
			err := unlessLost(tasks[i](ctx))
			if err != nil {
				h.stop(fault{err})
			}
			return err
		})
	}()
}
