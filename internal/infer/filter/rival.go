package filter

import (
	"cmp"
	"math"
	"slices"

	"github.com/hunch/hunch/internal/core"
)

const (
	maxRivals = 4    // abduced hypotheses about one node
	refuted   = 1e-8 // the weight under which any hypothesis is dropped
	// After probation, an abduced hypothesis must have a few times the weight with which it could be drawn again.
	probation = 30
	earned    = 3
)

// Rival names a hypothesis about a node, which its later states inherit. The zero Rival is the node's own program.
type Rival struct {
	Born  int64   // how much evidence its belief had had, from 1
	Since float64 // the time
}

func (r Rival) digest() core.Digest {
	return core.Digest{}.WithWord(uint64(r.Born)).WithWord(math.Float64bits(r.Since))
}

// Abduce gives each of some slots the chance that its state has just been drawn anew, by the node's program for that.
// Descendants that have such a program follow it.
func (f *Filter) Abduce(b *Belief, slots []int, rival Rival) error {
	var added []component
	rest := 1.0
	for _, slot := range slots {
		b.dropRivals(slot, func(rank int, _ Weighed) bool { return rank >= maxRivals-1 })
	}
	for _, slot := range slots {
		other := b.Clone()
		other.Seed = b.nextSeed() + 1
		if err := f.redraw(other, slot, rival); err != nil {
			return err
		}
		chance := f.nodes[b.Slots[slot].Node].Chance
		rest, b.Exact = rest*(1-chance), b.Exact && other.Exact
		for _, c := range other.parts {
			c.logWeight += math.Log(chance)
			added = append(added, c)
		}
	}
	for _, c := range b.parts {
		c.logWeight += math.Log(rest)
		added = append(added, c)
	}
	_, err := b.settle(added)
	if err == nil {
		f.reduce(b, 2)
	}
	return err
}

func (f *Filter) redraw(b *Belief, first int, rival Rival) error {
	changed := make([]bool, len(b.Slots))
	for slot := first; slot < len(b.Slots); slot++ {
		s := b.Slots[slot]
		if s.Borrowed() || s.Frozen {
			continue
		}
		c := f.callAt(b, slot, abducing, b.Time)
		if changed[slot] = slot == first || slices.ContainsFunc(c.inputs, func(i int) bool { return i >= 0 && changed[i] }); changed[slot] && f.nodes[s.Node].Abduce != nil {
			c.rival = rival
			if err := f.move(b, slot, c); err != nil {
				return err
			}
			rival = Rival{}
		}
	}
	return nil
}

// Weighed is a hypothesis with its probability.
type Weighed struct {
	Rival
	Weight float64
}

// Rivals lists the hypotheses about a slot, the likeliest first.
func (b *Belief) Rivals(slot int) (all []Weighed) {
	for _, c := range b.parts {
		rival := c.states[slot].rival
		i := slices.IndexFunc(all, func(w Weighed) bool { return w.Rival == rival })
		if i < 0 {
			i, all = len(all), append(all, Weighed{Rival: rival})
		}
		all[i].Weight += math.Exp(c.logWeight)
	}
	slices.SortStableFunc(all, func(a, b Weighed) int { return cmp.Compare(b.Weight, a.Weight) })
	return all
}

// Given returns a belief under one hypothesis about a slot.
func (b *Belief) Given(slot int, rival Rival) *Belief {
	given := b.Clone()
	given.keepIf(func(c component) bool { return c.states[slot].rival == rival })
	return given
}

// keepIf needs some component to pass.
func (b *Belief) keepIf(passes func(component) bool) {
	_, _ = b.settle(slices.DeleteFunc(slices.Clone(b.parts), func(c component) bool { return !passes(c) }))
}

// Refute drops the hypotheses that have lost, once a belief has had some amount of evidence.
func (f *Filter) Refute(b *Belief, evidence int64) {
	for slot, s := range b.Slots {
		if node := &f.nodes[s.Node]; node.Abduce != nil && !s.Borrowed() && !s.Frozen {
			b.dropRivals(slot, func(_ int, w Weighed) bool {
				return w.Weight < refuted || w.Born > 0 && evidence-w.Born > probation && w.Weight < earned*node.Chance
			})
		}
	}
}

// dropRivals is told of each hypothesis with its rank among the abduced ones, or −1. It keeps the likeliest in any case.
func (b *Belief) dropRivals(slot int, loses func(rank int, w Weighed) bool) {
	var lost []Rival
	abduced := 0
	for i, w := range b.Rivals(slot) {
		rank := -1
		if w.Born > 0 {
			rank, abduced = abduced, abduced+1
		}
		if i > 0 && loses(rank, w) {
			lost = append(lost, w.Rival)
		}
	}
	if lost != nil {
		b.keepIf(func(c component) bool { return !slices.Contains(lost, c.states[slot].rival) })
		b.Exact = false
	}
}
