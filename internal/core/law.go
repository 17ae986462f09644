package core

import (
	"math"
	"math/rand/v2"
)

// Law is a distribution that is not of a families.Family. It never changes.
type Law interface {
	Object
	Draw(m Machine, r *rand.Rand) Value
	// Score is the log density or mass, which is −∞ at a value of the wrong kind.
	Score(m Machine, v Value) Value
	// Digest is equal for equal laws.
	Digest(m Machine) Digest
}

// Finite is a Law whose values can be listed.
type Finite interface {
	Law
	Len(m Machine) int
	// At returns a value, and its log probability.
	At(m Machine, i int) (Value, float64)
	// Find returns the place of a value, or −1.
	Find(m Machine, v Value) int
}

// Smooth is a Law whose values are a differentiable function of some unconstrained coordinates.
type Smooth interface {
	Law
	Dimension() int
	// Coordinates appends those of a value.
	Coordinates(m Machine, v Value, point []float64) []float64
	// Constrain returns the value at some coordinates, and the log of the Jacobian there.
	Constrain(m Machine, point []Value) (v, logJacobian Value)
}

// Spelling is how a notation speaks of a family.
type Spelling struct {
	Name      string
	Params    []string // in the family's order
	Boolean   bool     // its values are false and true
	TrueFirst bool     // in its support
}

// Never is the log of a probability of 0.
func Never() Value { return Real(math.Inf(-1)) }

// Compound is a distribution that a program defines by two functions. To sample from it is to call
// Sampler, whose own choices are then made one by one.
type Compound struct {
	Name             string
	Params           Value
	Sampler, Density Value // a function of nothing, and one of a value that gives its log density
	Support          Value // Nil, or a function that lists its values
}

// Kind implements Object.
func (*Compound) Kind() string { return "distribution" }
