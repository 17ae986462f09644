package filter

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/view"
	"github.com/hunch/hunch/internal/wire"
)

// Input names one key's input node. An input is certain, so it is in no belief: programs read it from its timeline.
type Input struct {
	Node int
	Key  string
}

// Timeline is the latest changes of an input, in order of time. It is replaced, and never changed.
type Timeline struct {
	changes []change
	cut     bool // earlier ones have been dropped
}

type change struct {
	time  float64
	state *state
}

// Len counts the changes.
func (t Timeline) Len() int { return len(t.changes) }

// Time is that of a change.
func (t Timeline) Time(i int) float64 { return t.changes[i].time }

func (t Timeline) upTo(time float64) int {
	return sort.Search(len(t.changes), func(i int) bool { return t.changes[i].time > time })
}

// Has reports whether a change is known.
func (t Timeline) Has(time float64, value core.Value) bool {
	i := t.upTo(time)
	return i > 0 && t.changes[i-1].time == time && Digest(t.changes[i-1].state.value) == Digest(value)
}

// With adds a change, which follows any at the same time. Only the newest timeline may be added to.
func (t Timeline) With(time float64, value core.Value) Timeline {
	i := t.upTo(time)
	if i < len(t.changes) {
		t.changes = slices.Clip(t.changes)
	}
	t.changes = slices.Insert(t.changes, i, change{time, newState(value, 0, Rival{}, placed)})
	return t
}

// Since drops the changes that no later time needs.
func (t Timeline) Since(time float64) Timeline {
	if i := t.upTo(time) - 1; i > 0 {
		return Timeline{t.changes[i:], true}
	}
	return t
}

// InputOf names the input that a node is for a key.
func (f *Filter) InputOf(node int, key string) Input {
	if f.nodes[node].Kind == "" {
		key = ""
	}
	return Input{node, key}
}

// given returns an input's state at a time, and the time of its next change. Before all time it is as it began.
func (f *Filter) given(in Input, time float64) (_ *state, until float64) {
	t := f.Timelines[in]
	i, until := t.upTo(time), math.Inf(1)
	if i < len(t.changes) {
		until = t.changes[i].time
	}
	if i == 0 && (!t.cut || math.IsInf(time, -1)) {
		return newState(f.nodes[in.Node].Initial, 0, Rival{}, placed), until
	}
	return t.changes[max(i-1, 0)].state, until
}

// bind gives a call a parent: the state in a slot, or else an input's at a time.
func (f *Filter) bind(c *call, parent, slot int, key string, time float64) {
	if f.nodes[parent].Role == view.Input {
		s, _ := f.given(f.InputOf(parent, key), time)
		c.given = append(c.given, s)
		slot = -len(c.given)
	}
	c.inputs = append(c.inputs, slot)
}

// nextChange is the first time after the belief's at which an input of some slot's node changes.
func (f *Filter) nextChange(b *Belief, slot int) float64 {
	next := math.Inf(1)
	for _, parent := range f.nodes[b.Slots[slot].Node].Parents {
		if f.nodes[parent].Role == view.Input {
			_, until := f.given(f.InputOf(parent, b.keyOf(slot)), b.Time)
			next = min(next, until)
		}
	}
	return next
}

// SummariseInput describes one at a time.
func (f *Filter) SummariseInput(in Input, time float64) []Summary {
	s := summariser{Filter: f}
	given, _ := f.given(in, time)
	s.add("", given.value, 1, nil)
	return s.finish(true)
}

// Inputs lists those that have a timeline, in order.
func (f *Filter) Inputs() []Input {
	return slices.SortedFunc(maps.Keys(f.Timelines), func(a, b Input) int { return cmp.Or(a.Node-b.Node, cmp.Compare(a.Key, b.Key)) })
}

// WriteInputs stores the timelines.
func (f *Filter) WriteInputs(w *wire.Writer) {
	w.Int(len(f.Timelines))
	for _, in := range f.Inputs() {
		t := f.Timelines[in]
		w.Int(in.Node).Text(in.Key).Bool(t.cut).Int(len(t.changes))
		for _, c := range t.changes {
			WriteValue(w.Float(c.time), c.state.value)
		}
	}
}

// ReadInputs is the inverse of that.
func (f *Filter) ReadInputs(r *wire.Reader) {
	for range r.Len() {
		in, t := Input{r.Below(len(f.nodes)), r.Text()}, Timeline{cut: r.Bool()}
		for range r.Len() {
			t = t.With(r.Float(), ReadValue(r))
		}
		f.Timelines[in] = t
	}
}
