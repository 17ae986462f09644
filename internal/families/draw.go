package families

import (
	"math"
	"math/rand/v2"
)

// drawOpenUnit draws uniformly from between 0 and 1, and never gives either.
func drawOpenUnit(r *rand.Rand) float64 { return (float64(r.Uint64()>>12) + 0.5) * 0x1p-52 }

// drawExponential never gives 0, so its log is finite. ExpFloat64 is quicker, but does once in 2³² draws.
func drawExponential(r *rand.Rand) float64 { return -math.Log(drawOpenUnit(r)) }

func drawLogistic(r *rand.Rand) float64 {
	u := drawOpenUnit(r)
	return math.Log(u / (1 - u))
}

// DrawGamma draws with a rate of 1, by Marsaglia and Tsang's method.
func DrawGamma(r *rand.Rand, shape float64) float64 {
	if shape < 1 {
		return DrawGamma(r, shape+1) * math.Exp(-drawExponential(r)/shape)
	}
	d := shape - 1.0/3
	c := 1 / (3 * math.Sqrt(d))
	for {
		z, u := r.NormFloat64(), drawOpenUnit(r)
		t := c * z
		// The exact test has its large terms cancelled, for the sake of large shapes.
		if t > -1 && (u < 1-0.0331*z*z*z*z || math.Log(u) < (math.Log1p(t)-t+t*t/2-t*t*t/3)*d*3) {
			return d * (1 + t) * (1 + t) * (1 + t)
		}
	}
}

// DrawLogGamma is the log of DrawGamma, without its underflow at small shapes.
func DrawLogGamma(r *rand.Rand, shape float64) float64 {
	if shape < 1 {
		return math.Log(DrawGamma(r, shape+1)) - drawExponential(r)/shape
	}
	return math.Log(DrawGamma(r, shape))
}

func drawBeta(r *rand.Rand, alpha, beta float64) float64 {
	switch {
	case min(alpha, beta) >= 1:
		return 1 / (1 + DrawGamma(r, beta)/DrawGamma(r, alpha))
	case max(alpha, beta) < 1e-100: // all of the mass rounds to the ends
		return drawBernoulli(r, alpha/(alpha+beta))
	}
	return invLogit(DrawLogGamma(r, alpha) - DrawLogGamma(r, beta))
}

// drawVonMises draws an angle about 0. The proposal is uniform for a small concentration, and otherwise
// the normal that 1 − cos θ ≥ 2θ²/π² gives. Either is accepted about half of the time or more.
func drawVonMises(r *rand.Rand, concentration float64) float64 {
	root := math.Sqrt(concentration)
	for {
		var angle, z float64
		if concentration < 0.5 {
			angle = math.Pi * (2*drawOpenUnit(r) - 1)
		} else {
			z = r.NormFloat64()
			angle = z * math.Pi / (2 * root)
		}
		chord := 2 * math.Sin(angle/2) * root
		if math.Abs(angle) <= math.Pi && 2*r.ExpFloat64() >= chord*chord-z*z {
			return angle
		}
	}
}
