// Package form holds a model as a factor graph, for message passing and Gibbs sampling. Its variables have their own
// constrained values, and its factors keep their families. Every loop is unrolled, into flat arrays.
package form

import (
	"github.com/hunch/hunch/internal/source"
)

// Form is a model's density. A point gives a number to each element of each variable.
type Form struct {
	File      *source.File
	Variables []Variable // in the order in which the program comes to them
	Factors   []Factor   // likewise. Equal factors have equal terms
	Size      int        // of a point

	nodes     []node
	args      []Term
	constants []float64
	laws      []*law
	owners    []int32 // the variable of each element

	solutions map[Term]Term // see Solved
}

// Domain is the set of a variable's values.
type Domain uint8

// The domains.
const (
	Real     Domain = iota // one number, from Lo to Hi
	Finite                 // a whole number from 0 to Hi
	Count                  // a whole number from 0 up
	Simplex                // shares that add up to 1
	Definite               // a positive-definite matrix, by rows
)

// Variable is an unknown.
type Variable struct {
	Kind        Domain
	First, Size int32 // its elements in a point
	Term        Term  // an Element, or a Vector of them
	// Gate is the condition on which the program draws it. No factor reads it where that fails.
	Gate   Term
	Prior  int32 // the factor that draws it, or −1 for a parameter
	Pos    source.Pos
	Lo, Hi float64
}

// States is the number of values of a Finite variable.
func (v *Variable) States() int { return int(v.Hi) + 1 }

// Factor adds Weight·Term to the log density, where its Gate holds.
type Factor struct {
	Term, Gate Term
	Pos        source.Pos
	Weight     float64
}

// Errorf returns an error at a place in the model.
func (f *Form) Errorf(pos source.Pos, format string, args ...any) *source.Error {
	return f.File.Errorf(pos, format, args...)
}
