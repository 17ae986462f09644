package expr

import "context"

// pollEvery is how many small steps may pass between looks at a context.
const pollEvery = 2048

// Watch lets a context stop the work on a program, and on all that are made from it. A nil Watch stops nothing.
type Watch struct{ ctx context.Context }

// stopped unwinds the work.
type stopped struct{ err error }

// Watched does some work on one goroutine. If the context ends it gives up the work, and returns the context's error.
// Afterwards the Watch stops nothing, so the programs may be kept.
func Watched(ctx context.Context, work func(*Watch) error) (err error) {
	w := &Watch{ctx}
	defer func() {
		w.ctx = nil
		switch cause := recover().(type) {
		case nil:
		case stopped:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	return work(w)
}

// Poll does not return if the context has ended.
func (w *Watch) Poll() {
	if w == nil || w.ctx == nil {
		return
	}
	if err := w.ctx.Err(); err != nil {
		panic(stopped{err})
	}
}

// Step is Poll for one of many small steps, which are counted.
func (w *Watch) Step(count int) {
	if count%pollEvery == pollEvery-1 {
		w.Poll()
	}
}

// NewBuilder returns a Builder of an empty program, under the watch.
func (w *Watch) NewBuilder() *Builder { return newBuilder(0, w) }
