package ep

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/hunch/hunch/internal/families/expo"
)

// crutch is a message that stands in for those that a belief has yet to receive.
type crutch struct {
	variable int
	natural  []float64
}

// A gamma distribution whose shape is below vagueShape spans many orders of magnitude, and messages that begin from it
// can settle far from the posterior. A narrow start adds firstShape to it for one sweep.
const vagueShape, firstShape = 0.4, 2

// vagueScale is well beyond the size of anything that the model observes.
func (g *graph) vagueScale() float64 {
	largest := 0.0
	for _, s := range g.sites {
		s.lines(func(l line) { largest = max(largest, math.Abs(l.offset)) })
	}
	return 30 * (1 + largest)
}

// prop makes every belief proper that its prior's first message will not. With random numbers it also nudges the discrete
// beliefs, since the parts of a mixture would otherwise stay alike.
func (g *graph) prop(r *rand.Rand, narrow bool) (crutches []crutch) {
	scale := g.vagueScale()
	for _, b := range g.blocks {
		for vague := 0.0; !b.refresh(g, vague) && vague < math.MaxFloat64; {
			vague = max(1e3*vague, 1/(scale*scale))
		}
	}
	for v, b := range g.beliefs {
		var natural []float64
		g.room.used = 0
		switch family := b.family.(type) {
		case nil:
			if prior, ok := g.definer[v].(*ray); g.blockOf[v] == nil && (!ok || prior.shape != bell) {
				natural = []float64{1 / (scale * scale), 0}
			}
		case expo.Categorical:
			for k := 0; r != nil && g.states[v] < 0 && k < int(family); k++ {
				natural = append(natural, r.NormFloat64())
			}
		case expo.Gamma, expo.Dirichlet:
			if own := g.natural(v); math.IsNaN(g.logMass(family, own)) {
				for _, power := range own {
					natural = append(natural, max(-power, 0))
				}
				if family == (expo.Gamma{}) {
					natural[1] = -max(own[1], 0) - 1/scale
				}
			} else if shape := own[0] + 1; narrow && family == (expo.Gamma{}) && shape < vagueShape {
				natural = []float64{firstShape, firstShape * own[1] / shape} // about the same mean
			}
		}
		if natural != nil {
			crutches = append(crutches, crutch{v, natural})
			floats.Add(g.state[b.at:][:len(natural)], natural)
		}
	}
	return crutches
}

// unprop takes away the crutches that are no longer needed, and computes the blocks afresh. It returns the rest, and a
// variable that still has one or else −1.
func (g *graph) unprop(crutches []crutch) (left []crutch, propped int) {
	propped = -1
	for _, c := range crutches {
		g.room.used = 0
		b := g.beliefs[c.variable]
		own := g.state[b.at:][:len(c.natural)]
		without := floats.SubTo(g.room.take(len(own)), own, c.natural)
		if b.family == nil && without[0] > flatShare*own[0] || b.family != nil && !math.IsNaN(g.logMass(b.family, without)) {
			copy(own, without)
		} else {
			left, propped = append(left, c), c.variable
		}
	}
	for _, b := range g.blocks {
		if !b.refresh(g, 0) {
			b.refresh(g, b.vague)
			propped = b.variables[0]
		}
	}
	return left, propped
}
