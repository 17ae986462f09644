package families

import (
	"math"
	"math/rand/v2"

	"github.com/hunch/hunch/internal/special"
)

// smallMean is the mean below which counts are drawn by a search from 0.
const smallMean = 10

func drawBernoulli(r *rand.Rand, p float64) float64 {
	if r.Float64() < p {
		return 1
	}
	return 0
}

// drawBySearch inverts the CDF of a count whose mass at k + 1 is its mass at k times (a − b·k)/(k + 1).
func drawBySearch(r *rand.Rand, atZero, a, b float64) float64 {
	for { // again only if rounding has left the masses short of the draw
		u := r.Float64()
		for k, mass := 0.0, atZero; mass > 0; k++ {
			if u -= mass; u < 0 {
				return k
			}
			mass *= (a - b*k) / (k + 1)
		}
	}
}

// drawPoisson uses Hörmann's transformed rejection with a squeeze (PTRS) for a large rate.
func drawPoisson(r *rand.Rand, rate float64) float64 {
	switch {
	case rate < smallMean:
		return drawBySearch(r, math.Exp(-rate), rate, 0)
	case math.IsInf(rate, 1):
		return rate
	}
	b := 0.931 + 2.53*math.Sqrt(rate)
	hat := transformedHat{a: -0.059 + 0.02483*b, b: b, centre: rate + 0.43, squeeze: 0.9277 - 3.6224/(b-2), height: 1.1239 + 1.1328/(b-3.4)}
	return hat.draw(r, math.Inf(1), func(k float64) float64 { return special.LogPoissonTerm(k, rate) })
}

// drawBinomial uses Hörmann's transformed rejection with a squeeze (BTRS) for a large mean.
func drawBinomial(r *rand.Rand, n, p float64) float64 {
	switch {
	case p > 0.5:
		return n - drawBinomial(r, n, 1-p)
	case n*p < smallMean:
		odds := p / (1 - p)
		return drawBySearch(r, math.Exp(n*math.Log1p(-p)), n*odds, odds)
	}
	spread, mode := math.Sqrt(n*p*(1-p)), math.Floor((n+1)*p)
	b := 1.15 + 2.53*spread
	hat := transformedHat{a: -0.0873 + 0.0248*b + 0.01*p, b: b, centre: n*p + 0.5, squeeze: 0.92 - 4.2/b, height: (2.83 + 5.1/b) * spread}
	return hat.draw(r, n, func(k float64) float64 { return logBinomialMass(k, n, p) - logBinomialMass(mode, n, p) })
}

// logBinomialMass is precise for any n, given 0 < p < 1.
func logBinomialMass(k, n, p float64) float64 {
	return special.LogBetaTerm(k+1, n-k+1, p, 1-p) - math.Log((n+1)*p*(1-p))
}

// transformedHat proposes ⌊centre + (2a/(½ − |u|) + b)·u⌋ for a uniform u from −½ to ½.
type transformedHat struct{ a, b, centre, squeeze, height float64 }

func (h transformedHat) draw(r *rand.Rand, largest float64, logMass func(k float64) float64) float64 {
	for {
		u, v := drawOpenUnit(r)-0.5, drawOpenUnit(r)
		edge := 0.5 - math.Abs(u)
		k := math.Floor((2*h.a/edge+h.b)*u + h.centre)
		if k < 0 || k > largest {
			continue
		}
		if edge >= 0.07 && v <= h.squeeze || math.Log(v*h.height/(h.a/(edge*edge)+h.b)) <= logMass(k) {
			return k
		}
	}
}

// drawHypergeometric uses Devroye's rejection for log-concave masses: the hat is flat about the mode
// and has exponential tails, and at most five proposals are needed on average.
func drawHypergeometric(r *rand.Rand, draws, successes, failures float64) float64 {
	lo, hi, total := max(0, draws-failures), min(draws, successes), successes+failures
	if lo >= hi {
		return hi
	}
	p := min(draws/total, 1-0x1p-53) // any p gives the same masses; this one keeps each term small
	logWeight := func(k float64) float64 {
		return logBinomialMass(k, successes, p) + logBinomialMass(draws-k, failures, p)
	}
	mode := min(max(math.Floor((draws+1)*(successes+1)/(total+2)), lo), hi)
	top := logWeight(mode)
	peak := math.Exp(top - logBinomialMass(draws, total, p))
	flat := 1 + peak/2
	for {
		y, drop := r.Float64()*(flat+1), 0.0
		if y > flat {
			drop = r.ExpFloat64()
			y = flat + drop
		}
		k := mode + math.Copysign(math.Round(y/peak), r.Float64()-0.5)
		if k >= lo && k <= hi && top-logWeight(k) <= drop+r.ExpFloat64() {
			return k
		}
	}
}
