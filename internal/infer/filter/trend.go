package filter

import (
	"math"
	"slices"
)

// trend is a log likelihood along a grid, as a + b·s + c·t of two functions of the parameter. It is all that is known of the
// past's likelihood beyond the grid's ends, where a posterior goes if the evidence changes.
type trend struct {
	terms   func(place float64) (s, t float64) // nil for a constant
	a, b, c float64
}

func (t *trend) at(place float64) float64 {
	if t.terms == nil {
		return t.a
	}
	first, second := t.terms(place)
	return t.a + t.b*first + t.c*second
}

// trendOf passes a trend through the ends and the middle of the points that are possible, with the terms that fit the others
// best. They are a parabola's in the coordinate, or those of an exponential family in its mean, rate, variance, scale or
// chance. So a conjugate likelihood is followed exactly. A trend never curves upwards.
func trendOf(logs []float64, g Grid, p prior) trend {
	possible := func(log float64) bool { return !math.IsInf(log, -1) }
	lo := slices.IndexFunc(logs, possible)
	hi := lo
	for hi+1 < len(logs) && possible(logs[hi+1]) {
		hi++
	}
	best, least := trend{a: logs[lo]}, math.Inf(1)
	middle, _ := p.At(g.Middle)
	for _, family := range []func(u, x float64) (s, t float64){
		func(u, _ float64) (s, t float64) { return u - g.Middle, (u - g.Middle) * (u - g.Middle) },
		func(_, x float64) (s, t float64) { return x - middle, (x - middle) * (x - middle) },
		func(_, x float64) (s, t float64) { return math.Log(x / middle), x / middle },
		func(_, x float64) (s, t float64) { return math.Log(x / middle), middle / x },
		func(_, x float64) (s, t float64) { return math.Log(x / middle), middle * middle / (x * x) },
		func(_, x float64) (s, t float64) { return math.Log(x / middle), -math.Log1p(-x) },
	} {
		t := trend{terms: func(place float64) (s, t float64) {
			x, _ := p.At(g.at(place - gridReach))
			return family(g.at(place-gridReach), x)
		}}
		t.fit(logs, lo, hi)
		misses := 0.0
		for place := lo; place <= hi; place++ {
			misses += math.Abs(logs[place] - t.at(float64(place)))
		}
		if hi-lo >= 2 && misses < least/2 { // the first is safest where none stands out
			best, least = t, misses
		}
	}
	return best
}

// fit solves for the coefficients.
func (t *trend) fit(logs []float64, lo, hi int) {
	middle := (lo + hi) / 2
	s0, t0 := t.terms(float64(lo))
	s1, t1 := t.terms(float64(middle))
	s2, t2 := t.terms(float64(hi))
	share := (s1 - s0) / (s2 - s0)
	t.c = min((logs[middle]-logs[lo]-share*(logs[hi]-logs[lo]))/(t1-t0-share*(t2-t0)), 0)
	t.b = (logs[hi] - logs[lo] - t.c*(t2-t0)) / (s2 - s0)
	t.a = logs[lo] - t.b*s0 - t.c*t0
}
