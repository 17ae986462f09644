package element

import (
	"reflect"

	"github.com/hunch/hunch/dist"
	"github.com/hunch/hunch/internal/families/builtin"
	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/lang/native"
)

// draw returns a draw from the family of an example, at the call of its caller. Neither may be inlined: see
// native.QuickCaller.
//
//go:noinline
func draw[T any](example builtin.Member, params ...elements.Operand) Element[T] {
	return Element[T]{elements.DrawFrom(example.Form(), reflect.TypeFor[T](), native.QuickCaller(1), params...)}
}

// Flip is true with some probability.
//
//go:noinline
func Flip[P Real](p P) Element[bool] {
	return draw[bool](builtin.Member(dist.Bernoulli(0)), operand(p))
}

// FlipLogit is true with some log odds.
//
//go:noinline
func FlipLogit[P Real](logOdds P) Element[bool] {
	return draw[bool](builtin.Member(dist.BernoulliLogit(0)), operand(logOdds))
}

// UniformInt is any whole number from lo to hi, both included.
//
//go:noinline
func UniformInt[A, B Integer](lo A, hi B) Element[int] {
	return draw[int](builtin.Member(dist.UniformInt(0, 0)), operand(lo), operand(hi))
}

// Binomial counts the successes in n trials.
//
//go:noinline
func Binomial[A Integer, B Real](n A, p B) Element[int] {
	return draw[int](builtin.Member(dist.Binomial(0, 0)), operand(n), operand(p))
}

// BinomialLogit is [Binomial] by the log odds of success.
//
//go:noinline
func BinomialLogit[A Integer, B Real](n A, logOdds B) Element[int] {
	return draw[int](builtin.Member(dist.BinomialLogit(0, 0)), operand(n), operand(logOdds))
}

// Poisson counts rare events.
//
//go:noinline
func Poisson[A Real](rate A) Element[int] {
	return draw[int](builtin.Member(dist.Poisson(0)), operand(rate))
}

// PoissonLog is [Poisson] by the log of the rate.
//
//go:noinline
func PoissonLog[A Real](logRate A) Element[int] {
	return draw[int](builtin.Member(dist.PoissonLog(0)), operand(logRate))
}

// NegBinomial is a count whose variance is mean + mean²/precision.
//
//go:noinline
func NegBinomial[A, B Real](mean A, precision B) Element[int] {
	return draw[int](builtin.Member(dist.NegBinomial(0, 0)), operand(mean), operand(precision))
}

// Normal is a Gaussian draw.
//
//go:noinline
func Normal[A, B Real](mean A, sd B) Element[float64] {
	return draw[float64](builtin.Member(dist.Normal(0, 0)), operand(mean), operand(sd))
}

// HalfNormal is the size of a Gaussian draw whose mean is 0.
//
//go:noinline
func HalfNormal[A Real](scale A) Element[float64] {
	return draw[float64](builtin.Member(dist.HalfNormal(0)), operand(scale))
}

// StudentT is a draw from Student's t.
//
//go:noinline
func StudentT[A, B, C Real](df A, location B, scale C) Element[float64] {
	return draw[float64](builtin.Member(dist.StudentT(0, 0, 0)), operand(df), operand(location), operand(scale))
}

// Cauchy is a draw with very heavy tails.
//
//go:noinline
func Cauchy[A, B Real](location A, scale B) Element[float64] {
	return draw[float64](builtin.Member(dist.Cauchy(0, 0)), operand(location), operand(scale))
}

// HalfCauchy is the size of a Cauchy draw whose location is 0.
//
//go:noinline
func HalfCauchy[A Real](scale A) Element[float64] {
	return draw[float64](builtin.Member(dist.HalfCauchy(0)), operand(scale))
}

// Laplace is a draw from the double exponential.
//
//go:noinline
func Laplace[A, B Real](location A, scale B) Element[float64] {
	return draw[float64](builtin.Member(dist.Laplace(0, 0)), operand(location), operand(scale))
}

// Logistic is a draw whose distribution function is logistic.
//
//go:noinline
func Logistic[A, B Real](location A, scale B) Element[float64] {
	return draw[float64](builtin.Member(dist.Logistic(0, 0)), operand(location), operand(scale))
}

// Uniform is any number between two.
//
//go:noinline
func Uniform[A, B Real](lo A, hi B) Element[float64] {
	return draw[float64](builtin.Member(dist.Uniform(0, 0)), operand(lo), operand(hi))
}

// Beta is a draw between 0 and 1, whose mean is a/(a+b).
//
//go:noinline
func Beta[A, B Real](a A, b B) Element[float64] {
	return draw[float64](builtin.Member(dist.Beta(0, 0)), operand(a), operand(b))
}

// Exponential is a waiting time.
//
//go:noinline
func Exponential[A Real](rate A) Element[float64] {
	return draw[float64](builtin.Member(dist.Exponential(0)), operand(rate))
}

// Gamma is a positive draw whose mean is shape/rate.
//
//go:noinline
func Gamma[A, B Real](shape A, rate B) Element[float64] {
	return draw[float64](builtin.Member(dist.Gamma(0, 0)), operand(shape), operand(rate))
}

// InvGamma is the reciprocal of a [Gamma] draw whose rate is the scale.
//
//go:noinline
func InvGamma[A, B Real](shape A, scale B) Element[float64] {
	return draw[float64](builtin.Member(dist.InvGamma(0, 0)), operand(shape), operand(scale))
}

// LogNormal is the exponential of a Gaussian draw.
//
//go:noinline
func LogNormal[A, B Real](mu A, sigma B) Element[float64] {
	return draw[float64](builtin.Member(dist.LogNormal(0, 0)), operand(mu), operand(sigma))
}

// Weibull is a lifetime.
//
//go:noinline
func Weibull[A, B Real](shape A, scale B) Element[float64] {
	return draw[float64](builtin.Member(dist.Weibull(0, 0)), operand(shape), operand(scale))
}
