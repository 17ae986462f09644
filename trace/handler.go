package trace

import (
	"errors"
	"fmt"
	"math"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/view"
)

// This file answers a model's choices and factors, as a worker's edit says.

// maxChoices stops a run that never ends before it takes all the memory.
const maxChoices = 1 << 23

func (w *worker) fail(err error) (core.Value, bool) {
	w.failure = err
	return core.Value{}, false
}

// match returns the place of a choice in the old trace, or −1, and notes its name.
func (w *worker) match(name string, kind view.Kind) int {
	old, n, place := w.old, len(w.made.values), w.next
	if place >= len(old.names) || old.names[place] != name {
		place = old.find(name)
	}
	if w.aligned && (place != n || old.kinds[n] != kind) {
		w.aligned, w.names, w.kinds = false, append(w.names[:0], old.names[:n]...), append(w.kinds[:0], old.kinds[:n]...)
	}
	if !w.aligned {
		w.names, w.kinds = append(w.names, name), append(w.kinds, kind)
	}
	if place >= 0 {
		w.next = place + 1
	}
	return place
}

// Choose implements view.Handler.
func (w *worker) Choose(name string, law view.Law) (value core.Value, ok bool) {
	t, kind := w.made, law.Kind()
	if n := len(t.values); n == maxChoices {
		return w.fail(fmt.Errorf("a run made more than %d choices, the last being %q", maxChoices, name))
	} else if n%1024 == 1023 && w.ctx.Err() != nil {
		return w.fail(w.ctx.Err())
	}
	place, fate, given := w.match(name, kind), redraw, -1
	if !w.changed && !w.aligned {
		return w.fail(unsteady("it came to %q in one run and not in the other", name))
	}
	// A mass cannot stand for a density, so a choice that changes from one to the other is a new choice.
	if place >= 0 && w.old.kinds[place].Real() == kind.Real() {
		fate = w.fates[place]
		w.inherited[place] = fate != redraw
	}
	if fate == replace || fate == redraw {
		given = w.given.find(name)
	}
	switch {
	case fate == keep:
		value, ok = w.old.values[place], true
	case fate == consult:
		value, ok = w.answer(place, law)
	case given >= 0:
		value, ok, w.used[given] = w.given.values[given], true, true
	case w.closed:
		w.missing = name
	case law.Flat() && !w.starting:
		return w.fail(fmt.Errorf("%q has no prior to draw from; give it a value, or move it by NUTS, RandomWalk, Gibbs or a proposal", name))
	default:
		value, ok = w.draw(name, law), true
	}
	score := math.Inf(-1)
	if ok {
		value, score = law.Adopt(value)
	}
	if !(score < math.Inf(1)) { // at a pole of the density, which has no probability
		score = math.Inf(-1)
	}
	if fate == redraw && given < 0 {
		w.drawn += score
	}
	if w.changed = w.changed || fate != keep; !w.changed && !near(score, w.old.scores[place], replayTolerance) {
		return w.fail(unsteady("the distribution of %q changed", name))
	}
	t.values, t.scores, t.score = append(t.values, value), append(t.scores, score), t.score+score
	return value, t.possible()
}

func (w *worker) draw(name string, law view.Law) core.Value {
	if w.lent == nil {
		return law.Draw(w.random)
	}
	name = loanName(name, law.Kind())
	if place := w.lent.find(name); place >= 0 {
		return w.lent.values[place]
	}
	value := law.Draw(w.random)
	w.lent.add(name, value)
	return value
}

// loanName tells a continuous choice from a discrete one of the same name.
func loanName(name string, kind view.Kind) string {
	if kind.Real() {
		return name
	}
	return "\x00" + name
}

// Weigh implements view.Handler.
func (w *worker) Weigh(logWeight float64) bool {
	if math.IsInf(logWeight, 1) {
		w.failure = errors.New("a factor of the model is infinite")
	}
	w.factors, w.made.score = w.factors+logWeight, w.made.score+logWeight
	return w.failure == nil && w.made.possible()
}
