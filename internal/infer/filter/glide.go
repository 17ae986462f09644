package filter

import (
	"math"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/view"
)

// lane remembers a call that has one outcome, which changes no more than the normal.
type lane struct {
	in      core.Digest // the config
	elapsed float64
	outcome *outcome // nil if the call is not such
	at      []int
	lo      int // the place of the result
}

// Glide is Advance and Observe for a belief with one component that borrows nothing, where that is a step of the Kalman
// filter. It allocates nothing, and changes nothing unless it reports true.
func (f *Filter) Glide(b *Belief, to float64, s Source, value core.Value) (fit Fit, done bool) {
	if len(b.parts) != 1 {
		return fit, false
	}
	c := &b.parts[0]
	f.prior = append(f.prior[:0], c.normal...)
	n, prior := c.dims, f.prior
	for slot := range b.Slots {
		index := b.Slots[slot].Node
		node, elapsed := &f.nodes[index], to-b.Time
		if node.Every > 0 {
			if elapsed = f.elapsed(index, b.Time, to); elapsed > node.Every || elapsed > 0 && !onTick(to, node.Every) {
				return fit, false
			}
		}
		if node.Step == nil || elapsed == 0 {
			continue
		}
		l := &f.lanes[2*index]
		if l.in != c.digest || l.elapsed != elapsed {
			f.find(l, c.config, &call{node: index, purpose: stepping, inputs: f.parents(b, slot, append(f.inputs[:0], slot)), elapsed: elapsed})
		}
		if l.outcome == nil {
			return fit, false
		}
		f.work.splice(prior, prior, n, l.at, &l.outcome.affine, l.outcome.rows, l.lo, l.outcome.rows)
	}
	l := &f.lanes[2*s.Node+1]
	if l.in != c.digest {
		f.find(l, c.config, f.callOf(s))
	}
	if l.outcome == nil {
		return fit, false
	}
	if !b.owned {
		b.parts, b.owned = []component{{c.logWeight, c.config, slices.Clone(c.normal)}}, true
		c = &b.parts[0]
	}
	if fit, done = f.read(c, l, value); done {
		b.Time = to
	}
	return fit, done
}

// read conditions the prior on a reading, and gives a component the result.
func (f *Filter) read(c *component, l *lane, value core.Value) (fit Fit, done bool) {
	o, n := l.outcome, c.dims
	if o.state.value.Slot != 0 && value.IsNumber() {
		mean, variance := f.work.project(f.prior, n, l.at, o.gain)
		residual, total := value.Number-mean-o.offset[0], variance+o.noise[0]
		fit = Fit{LogLikelihood: logNormal(residual, total), Surprise: residual * residual / (2 * total), Numbers: 1}
		if done = math.Abs(fit.LogLikelihood) <= math.MaxFloat64; done {
			copy(c.normal, f.prior)
			f.work.update(c.normal, n, l.at, o.gain, o.noise[0], total, residual)
		}
		return fit, done
	}
	f.posterior = append(f.posterior[:0], f.prior...)
	s := f.weigh(&prediction{config: c.config, outcome: o, at: l.at}, f.posterior, value, true)
	if done = !s.pending && !math.IsInf(s.log, -1); done {
		copy(c.normal, f.posterior)
	}
	return Fit{LogLikelihood: s.log, Surprise: s.squares / 2, Numbers: len(f.leaves)}, done
}

func (f *Filter) find(l *lane, in *config, c *call) {
	*l = lane{in: in.digest, elapsed: c.elapsed, at: in.places(l.at[:0], c.inputs)}
	t, err := f.table(c, in)
	if err != nil || t == nil || len(t.outcomes) != 1 || t.outcomes[0].extra > 0 { // the general path meets any error again
		return
	}
	if o := t.outcomes[0]; c.reads() {
		l.outcome = o
	} else if slot := c.inputs[0]; o.state.digest == in.states[slot].digest {
		l.outcome, l.lo = o, in.first(slot)
	}
}

// Predicted returns what a belief was just before the reading that it has just been given by Glide.
func (f *Filter) Predicted(b *Belief) *Belief {
	before := *b
	before.set([]component{{config: b.parts[0].config, normal: slices.Clone(f.prior)}})
	return &before
}

// CanGlide reports whether a node has no part in what Glide leaves out.
func CanGlide(n *view.Node) bool {
	return n.Abduce == nil && n.Role != view.Parameter && n.Role != view.Tuned
}
