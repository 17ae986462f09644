package element_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/hunch/hunch"
	"github.com/hunch/hunch/element"
)

const regression = `
data { int N; vector[N] x; vector[N] z; vector[N] y; }
parameters { real a; real b; real c; real<lower=0> sigma; }
model {
  a ~ normal(0, 10); b ~ normal(0, 10); c ~ normal(0, 10); sigma ~ exponential(1);
  y ~ normal(a + b * x + c * z, sigma);
}`

// BenchmarkRegression times all the way from data in Go slices to the draws of a trusted fit, with building and compiling.
func BenchmarkRegression(b *testing.B) {
	for _, n := range []int{100, 1000, 100_000} {
		r := rand.New(rand.NewPCG(1, 2))
		x, z, y := make([]float64, n), make([]float64, n), make([]float64, n)
		for i := range y {
			x[i], z[i] = r.NormFloat64(), r.Float64()
			y[i] = 1 + 2*x[i] - z[i] + r.NormFloat64()
		}
		fit := func(b *testing.B, observe func(row func(x, z element.Element[float64]) element.Element[float64]) element.Term) {
			for seed := uint64(0); b.Loop(); seed++ {
				a, slope, c, sigma := element.Normal(0, 10), element.Normal(0, 10), element.Normal(0, 10), element.Exponential(1)
				answer := query(b, element.Seed(seed), observe(func(x, z element.Element[float64]) element.Element[float64] {
					return element.Normal(element.Sum(a, element.Mul(slope, x), element.Mul(c, z)), sigma)
				}))
				if _, err := slope.In(answer).Draws(); err != nil {
					b.Fatal(err)
				}
			}
		}
		b.Run(fmt.Sprint(n, "/Stan"), func(b *testing.B) {
			for seed := uint64(0); b.Loop(); seed++ {
				if err := fitStan(b, map[string]any{"N": n, "x": x, "z": z, "y": y}, seed); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(fmt.Sprint(n, "/Repeat"), func(b *testing.B) {
			fit(b, func(row func(x, z element.Element[float64]) element.Element[float64]) element.Term {
				xs, zs := element.Constant(x), element.Constant(z)
				return element.Is(element.Repeat(n, func(i element.Element[int]) element.Element[float64] {
					return row(element.At(xs, i), element.At(zs, i))
				}), y)
			})
		})
		b.Run(fmt.Sprint(n, "/loop"), func(b *testing.B) {
			fit(b, func(row func(x, z element.Element[float64]) element.Element[float64]) element.Term {
				seen := make([]element.Evidence, n)
				for i := range seen {
					seen[i] = element.Is(row(element.Constant(x[i]), element.Constant(z[i])), y[i])
				}
				return element.All(seen)
			})
		})
	}
}

func fitStan(b *testing.B, data map[string]any, seed uint64) error {
	model, err := hunch.Parse("regression.stan", regression)
	if err != nil {
		return err
	}
	prepared, err := model.Prepare(b.Context(), hunch.Values(data), hunch.Options{})
	if err != nil {
		return err
	}
	result, err := prepared.Query(b.Context(), hunch.Question{Seed: seed})
	if err == nil {
		_, err = result.Draws("b")
	}
	return err
}
