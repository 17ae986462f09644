package sweep

import (
	"math"

	"github.com/hunch/hunch/internal/graph/unroll"
)

// linkOf maps the real line to an interval.
func linkOf(lo, hi float64) unroll.Link {
	switch below, above := !math.IsInf(lo, 0), !math.IsInf(hi, 0); {
	case below && above:
		return unroll.Link{Curve: unroll.Logistic, Offset: lo, Factor: hi - lo}
	case below:
		return unroll.Link{Curve: unroll.Exponential, Offset: lo, Factor: 1}
	case above:
		return unroll.Link{Curve: unroll.Exponential, Offset: hi, Factor: -1}
	}
	return unroll.Link{Curve: unroll.Line, Factor: 1}
}

// slice takes a step of slice sampling. From far in a tail, one step may overshoot by as much, and neighbours would follow.
// So a chain that has resumed steps again after a steep rise, which hardly ever happens in the posterior.
func (c *chain) slice(element int32, from float64, logDensity func(float64) float64) float64 {
	const steep, mostRepeats = 6, 20
	to, rise := c.sliceOnce(element, from, logDensity)
	for repeat := 0; c.resumed && rise > steep && repeat < mostRepeats; repeat++ {
		to, rise = c.sliceOnce(element, to, logDensity)
	}
	return to
}

// sliceOnce has stepping out and shrinkage (Neal, 2003). Its width, which is kept for each element of the point, adapts
// only in warm-up.
func (c *chain) sliceOnce(element int32, from float64, logDensity func(float64) float64) (to, rise float64) {
	const mostSteps, mostShrinks = 32, 200
	width := &c.widths[element]
	height := logDensity(from)
	level := height - c.r.ExpFloat64()
	if math.IsInf(from, 0) { // it has rounded to a bound
		return from, 0
	}
	left := from - *width*c.r.Float64()
	right, leftward := left+*width, c.r.IntN(mostSteps)
	for steps := leftward; steps > 0 && logDensity(left) > level; steps-- {
		left -= *width
	}
	for steps := mostSteps - 1 - leftward; steps > 0 && logDensity(right) > level; steps-- {
		right += *width
	}
	for range mostShrinks {
		to = left + (right-left)*c.r.Float64()
		if there := logDensity(to); there > level {
			if c.adapting {
				*width = min(0.85**width+0.15*4*math.Abs(to-from), 1e100)
			}
			return to, there - height
		} else if to < from {
			left = to
		} else {
			right = to
		}
	}
	return from, 0
}
