package sweep

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hunch/hunch/internal/form"
)

// adoptNoises gives a block each scale of so few rows that the members can all but fit them, as in a regression with
// more predictors than rows. The residuals then pin the scale, and the scale the residuals, so in turn they would only creep.
func (b *block) adoptNoises(p *Plan, others []update) {
	for _, u := range others {
		s, is := u.(*scalar)
		if !is || s.Kind != form.Real || s.inAtom || len(s.spreads) == 0 || len(s.forks) > 0 {
			continue
		}
		rows, fitters := 0, 0
		for _, pool := range s.bells {
			rows, fitters = rows+len(p.bells[pool].rows), max(fitters, len(p.bells[pool].slots))
		}
		fits := func(member *scalar) bool { return slices.Contains(member.bells, s.bells[0]) }
		if rows > 0 && rows <= 2*min(fitters, len(b.members)) && slices.ContainsFunc(b.members, fits) {
			b.noises = append(b.noises, s)
		}
	}
}

// moveNoise takes a slice step with the members integrated out. They must be drawn again before anything reads them.
func (b *block) moveNoise(c *chain, s *scalar) {
	link, x := linkOf(s.Lo, s.Hi), c.point[s.First]
	logDensity := func(u float64) float64 {
		c.set(s.variable, link.At(u))
		factor, pull := b.condition(c)
		if factor == nil {
			return math.Inf(-1)
		}
		total := floats.Dot(pull, pull) / 2
		for _, diagonal := range b.starts[:len(pull)] {
			total -= math.Log(factor[diagonal])
		}
		return possible(total + link.LogSlope(u) + c.density(&s.touching))
	}
	if from := link.Inverse(x); logDensity(from) > math.Inf(-1) {
		x = link.At(c.slice(s.First, from, logDensity))
	}
	c.set(s.variable, x)
}
