package hunch_test

import (
	"testing"

	"github.com/hunch/hunch"
	"github.com/hunch/hunch/dist"
)

// BenchmarkFunc sets some functions beside the same models in WebPPL.
func BenchmarkFunc(b *testing.B) {
	for _, c := range []struct {
		name    string
		f       *hunch.Model
		text    string
		methods []string
	}{
		{"murder", hunch.Func(murderMystery), `var alice = flip(0.3); observe(Bernoulli({p: alice ? 0.03 : 0.8}), false)`, []string{"rejection", "importance", "mcmc"}},
		{"objects", hunch.Func(unknownObjects), `var count = 1 + poisson(3); var seen = repeat(3, function() { return randomInteger(count) })
			condition(_.uniq(seen).length === 3); map(function(o) { observe(RandomInteger({n: count}), o) }, seen)`, []string{"importance", "mcmc"}},
		{"line", hunch.Func(lineFit), `var a = gaussian(0, 100); var b = gaussian(0, 100)
			mapN(function(i) { var x = 100 + i/4; observe(Gaussian({mu: a + b*x, sigma: 0.5}), 3 + 2*x + Math.sin(x*7)) }, 20)`, []string{"importance", "mcmc", "smc", "nuts"}},
		{"walk", hunch.Func(randomWalk(40)), `var step = function(i, x) { if (i == 40) return x
			var y = gaussian(x, 1); observe(Gaussian({mu: y, sigma: 1}), i % 5); return step(i + 1, y) }
			var x = step(0, 0); condition(true)`, []string{"importance", "mcmc", "smc"}},
		{"sum", hunch.Func(func(r *hunch.Run) (sum float64) {
			for range 40 {
				sum += hunch.Sample(r, "", dist.Normal(0, 1))
			}
			hunch.Observe(r, dist.Normal(sum, 8), 1)
			return sum
		}), `var total = sum(repeat(40, function() { return gaussian(0, 1) })); observe(Gaussian({mu: total, sigma: 8}), 1)`, []string{"forward", "importance", "mcmc"}},
	} {
		program, err := hunch.Parse("model.wppl", c.text)
		if err != nil {
			b.Fatal(err)
		}
		for _, method := range c.methods {
			for _, model := range []*hunch.Model{c.f, program} {
				b.Run(c.name+"/"+method+"/"+string(model.Notation()), func(b *testing.B) {
					for b.Loop() {
						if _, err := tryModel(b.Context(), model, hunch.Question{Method: method, Threads: 1}); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
