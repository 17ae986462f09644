package function

import (
	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/families/builtin"
	"github.com/hunch/hunch/internal/source"
	"github.com/hunch/hunch/internal/view"
)

// This file checks that a function is determined by its choices.

// audits is how often to replay a run that has just ended, since a method may replay none. The first are replayed
// several times, because there may be no others, and a small map is often walked in the same order twice.
func (x *execution) audits(event view.Event) int {
	switch x.ended[event]++; {
	case x.ended[event] <= 4:
		return 12
	case x.ended[event] <= 32 || x.ended[event]%128 == 0:
		return 1
	}
	return 0
}

// audit replays the present run, which its worker has just made.
func (x *execution) audit(times int) error {
	if times == 0 {
		return nil
	} else if x.at.event == view.Returns {
		x.Result()
	}
	w, work := x.worker, x.work
	for w.audits = true; times > 0 && w.err == nil; times-- {
		w.follow(x.at, nil)
	}
	w.audits, w.at, x.work = false, nil, work
	return w.err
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
	return undetermined(w.errorf(format, args...))
}

func undetermined(err *source.Error) *source.Error {
	err.Message = "the function is not determined by its choices: " + err.Message
	return err.WithHint("Look for random numbers that are not the Run's, the time, the order of a map, or a change to something that outlives the call.")
}
