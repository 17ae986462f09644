package queue

import (
	"context"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const sweepPeriod = 30 * time.Second

// sweepUntil removes the batches whose submitters died.
func (q *Queue) sweepUntil(ctx context.Context) {
	var doubted map[string]bool
	every(ctx, sweepPeriod, func() { doubted = q.sweep(ctx, doubted) })
}

// sweep returns the batches that have no submitter, and removes those that had none at the last sweep too. A batch
// that is being made has none for a moment. Whatever fails is tried again by the next sweep.
func (q *Queue) sweep(ctx context.Context, doubted map[string]bool) map[string]bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	gone := map[string]bool{}
	for id := range q.batches(ctx) {
		s := store{q.conn, id}
		if gone[id] = s.gone(ctx); gone[id] && doubted[id] && s.remove(ctx) == nil {
			q.notice("Removed a batch whose submitter has gone")
		}
	}
	return gone
}

// batches lists those that have anything in the store.
func (q *Queue) batches(ctx context.Context) map[string]bool {
	ids := map[string]bool{}
	for name := range q.conn.JetStream.StreamNames(ctx).Name() {
		if id, ours := strings.CutPrefix(strings.TrimPrefix(name, "OBJ_"), streamName(batchStream)); ours {
			ids[id] = true
		}
	}
	if jobs, err := q.conn.JetStream.Stream(ctx, streamName(jobsStream)); err == nil {
		if info, err := jobs.Info(ctx, jetstream.WithSubjectFilter(subject("jobs.>"))); err == nil {
			for job := range info.State.Subjects {
				s, _ := q.storeOf(job)
				ids[s.id] = true
			}
		}
	}
	return ids
}
