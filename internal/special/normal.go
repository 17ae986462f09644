package special

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
)

// farTail is where the normal tail is taken from its asymptotic series, well before erfc underflows.
const farTail = 30

// upperTail returns Φ(−z).
func upperTail(z float64) float64 { return 0.5 * math.Erfc(z/math.Sqrt2) }

// LogPhi returns the log of the standard normal CDF.
func LogPhi(z float64) float64 {
	switch {
	case z > 0:
		return math.Log1p(-upperTail(z))
	case z > -farTail:
		return math.Log(upperTail(-z))
	}
	return -z/2*z - LogSqrt2Pi - math.Log(NormalHazard(-z))
}

// NormalHazard returns φ(z) / Φ(−z).
func NormalHazard(z float64) float64 {
	if z < farTail {
		return math.Exp(-z*z/2-LogSqrt2Pi) / upperTail(z)
	}
	return z / polynomial(-1/(z*z), 1, 1, 3, 15, 105, 945, 10395, 135135)
}

// InvPhi returns the standard normal quantile of p.
func InvPhi(p float64) float64 {
	if !(p >= 0 && p <= 1) {
		return math.NaN()
	}
	return mathext.NormalQuantile(p)
}

// NormalScores returns n evenly spaced quantiles of a centred normal distribution, whose squares have a given sum.
func NormalScores(n int, squares float64) []float64 {
	scores := make([]float64, n)
	for i := range n / 2 {
		scores[i] = InvPhi((float64(i) + 0.5) / float64(n))
		scores[n-1-i] = -scores[i]
	}
	if n > 1 {
		floats.Scale(math.Sqrt(squares)/floats.Norm(scores, 2), scores)
	}
	return scores
}

// InvLogPhi returns the standard normal quantile of a log probability.
func InvLogPhi(logP float64) float64 {
	switch {
	case logP > -math.Ln2:
		return -InvPhi(-math.Expm1(logP))
	case logP > -farTail*farTail/2:
		return InvPhi(math.Exp(logP))
	}
	z := -math.Sqrt2 * math.Sqrt(-logP)
	for i := 0; i < 4 && logP > -1e20; i++ { // Newton's method, unless the start is already exact
		z -= (LogPhi(z) - logP) / NormalHazard(-z)
	}
	return z
}

// OwensT returns Owen's function: the integral of exp(−h²(1 + t²)/2) / (2π(1 + t²)) from 0 to a.
func OwensT(h, a float64) float64 {
	return math.Copysign(math.Exp(logOwens(math.Abs(h), 0, math.Abs(a))), a)
}

// logOwens returns the log of Owen's integral over the given length from start. No argument is negative.
func logOwens(h, start, length float64) float64 {
	peak := -(h*h + (h*start)*(h*start)) / 2
	switch {
	case math.IsNaN(h + start + length):
		return math.NaN()
	case math.IsInf(h+start, 1):
		return math.Inf(-1)
	}
	area := integrateFalling(func(s float64) float64 {
		return math.Exp(-(h*s)*(h*(start+s/2))) / (1 + (start+s)*(start+s))
	}, length, min(max(1, start), 1/(h+h*(h*start))))
	return peak + math.Log(area) - 2*LogSqrt2Pi
}

// LogSkewPhi returns the log CDF of the standard skew normal distribution, Φ(z) − 2T(z, α). Each case
// is arranged as a sum of positive parts.
func LogSkewPhi(z, alpha float64) float64 {
	switch {
	case z > 0:
		if other := LogSkewPhi(-z, -alpha); !(other > -math.Ln2 && alpha > 0) {
			return complement(other)
		}
		return math.Log(math.Erf(z/math.Sqrt2) + math.Exp(LogSkewPhi(-z, alpha)))
	case alpha > 0:
		return math.Ln2 + logOwens(math.Abs(z), alpha, math.Inf(1))
	}
	return logAddExp(LogPhi(z), math.Ln2+logOwens(math.Abs(z), 0, -alpha))
}
