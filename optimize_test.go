package hunch_test

import (
	"math"
	"testing"

	"github.com/hunch/hunch"
	"github.com/hunch/hunch/dist"
)

func TestOptimizeServesAGoFunction(t *testing.T) {
	model := hunch.Func(func(r *hunch.Run) float64 {
		rate, mean := hunch.Sample(r, "rate", dist.Gamma(2, 1)), hunch.Sample(r, "mean", dist.Normal(0, 10))
		hunch.Observe(r, dist.Poisson(rate), 4)
		hunch.Observe(r, dist.Normal(mean, 0.1), 7)
		if hunch.Sample(r, "odd", dist.Bernoulli(0.2)) {
			r.Factor(math.Log(4))
		}
		return rate
	})
	result := answerTo(model, hunch.Question{Method: "optimize", Seed: 1})
	for name, want := range map[string][2]float64{"rate": {3, math.Sqrt(1.5)}, "mean": {7, 0.1}, "odd": {0.5, 0.5}} {
		if got, err := result.Summary(name); err != nil || !result.Trusted() || math.Abs(got.Mean-want[0]) > 0.08*want[1] {
			t.Errorf("%s has the mean %v, want %v; %v", name, got.Mean, want[0], err)
		}
	}
}
