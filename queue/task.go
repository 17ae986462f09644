package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/hunch/hunch/internal/ask"
	"github.com/hunch/hunch/internal/broker"
	"github.com/hunch/hunch/internal/shelf"
)

// A worker that dies takes all its jobs with it, and only one of them may be the cause. So a job that keeps coming
// back is run alone, and only the deaths that follow count against it.
const (
	sharedTries = 2
	loneTries   = 2
)

// task is one delivery of a job to this worker.
type task struct {
	store
	worker  *worker
	models  *shelf.Shelf[*ask.Prepared]
	message jetstream.Msg
	lease   time.Duration
	index   string
	alone   bool
	mark    uint64 // the sequence of the mark of this try, if it has one

	ctx     context.Context // ends if the job is to be handed back, or has been withdrawn
	stop    context.CancelCauseFunc
	stopped chan struct{} // is closed after the last heartbeat
}

// newTask starts the heartbeat, which lasts until end is called.
func (w *worker) newTask(ctx context.Context, message jetstream.Msg) *task {
	t := &task{worker: w, models: w.models, message: message, lease: w.jobs.CachedInfo().Config.AckWait, stopped: make(chan struct{})}
	t.store, t.index = w.storeOf(message.Subject())
	t.ctx, t.stop = context.WithCancelCause(ctx)
	if about, err := message.Metadata(); err == nil {
		t.alone = about.NumDelivered > sharedTries
	}
	go func() {
		defer close(t.stopped)
		every(t.ctx, t.lease/10, func() { _ = message.InProgress() }) // another follows one that is lost
	}()
	w.tasks.Go(t.watch)
	return t
}

// watch stops a job whose batch has gone. It asks twice, since a server that has just started may not know the batch yet.
func (t *task) watch() {
	doubted := false
	every(t.ctx, poll/4, func() {
		gone := t.gone(t.ctx)
		if gone && doubted {
			t.stop(errWithdrawn)
		}
		doubted = gone
	})
}

// run returns nil once an outcome is stored.
func (t *task) run() error {
	outcome := t.answer()
	if t.ctx.Err() != nil { // so this is only an answer so far
		return t.ctx.Err()
	}
	err := t.report(outcome)
	if err != nil && t.ctx.Err() == nil {
		return t.report(ask.Outcome{Err: cannotStore("the result", err)})
	}
	return err
}

func (t *task) report(outcome ask.Outcome) error {
	body, err := outcome.Pack()
	if err == nil {
		_, err = t.send(t.ctx, newMessage(t.results(t.index), body))
	}
	return err
}

func (t *task) answer() ask.Outcome {
	if t.alone {
		if err := t.markTry(); err != nil {
			return ask.Outcome{Err: err}
		}
	}
	model, job, err := t.read()
	if err != nil {
		return ask.Outcome{Err: err}
	}
	jobs, _ := strconv.Atoi(t.message.Headers().Get(lenHeader))
	if t.alone {
		jobs = 1
	}
	t.worker.notice("Started %s", cmp.Or(job.Name, "job "+t.index))
	return model.Do(t.ctx, job, share(t.worker.threads, jobs))
}

func (t *task) read() (*ask.Prepared, ask.Job, error) {
	model, err := t.models.Get(t.ctx, t.id, func() (*ask.Prepared, error) {
		packed, err := t.get(t.ctx, modelObject)
		if err != nil {
			return nil, fmt.Errorf("cannot read the model from JetStream: %w", err)
		}
		return ask.UnpackPrepared(packed)
	})
	if err != nil {
		return nil, ask.Job{}, err
	}
	packed, err := t.body(t.ctx, t.message)
	if err != nil {
		return nil, ask.Job{}, fmt.Errorf("cannot read the job from JetStream: %w", err)
	}
	job, err := ask.UnpackJob(packed)
	return model, job, err
}

// markTry leaves a mark that stays if this worker dies. It comes before the job is read, since that too may kill.
func (t *task) markTry() error {
	var deaths uint64
	err := broker.Retry(t.ctx, func(ctx context.Context) error {
		stream, err := t.JetStream.Stream(ctx, t.name())
		if err != nil {
			return awaited(err)
		}
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(t.tries(t.index)))
		if err == nil {
			deaths = info.State.Subjects[t.tries(t.index)]
		}
		return awaited(err)
	})
	if err == nil && deaths >= loneTries {
		return fmt.Errorf("this job kills its workers, and is given up: %d died or were lost while they ran nothing else; it may need more memory than they have", deaths)
	} else if err == nil {
		t.mark, err = t.send(t.ctx, newMessage(t.tries(t.index), nil))
	}
	if err != nil {
		return cannotStore("the count of the job's tries", err)
	}
	return nil
}

func (t *task) unmark() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), poll)
	defer cancel()
	if stream, err := t.JetStream.Stream(ctx, t.name()); err == nil {
		_ = stream.DeleteMsg(ctx, t.mark) // otherwise this worker counts as lost, which it is
	}
}

// end acknowledges a job that has its outcome, and hands any other back. If either is lost, the lease runs out.
func (t *task) end(err error) {
	cause := context.Cause(t.ctx)
	t.stop(nil)
	<-t.stopped
	if err != nil && t.mark != 0 {
		t.unmark()
	}
	switch {
	case err == nil:
		_ = t.message.Ack()
	case errors.Is(cause, errWithdrawn): // only its submitter or a sweep removes it, so that a mistake here loses nothing
		t.worker.notice("Stopped job %s, since its batch was withdrawn", t.index)
		_ = t.message.NakWithDelay(sweepPeriod)
	case errors.Is(err, context.Canceled):
		t.worker.notice("Handed back job %s", t.index)
		_ = t.message.Nak()
	default:
		t.worker.notice("Handed back job %s: %v", t.index, cannotStore("its result", err))
		_ = t.message.NakWithDelay(t.lease)
	}
}
