// Package tilt finds the mass and the moments of a distribution that a factor has reweighted: in closed form where there is
// one, and otherwise by quadrature.
package tilt

import (
	"math"

	"github.com/hunch/hunch/internal/special"
)

// Shift is what a factor does to a normal distribution of mean m and variance v. The mean becomes m + v·Pull, and the
// variance v·Keep, which is v − v²·Curve. Both forms are given because either may lose its digits.
type Shift struct{ LogMass, Pull, Curve, Keep float64 }

// Normal is the shift by the density of 0 under a normal distribution about the variable, whose variance is noise.
func Normal(m, v, noise float64) Shift {
	s := NormalMoments(m, v, noise)
	s.LogMass = (m*s.Pull+math.Log(s.Curve))/2 - special.LogSqrt2Pi
	return s
}

// NormalMoments is Normal without the mass, which takes most of the time.
func NormalMoments(m, v, noise float64) Shift {
	curve := 1 / (v + noise)
	return Shift{Pull: -m * curve, Curve: curve, Keep: noise * curve}
}

// Interval is the shift by the chance that the variable, plus normal noise of some variance, lies between lo and hi.
func Interval(m, v, noise, lo, hi float64) Shift {
	total := v + noise
	if total == 0 {
		if lo <= m && m <= hi {
			return Shift{Keep: 1}
		}
		return Shift{LogMass: math.Inf(-1), Keep: 1}
	}
	sd := math.Sqrt(total)
	logMass, mean, variance := Truncated((lo-m)/sd, (hi-m)/sd)
	return Shift{logMass, mean / sd, (1 - variance) / total, (noise + v*variance) / total}
}

// nearTail is how far out the usual formulas for a truncated normal keep their digits.
const nearTail = 4

// Truncated returns the log of the standard normal's mass between lo and hi, and its mean and variance there.
func Truncated(lo, hi float64) (logMass, mean, variance float64) {
	switch width := hi - lo; {
	case !(width > 0):
		return math.Inf(-1), 0, 1
	case lo+hi < 0:
		logMass, mean, variance = Truncated(-hi, -lo)
		return logMass, -mean, variance
	case lo < nearTail && width > 0.05:
		lower, lowerMoment, lowerTail := edge(lo)
		upper, upperMoment, upperTail := edge(hi)
		mass := lowerTail - upperTail
		mean = (lower - upper) / mass
		return math.Log(mass), mean, 1 + (lowerMoment-upperMoment)/mass - mean*mean
	case width*max(lo, 1) < 0.5:
		return sliver(lo, width)
	}
	// The tail beyond lo, less that beyond hi, with moments about lo.
	logMass = special.LogPhi(-lo)
	first, second := excess(lo)
	if ratio := math.Exp(special.LogPhi(-hi) - logMass); ratio > 0 {
		width := hi - lo
		farFirst, farSecond := excess(hi)
		first = (first - ratio*(width+farFirst)) / (1 - ratio)
		second = (second - ratio*(width*(width+2*farFirst)+farSecond)) / (1 - ratio)
		logMass += math.Log1p(-ratio)
	}
	return logMass, lo + first, second - first*first
}

// edge returns φ(z), z·φ(z) and Φ(−z).
func edge(z float64) (density, moment, tail float64) {
	if math.IsInf(z, 0) {
		return 0, 0, math.Erfc(z) / 2
	}
	density = math.Exp(-z*z/2 - special.LogSqrt2Pi)
	return density, z * density, math.Erfc(z/math.Sqrt2) / 2
}

// excess returns the first two moments of x − z, given that a standard normal x is above a large z. They are the last
// steps of the continued fraction for Mills's ratio, and so need no subtraction.
func excess(z float64) (first, second float64) {
	rest := 0.0
	for k := 48.0; k > 1; k-- {
		rest = k / (z + rest)
	}
	first = 1 / (z + rest)
	return first, first * rest
}

// sliver is Truncated for an interval over which the density changes little.
func sliver(lo, width float64) (logMass, mean, variance float64) {
	middle := lo + width/2
	var s sums
	for i, node := range panelNodes() {
		t := node * width / 2
		s.add(t, panelWeights()[i]*math.Exp(-t*(middle+t/2)))
	}
	mean, variance = s.moments()
	return math.Log(s.mass*width/2) - middle*middle/2 - special.LogSqrt2Pi, middle + mean, variance
}

type sums struct{ mass, first, second float64 }

func (s *sums) add(t, weight float64) {
	s.mass, s.first, s.second = s.mass+weight, s.first+weight*t, s.second+weight*t*t
}

func (s *sums) moments() (mean, variance float64) {
	mean = s.first / s.mass
	return mean, s.second/s.mass - mean*mean
}

// standardised is the shift that gives a normal distribution of variance v a mean and a variance, in its own units.
func standardised(logMass, mean, variance, v float64) Shift {
	return Shift{logMass, mean / math.Sqrt(v), (1 - variance) / v, variance}
}

// Logistic is the shift by the factor 1 / (1 + e⁻ˣ).
func Logistic(m, v float64) Shift {
	switch {
	case m < -v/2: // the factor is eˣ times its mirror image, and eˣ only moves the mean
		s := Logistic(-m-v, v)
		return Shift{s.LogMass + m + v/2, 1 - s.Pull, s.Curve, s.Keep}
	case v < 1e-8:
		p := 1 / (1 + math.Exp(-m))
		return Shift{math.Log(p), 1 - p, p * (1 - p), 1 - v*p*(1-p)}
	case v > 900: // so wide that only the variance of the logistic noise matters
		return Interval(m, v, math.Pi*math.Pi/3, 0, math.Inf(1))
	}
	// The trapezoid rule converges geometrically, and on its even steps both exponentials have recurrences.
	sd := math.Sqrt(v)
	step := min(0.7, 0.8/sd)
	t := -step * math.Ceil(7.5/step)
	odds, fall := math.Exp(-m-sd*t), math.Exp(-sd*step)
	density, ratio, bend := math.Exp(-t*t/2), math.Exp(-step*(t+step/2)), math.Exp(-step*step)
	var s sums
	for ; t < 7.5+sd/2; t += step {
		s.add(t, density/(1+odds))
		odds, density, ratio = odds*fall, density*ratio, ratio*bend
	}
	mean, variance := s.moments()
	return standardised(math.Log(s.mass*step)-special.LogSqrt2Pi, mean, variance, v)
}
