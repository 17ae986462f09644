package posterior

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestParetoSmoothFindsTheShape(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, k := range []float64{-0.4, 0.2, 0.7, 1.5} {
		weights := make([]float64, 40000)
		for i := range weights {
			weights[i] = 900 + math.Log(math.Expm1(k*r.ExpFloat64())/k)
		}
		raw := slices.Clone(weights)
		if got := ParetoSmooth(weights); math.Abs(got-k) > 4*(1+k)/math.Sqrt(600)+0.02 {
			t.Errorf("a shape of %v is estimated as %v", k, got)
		}
		changed := 0
		for i := range raw {
			if raw[i] != weights[i] {
				changed++
			}
		}
		if changed < 590 || changed > 600 || slices.Max(weights) > slices.Max(raw) {
			t.Errorf("with a shape of %v, %d weights changed, and the greatest from %v to %v", k, changed, slices.Max(raw), slices.Max(weights))
		}
	}
}

func TestParetoSmoothWithNoTail(t *testing.T) {
	if k := ParetoSmooth(make([]float64, 100)); !math.IsInf(k, -1) {
		t.Errorf("equal weights have a shape of %v", k)
	}
	for _, weights := range [][]float64{nil, {1, 2, 3}, slices.Repeat([]float64{math.Inf(-1)}, 100)} {
		if k := ParetoSmooth(weights); !math.IsInf(k, 1) {
			t.Errorf("%v have a shape of %v", weights, k)
		}
	}
}
