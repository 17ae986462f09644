package plan_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hunch/hunch/internal/plan"
	"github.com/hunch/hunch/internal/posterior/ranks"
	"github.com/hunch/hunch/internal/view/viewtest"
)

// regression is y ~ Normal(a + b·x, exp(s)), with a, b ~ Normal(0, 1) and s ~ Normal(0, 0.5). The
// predictor is far from zero, so a and b are correlated.
type regression struct{ x, y []float64 }

func simulateRegression(random *rand.Rand) (truth []float64, r regression) {
	truth = []float64{random.NormFloat64(), random.NormFloat64(), 0.5 * random.NormFloat64()}
	for i := range 8 {
		x := 2 + float64(i)/4
		r.x, r.y = append(r.x, x), append(r.y, truth[0]+truth[1]*x+math.Exp(truth[2])*random.NormFloat64())
	}
	return truth, r
}

func (r regression) logLikelihood(p, gradient []float64) (sum float64) {
	precision := math.Exp(-2 * p[2])
	for i, x := range r.x {
		residual := r.y[i] - p[0] - p[1]*x
		sum -= p[2] + residual*residual*precision/2
		gradient[0] += residual * precision
		gradient[1] += residual * precision * x
		gradient[2] += residual*residual*precision - 1
	}
	return sum
}

func (r regression) logPosterior(p, gradient []float64) float64 {
	gradient[0], gradient[1], gradient[2] = -p[0], -p[1], -4*p[2]
	return r.logLikelihood(p, gradient) - (p[0]*p[0]+p[1]*p[1]+4*p[2]*p[2])/2
}

type logDensity = func(p, gradient []float64) float64

// calibrate runs simulation-based calibration (Talts and others, 2018). It returns the p-value of the
// truth's ranks among the draws being uniform, for each parameter and then for the log likelihood.
func calibrate(t *testing.T, posterior func(regression) logDensity) []float64 {
	t.Helper()
	const simulations, chains, thinning, kept = 800, 3, 8, 13 // 39 draws give 40 ranks
	random := rand.New(rand.NewPCG(1, 2))
	var tallies [4][chains*kept + 1]int
	for range simulations {
		truth, r := simulateRegression(random)
		likelihood := func(p []float64, _ *rand.Rand) float64 { return r.logLikelihood(p, make([]float64, 3)) }
		model := &viewtest.Model{Size: 3, LogDensity: posterior(r), Generated: []func([]float64, *rand.Rand) float64{likelihood}}
		draws := sample(t, model, plan.SampleOptions{Chains: chains, Draws: kept * thinning, Seed: random.Uint64()}).Draws
		for element, value := range append(truth, likelihood(truth, nil)) {
			var thinned []float64
			for _, chain := range draws.Chains {
				thinned = append(thinned, chain.Spaced(kept).Column(element)...)
			}
			tallies[element][ranks.Of(value, thinned, cmp.Compare, random)]++
		}
	}
	p := make([]float64, len(tallies))
	for element := range tallies {
		p[element], _ = ranks.Tally(tallies[element][:]).Test()
	}
	return p
}

const leastP = 1e-3

func TestCalibrationPasses(t *testing.T) {
	p := calibrate(t, func(r regression) logDensity { return r.logPosterior })
	if slices.Min(p) < leastP {
		t.Errorf("the ranks are not uniform: p is %.2g", p)
	}
}

// Momenta that are drawn 20% too wide, or energies weighed wrongly by as much, amount to heating the
// density. That is how the bug is planted, without a switch in the sampler.
func TestCalibrationCatchesAHeatedSampler(t *testing.T) {
	const temperature = 1.2 * 1.2
	p := calibrate(t, func(r regression) logDensity {
		return func(p, gradient []float64) float64 {
			value := r.logPosterior(p, gradient)
			for i := range gradient {
				gradient[i] /= temperature
			}
			return value / temperature
		}
	})
	if slices.Min(p) > leastP {
		t.Errorf("the bug went unseen: p is %.2g", p)
	}
}

// A sampler that ignores the data gives uniform ranks for every parameter. Only the likelihood shows it.
func TestCalibrationCatchesIgnoredData(t *testing.T) {
	p := calibrate(t, func(regression) logDensity { return regression{}.logPosterior })
	if slices.Min(p[:3]) < leastP || p[3] > leastP {
		t.Errorf("p is %.2g, but only the last should be small", p)
	}
}
