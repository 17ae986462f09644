package trace

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/source"
	"github.com/hunch/hunch/internal/view"
)

// maxChoices stops a run that never ends before it takes all the memory.
const maxChoices = 1 << 23

// fate is what a run does with a choice of the old trace.
type fate uint8

const (
	keep    fate = iota // its value
	replace             // it by a given value
	redraw              // it from its distribution
	consult             // the worker's answer function
)

// worker runs a model as an edit of an old trace. Every operation and kernel is made of that: call begin, say what
// is to change, and call run. One goroutine uses it.
type worker struct {
	model   *Model
	runner  view.Runner
	layouts layouts
	spares  []*Trace
	empty   *Trace

	old    *Trace
	fates  []fate     // of the old choices
	given  assignment // for those to replace, and for new ones
	answer func(place int, law view.Law) (core.Value, bool)
	lent   *assignment // values that new choices take before any are drawn; it gains those that are
	rules

	drawn     float64 // the sum of the scores of the values that were drawn
	inherited []bool  // for each old choice: it was made again, and not redrawn
	used      []bool  // for each given value
	factors   float64 // the sum of their logs

	ctx     context.Context
	random  *rand.Rand
	made    *Trace
	next    int  // the old choice that is expected
	aligned bool // the choices so far are the old ones; otherwise they are in names and kinds
	names   []string
	kinds   []view.Kind
	missing string // the choice at which a closed run stopped
	failure error
}

// rules vary a run.
type rules struct {
	changed  bool // the run need no longer repeat the old one
	closed   bool // nothing may be drawn: a run that would is impossible
	starting bool // a choice with no prior may be drawn all the same
}

// begin starts an edit that keeps every choice of a trace.
func (w *worker) begin(old *Trace) {
	w.old, w.answer, w.lent, w.rules = old, nil, nil, rules{changed: old.model != w.model}
	w.fates = zeroed(w.fates, len(old.values))
	w.given.clear()
}

// beginAfresh starts an edit of nothing.
func (w *worker) beginAfresh() {
	if w.empty == nil {
		w.empty = nothing()
	}
	w.begin(w.empty)
	w.changed = true
}

// nothing returns a trace of no model, with no choices.
func nothing() *Trace { return &Trace{layout: &layout{}} }

func zeroed[T any](buffer []T, length int) []T { return append(buffer[:0], make([]T, length)...) }

func (w *worker) give(name string, value core.Value) {
	if place := w.old.find(name); place >= 0 {
		w.fates[place] = replace
	}
	w.given.add(name, value)
}

func (w *worker) giveAt(place int, value core.Value) {
	w.fates[place] = replace
	w.given.add(w.old.names[place], value)
}

// recycle takes back a trace that no user has seen.
func (w *worker) recycle(t *Trace) { w.spares = append(w.spares, t) }

func (w *worker) blank() *Trace {
	if n := len(w.spares) - 1; n >= 0 {
		t := w.spares[n]
		*t, w.spares = Trace{model: w.model, values: t.values[:0], scores: t.scores[:0]}, w.spares[:n]
		return t
	}
	n := len(w.old.values)
	return &Trace{model: w.model, values: make([]core.Value, 0, n), scores: make([]float64, 0, n)}
}

// run makes the edit. An impossible run stops as soon as it is known to be.
func (w *worker) run(ctx context.Context, r *rand.Rand) (*Trace, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	t, old := w.blank(), w.old
	w.ctx, w.random, w.made, w.next, w.aligned, w.missing, w.failure = ctx, r, t, 0, true, "", nil
	w.drawn, w.factors = 0, 0
	w.inherited, w.used = zeroed(w.inherited, len(old.values)), zeroed(w.used, len(w.given.names))
	err := w.runner.Run(ctx, w)
	switch n := len(t.values); {
	case w.failure != nil:
		return nil, w.failure
	case err != nil:
		return nil, err
	case !w.changed && (n != len(old.values) || !near(t.score, old.score, replayTolerance)):
		return nil, unsteady("its log density was %v and then %v", old.score, t.score)
	case w.aligned && n == len(old.values):
		t.layout = old.layout
	case w.aligned:
		w.names, w.kinds = append(w.names[:0], old.names[:n]...), append(w.kinds[:0], old.kinds[:n]...)
		fallthrough
	default:
		if !t.possible() {
			t.layout = &layout{names: slices.Clone(w.names), kinds: slices.Clone(w.kinds)}
		} else if t.layout, err = w.layouts.of(w.names, w.kinds); err != nil {
			return nil, err
		}
	}
	if t.seed = old.seed; r != nil {
		t.seed = r.Uint64()
	}
	return t, nil
}

// replayTolerance allows for sums in another order.
const replayTolerance = 1e-9

func near(a, b, tolerance float64) bool {
	return a == b || math.Abs(a-b) <= tolerance*(1+min(math.Abs(a), math.Abs(b)))
}

func unsteady(format string, args ...any) error {
	return fmt.Errorf("the model is not a function of its choices: with the same choices %s; "+
		"look for other random numbers, the clock, the order of a map, or state that outlives a run", fmt.Sprintf(format, args...))
}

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

// weight is the log of p(new) / (p(old) q(drawn)), after a run.
func (w *worker) weight() float64 {
	if !w.made.possible() {
		return math.Inf(-1)
	}
	return w.made.score - w.old.score - w.drawn
}

// forgotten is the sum of the scores of the old choices that the run redrew or did not make: the log probability
// that the move back would draw them again.
func (w *worker) forgotten() (sum float64) {
	for place, inherited := range w.inherited {
		if !inherited {
			sum += w.old.scores[place]
		}
	}
	return sum
}

// unused is the error for a given value that a possible run did not ask for.
func (w *worker) unused() error {
	if i := slices.Index(w.used, false); i >= 0 && w.made.possible() {
		return noChoice(w.given.names[i], w.made.names)
	}
	return nil
}

func noChoice(name string, names []string) error {
	return fmt.Errorf("the run makes no choice %q; %s", name, source.Plain(source.Suggest(name, names)))
}

// result runs a possible trace again for its variables, which also checks that the model repeats itself.
func (w *worker) result(ctx context.Context, t *Trace, r *rand.Rand) (*core.Record, error) {
	w.begin(t)
	again, err := w.run(ctx, nil)
	if err != nil {
		return nil, err
	}
	w.recycle(again)
	variables, err := w.runner.Result(ctx, r)
	if err != nil {
		return nil, err
	}
	return variables.Object.(*core.Record), nil
}

// revalue runs a trace again with some choices answered by a function. It is impossible unless it makes the same choices.
func (w *worker) revalue(ctx context.Context, r *rand.Rand, old *Trace, places []int, answer func(int, view.Law) (core.Value, bool)) (*Trace, error) {
	w.begin(old)
	w.answer, w.closed = answer, true
	for _, place := range places {
		w.fates[place] = consult
	}
	t, err := w.run(ctx, r)
	if err == nil && t.layout != old.layout {
		t.score = math.Inf(-1)
	}
	return t, err
}
