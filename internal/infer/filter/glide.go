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

// Glide is Advance and Observe for a belief with one component that borrows nothing and has no inputs, where that is a step of the Kalman
// filter. It allocates nothing, and changes nothing unless it reports true.
func (f *Filter) Glide(b *Belief, to float64, s *Source, value *core.Value, fit *Fit) bool {
	if len(b.parts) != 1 {
		return false
	} else if !b.owned {
		b.parts, b.owned = []component{{b.parts[0].logWeight, b.parts[0].config, slices.Clone(b.parts[0].normal), false}}, true
	}
	c := &b.parts[0]
	if len(f.prior) != len(c.normal) {
		f.prior = slices.Grow(f.prior[:0], len(c.normal))[:len(c.normal)]
	}
	n, prior := c.dims, f.prior
	copy(prior, c.normal)
	for slot := range b.Slots {
		index := b.Slots[slot].Node
		node, elapsed := &f.nodes[index], to-b.Time
		if node.Every > 0 {
			if elapsed = f.elapsed(index, b.Time, to); elapsed > node.Every || elapsed > 0 && !onTick(to, node.Every) {
				return false
			}
		}
		if node.Step == nil || elapsed == 0 {
			continue
		}
		l := &f.lanes[2*index]
		if l.in != c.digest || l.elapsed != elapsed {
			f.find(l, c.config, f.stepTo(b, slot, to, elapsed))
		}
		if o := l.outcome; o == nil {
			return false
		} else if gain, scalar := o.scalar(n); scalar {
			prior[0], prior[1] = o.rows[0].offset+gain*prior[0], gain*gain*prior[1]+o.noise[0]
		} else {
			f.work.splice(prior, prior, n, l.at, &o.affine, len(o.rows), l.lo, len(o.rows))
		}
	}
	l := &f.lanes[2*s.Node+1]
	if l.in != c.digest {
		f.find(l, c.config, f.callOf(*s, to))
	}
	if l.outcome == nil || !f.read(c, l, value, fit) {
		return false
	}
	b.Time = to
	return true
}

// scalar reports whether the outcome is of one number, from a normal of n = 1. Loops would take most of the time there.
func (o *outcome) scalar(n int) (gain float64, is bool) {
	if n != 1 || len(o.rows) != 1 || len(o.rows[0].entries) != 1 {
		return 0, false
	}
	return o.rows[0].entries[0].gain, true
}

// read conditions the prior on a reading, and gives a component the result.
func (f *Filter) read(c *component, l *lane, value *core.Value, fit *Fit) bool {
	o := l.outcome
	if gain, scalar := o.scalar(c.dims); scalar && o.state.value.Scalar && value.IsNumber() {
		mean, variance := f.prior[0], f.prior[1]
		residual, total := value.Number-o.rows[0].offset-gain*mean, gain*gain*variance+o.noise[0]
		fit.LogLikelihood, fit.Surprise = logNormal(residual, total), residual*residual/(2*total)
		if !(math.Abs(fit.LogLikelihood) <= math.MaxFloat64) {
			return false
		}
		c.normal[0], c.normal[1] = mean+gain*variance/total*residual, variance/total*o.noise[0]
		return true
	}
	f.posterior = append(f.posterior[:0], f.prior...)
	s := f.weigh(&prediction{config: c.config, outcome: o, at: l.at}, f.posterior, *value, true)
	if s.pending || math.IsInf(s.log, -1) {
		return false
	}
	copy(c.normal, f.posterior)
	fit.LogLikelihood, fit.Surprise = s.log, s.squares/2
	return true
}

func (f *Filter) find(l *lane, in *config, c *call) {
	l.in, l.elapsed, l.outcome, l.at = in.digest, c.elapsed, nil, in.places(l.at[:0], c.inputs)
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
