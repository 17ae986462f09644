package hunch_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/hunch/hunch"
)

// conjugate is the body of a model that returns a number, with that number's posterior moments.
type conjugate struct {
	name, body                  string
	mean, variance, logEvidence float64
}

func logNormal(x, mean, variance float64) float64 {
	return -(x-mean)*(x-mean)/variance/2 - math.Log(2*math.Pi*variance)/2
}

// kalman is a random walk that is seen through noise, and returns its last state.
func kalman() conjugate {
	c := conjugate{name: "kalman", variance: 1, body: `let x = gaussian(0, 1)
for (const y of [0.5, 1.4, 0.2, -0.9]) { x = gaussian(0.8 * x, 1); observe(Gaussian({mu: x, sigma: 1}), y) }
return x`}
	for _, y := range []float64{0.5, 1.4, 0.2, -0.9} {
		c.mean, c.variance = 0.8*c.mean, 0.64*c.variance+1
		c.logEvidence += logNormal(y, c.mean, c.variance+1)
		gain := c.variance / (c.variance + 1)
		c.mean, c.variance = c.mean+gain*(y-c.mean), (1-gain)*c.variance
	}
	return c
}

func conjugates() []conjugate {
	const (
		seen  = "; observe(Gaussian({mu: x, sigma: 1}), 3); return x"
		coin  = "; observe(Binomial({p: x, n: 5}), 4); return x"
		count = "; observe(Poisson({mu: x}), 3); return x"
	)
	return []conjugate{
		{"normal", "const x = gaussian(1, 2)" + seen, 2.6, 0.8, logNormal(3, 1, 5)},
		{"gaussianDrift", "const x = gaussianDrift({mu: 1, sigma: 2, width: 1.5})" + seen, 2.6, 0.8, logNormal(3, 1, 5)},
		{"beta", "const x = beta(2, 1)" + coin, 0.75, 0.75 * 0.25 / 9, math.Log(10.0 / 42)},
		{"uniformDrift", "const x = uniformDrift({a: 0, b: 1, width: 0.4})" + coin, 5.0 / 7, 10.0 / 49 / 8, math.Log(1.0 / 6)},
		{"gamma", "const x = gamma(2, 1)" + count, 2.5, 1.25, math.Log(1.0 / 8)},
		{"lopsidedDrift", "const x = sample(Gamma({shape: 2, scale: 1}), {driftKernel: from => Gamma({shape: 4, scale: from / 3})})" + count, 2.5, 1.25, math.Log(1.0 / 8)},
		{"movingBound", "const top = uniform(1, 2); const x = uniform(0, top); factor(Math.log(x)); return x", 28.0 / 27, 5.0/4 - 28.0*28/27/27, math.Log(0.75)},
		kalman(),
	}
}

func TestMomentsOfContinuousPrograms(t *testing.T) {
	t.Parallel()
	for _, method := range []struct {
		name, options string
		size          int
		weighted      bool
	}{
		{"mh", "method: 'MCMC', samples: %d, burn: 200", 2000, false},
		{"hmc", "method: 'MCMC', kernel: {HMC: {steps: 4, stepSize: 0.3}}, samples: %d, burn: 50", 500, false},
		{"nuts", "method: 'NUTS', samples: %d", 400, false},
		{"pmcmc", "method: 'PMCMC', particles: 5, sweeps: %d", 400, false},
		{"importance", "method: 'importance', samples: %d", 1000, true},
		{"smc", "method: 'SMC', particles: %d", 1000, true},
		{"rejuvenated", "method: 'SMC', particles: %d, rejuvSteps: 2", 200, true},
		{"rejuvenatedByHMC", "method: 'SMC', particles: %d, rejuvSteps: 1, rejuvKernel: {HMC: {steps: 2, stepSize: 0.3}}", 100, true},
	} {
		for _, c := range conjugates() {
			t.Run(method.name+"/"+c.name, func(t *testing.T) {
				// Where there is an evidence, it is the moments times that which are unbiased.
				weight, want := "1", []float64{c.mean, c.variance, 1}
				if method.weighted {
					weight = fmt.Sprintf("Math.exp(d.normalizationConstant - (%v))", c.logEvidence)
				}
				if found := bias(func(seed uint64, replicates, effort int) [][]float64 {
					estimates, _ := evaluate[[][]float64](t, fmt.Sprintf(`repeat(%d, function() {
  const d = Infer({%s}, function() { %s }), weight = %s
  return [weight * expectation(d), weight * expectation(d, x => Math.pow(x - (%v), 2)), weight]
})`, replicates, fmt.Sprintf(method.options, method.size*effort), c.body, weight, c.mean), hunch.Question{Seed: seed})
					return estimates
				}, want, nil); found != "" {
					t.Error(found)
				}
			})
		}
	}
}
