package tilt

import (
	"math"
	"testing"

	"github.com/hunch/hunch/internal/special"
)

// simpson gives the log mass, the mean and the variance of a density on an interval, by brute force.
func simpson(logDensity func(float64) float64, lo, hi float64) (logMass, mean, variance float64) {
	const steps = 40_000
	step, peak := (hi-lo)/steps, math.Inf(-1)
	for i := range steps + 1 {
		peak = max(peak, logDensity(lo+float64(i)*step))
	}
	var s sums
	for i := range steps + 1 {
		weight := float64(2 + 2*(i%2))
		if i == 0 || i == steps {
			weight = 1
		}
		s.add(float64(i)*step, weight*math.Exp(logDensity(lo+float64(i)*step)-peak))
	}
	mean, variance = s.moments()
	return peak + math.Log(s.mass*step/3), lo + mean, variance
}

func standard(t float64) float64 { return -t*t/2 - special.LogSqrt2Pi }

func compare(t *testing.T, name string, tolerance float64, got, want [3]float64) {
	t.Helper()
	if !(math.Abs(got[0]-want[0]) < tolerance*(1+math.Abs(want[0])) && math.Abs(got[1]-want[1]) < tolerance*math.Sqrt(want[2]) &&
		math.Abs(got[2]/want[2]-1) < tolerance) {
		t.Errorf("%s: the log mass, mean and variance are %v, want %v", name, got, want)
	}
}

func triple(a, b, c float64) [3]float64 { return [3]float64{a, b, c} }

func TestTruncatedKeepsItsDigitsInTheTails(t *testing.T) {
	for _, lo := range []float64{-6, -1, 0, 2, 3.9, 4.1, 9, 40, 1000} {
		for _, width := range []float64{1e-6, 1e-3, 0.04, 0.06, 0.3, 2, math.Inf(1)} {
			want := triple(simpson(standard, lo, lo+min(width, 40/max(lo, 2))))
			compare(t, "right", 1e-6, triple(Truncated(lo, lo+width)), want)
			compare(t, "left", 1e-6, triple(Truncated(-lo-width, -lo)), triple(want[0], -want[1], want[2]))
		}
	}
}

func TestLogistic(t *testing.T) {
	for _, m := range []float64{-300, -20, -3, 0, 1, 50} {
		for _, sd := range []float64{1e-5, 0.01, 1, 3, 25} {
			s := Logistic(m, sd*sd)
			compare(t, "logistic", 1e-6, triple(s.LogMass, s.Pull*sd, s.Keep), triple(simpson(func(z float64) float64 {
				x := m + sd*z
				return standard(z) + min(x, 0) - math.Log1p(math.Exp(-math.Abs(x)))
			}, -12, 28)))
		}
	}
}

func TestLineFollowsAwkwardDensities(t *testing.T) {
	cut := func(z float64) float64 {
		if z < 0.77 {
			return math.NaN()
		}
		return standard(z)
	}
	for name, c := range map[string]struct {
		logDensity func(float64) float64
		lo, hi     float64
	}{
		"plain":  {func(z float64) float64 { return standard(z) + 0.3*z }, -12, 12},
		"narrow": {func(z float64) float64 { return standard((z - 1.80001) * 1e4) }, 1.79, 1.81},
		"far":    {func(z float64) float64 { return standard((z - 500) * 3) }, 490, 510},
		"cut":    {cut, 0.77, 12},
		"heavy":  {func(z float64) float64 { return -4 * math.Log1p(z*z/7) }, -900, 900},
		"twin":   {func(z float64) float64 { return standard(z) + standard((z*z-4)*5) }, -4, 4},
	} {
		var moments [2]float64
		logMass := new(Line).Average(func(z float64, features []float64) float64 {
			features[0], features[1] = z-c.lo, (z-c.lo)*(z-c.lo)
			return c.logDensity(z)
		}, moments[:])
		compare(t, name, 2e-4, triple(logMass, c.lo+moments[0], moments[1]-moments[0]*moments[0]), triple(simpson(c.logDensity, c.lo, c.hi)))
	}
}

func TestSpace(t *testing.T) {
	for dimension, tolerance := range map[int]float64{1: 1e-6, 2: 1e-6, 5: 0.05} {
		var moments [2]float64
		logMass := new(Space).Average(dimension, func(z, features []float64) (logDensity float64) {
			for _, x := range z {
				logDensity += standard((x - 2) * 4)
			}
			features[0], features[1] = z[0], z[0]*z[0]
			return logDensity
		}, moments[:])
		compare(t, "space", tolerance, triple(logMass, moments[0], moments[1]-moments[0]*moments[0]), triple(-float64(dimension)*math.Log(4), 2, 1.0/16))
	}
}
