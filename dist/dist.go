// Package dist has the probability distributions of models that are written in Go. They are the ones that
// Stan, WebPPL and Church programs use, and any type with two methods can join them: see [Distribution].
//
// A distribution is a small immutable value. Its constructor never fails. If a parameter is invalid, Err names it,
// LogDensity is NaN, Sample gives NaN or a zero value, and a model that uses the distribution ends with that error.
package dist

import (
	"iter"
	"math/rand/v2"
)

// Distribution is a probability distribution on values of type T.
//
// A type of your own needs only these methods, and may also be [Finite], [Continuous] or [Checked].
// It must not change once it is in use.
type Distribution[T any] interface {
	// Sample draws a value, and takes all of its randomness from r.
	Sample(r *rand.Rand) T
	// LogDensity is the log of the normalised density or probability of x. It is −∞ if x is impossible.
	LogDensity(x T) float64
}

// Finite is a distribution whose values can be listed, so that exact methods work on it.
type Finite[T any] interface {
	Distribution[T]
	// Support yields each possible value once, always in the same order. It may yield impossible ones too.
	Support() iter.Seq[T]
}

// Continuous is a distribution with a density on an interval, so that a sampler may move its value by small steps.
type Continuous interface {
	Distribution[float64]
	// Bounds returns the ends of the interval, which may be infinite.
	Bounds() (lo, hi float64)
}

// Checked is a distribution whose parameters may be invalid. A model that uses it ends with any error from Err.
type Checked interface {
	Err() error
}
