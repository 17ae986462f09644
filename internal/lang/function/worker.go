package function

import (
	"iter"
	"math"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/families/builtin"
	"github.com/hunch/hunch/internal/lang/native"
	"github.com/hunch/hunch/internal/source"
	"github.com/hunch/hunch/internal/view"
)

// stop is where a run has come to a choice or to its end. With those before it, it is the run's history.
type stop struct {
	before *stop
	answer core.Value // to the choice before
	terms  []float64  // the factors since then
	event  view.Event

	site   *site // of a choice, which has a law
	law    law
	result core.Value // Nil until it is needed

	factors int // in all, with the terms
	depth   int // how many stops are before it
	saved   bool
}

// worker is a coroutine that calls the function again and again. A Go stack cannot be copied, so to take up a saved
// run it replays the answers, and checks on the way that the function does what it did before.
type worker struct {
	caller
	x     *execution
	next  func() (struct{}, bool)
	end   func()
	yield func(struct{}) bool

	at    *stop   // the choice at which it waits; nil if that is of no more use
	path  []*stop // to replay
	step  int     // in the path
	term  int     // in that step
	into  *stop   // to fill in once the path is done, or nil to wait at its end
	order order
	err   error       // that ended the last call
	where native.Site // the answer to locate
}

// order is what a worker is to do when it wakes.
type order uint8

const (
	proceed order = iota
	restart
	locate
)

func newWorker(x *execution) *worker {
	w := &worker{caller: caller{session: x.session}, x: x}
	w.handler = w
	w.next, w.end = iter.Pull(func(yield func(struct{}) bool) {
		for w.yield = yield; w.order == restart; {
			w.order, w.step, w.term = proceed, 0, 0
			w.keepsLaws = len(w.path) == 0
			if err := w.call(x.f); w.order != restart && w.yield != nil {
				w.finish(err)
				w.wait()
			}
		}
	})
	return w
}

// wait hands control back, and reports whether the run is to go on.
func (w *worker) wait() bool {
	for w.yield(struct{}{}) {
		if w.order != locate {
			return w.order == proceed
		}
		w.where, w.order = userSite(), proceed
	}
	w.yield = nil
	return false
}

// follow starts a call that replays the history of a stop, which may be nil.
func (w *worker) follow(last, into *stop) {
	w.path = w.path[:0]
	if last != nil {
		w.path = append(w.path, make([]*stop, last.depth+1)...)
	}
	for s := last; s != nil; s = s.before {
		w.path[s.depth] = s
	}
	w.into, w.order, w.err = into, restart, nil
	w.next()
}

func (w *worker) replays() bool { return w.step < len(w.path) }

func (w *worker) choose(s *site, l *law) (core.Value, error) {
	w.x.work += 2
	if !w.replays() {
		w.x.work += 4
		w.into.event, w.into.site, w.into.law = view.Chooses, s, *l
	} else if err := w.compare(s, l); err != nil {
		return core.Value{}, err
	} else if w.step, w.term = w.step+1, 0; w.replays() {
		return w.path[w.step].answer, nil
	} else if w.keepsLaws = true; w.into != nil {
		return w.into.answer, nil
	}
	if !w.wait() {
		return core.Value{}, errStopped
	}
	return w.into.answer, nil
}

func (w *worker) weigh(logWeight float64) error {
	if w.x.work++; !w.replays() {
		w.into.terms = append(w.into.terms, logWeight)
	} else if old := w.path[w.step]; w.term == len(old.terms) {
		return w.differs("this weighs the run, where an earlier one came to %s", old.describe())
	} else if w.term++; logWeight != old.terms[w.term-1] {
		return w.differs("this has the log weight %v, but had %v", logWeight, old.terms[w.term-1])
	}
	if math.IsInf(logWeight, -1) {
		if x := w.x; w.factors > x.blamedFactor {
			x.blamed, x.blamedFactor = userSite(), w.factors
		}
		return errStopped
	}
	return nil
}

// finish notes how a call has ended.
func (w *worker) finish(err error) {
	switch stopped := err == errStopped; { //nolint:errorlint // nothing wraps it
	case err != nil && !stopped:
		w.err = err
	case !w.replays() && stopped:
		w.into.event = view.Impossible
	case !w.replays():
		w.into.event = view.Returns
	case !stopped:
		w.err = w.compareEnd()
	}
}

func (s *stop) describe() string {
	if s.event == view.Chooses {
		return s.site.String()
	}
	return "its end"
}

func (w *worker) compare(s *site, l *law) error {
	old := w.path[w.step]
	switch {
	case w.term < len(old.terms):
		return w.differs("this run comes to %s, where an earlier one came to an observation or a factor", s)
	case old.event != view.Chooses || old.site.address != s.address:
		return w.differs("this run comes to %s, where an earlier one came to %s", s, old.describe())
	case old.law.member != l.member || (l.other != nil || old.law.other != nil) && !w.sameLaw(old.law.other, l.other):
		return w.differs("the distribution of %s is not what it was", s)
	}
	return nil
}

// sameLaw compares a user's distributions only in an audit, and by their scores, since they may hold functions.
func (w *worker) sameLaw(old, now core.Law) bool {
	oldPlaces, was := old.(*builtin.Places)
	if places, is := now.(*builtin.Places); is || was {
		return is && was && places.Equal(*oldPlaces)
	} else if old == nil || now == nil || !w.audits || w.step+1 == len(w.path) {
		return old != nil && now != nil
	}
	v := w.path[w.step+1].answer
	return old.Score(nil, v).Number == now.Score(nil, v).Number
}

func (w *worker) compareEnd() error {
	old := w.path[w.step]
	if old.event != view.Returns || w.term < len(old.terms) {
		return w.differs("it has returned sooner than it did before")
	}
	record := old.result.Object.(*core.Record)
	for i, v := range w.variables {
		if i == len(record.Items) || record.Keys.Names[i] != v.name {
			return w.differs("it records %s where it did not before", v.site)
		} else if !v.incomparable && !v.value.Identical(record.Items[i]) && w.x.Digest(v.value) != w.x.Digest(record.Items[i]) {
			return w.differs("the value of %s is not what it was", v.site)
		}
	}
	if len(w.variables) < len(record.Items) {
		return w.differs("it no longer records %q", record.Keys.Names[len(w.variables)])
	}
	return nil
}

func (w *worker) differs(format string, args ...any) *source.Error {
	return w.errorf("the function is not determined by its choices: "+format, args...).WithHint(
		"Look for random numbers that are not the Run's, the time, the order of a map, or a change to something that outlives the call.")
}
