package core

import "github.com/hunch/hunch/internal/form"

// Choices presents a static program's parameters as choices. One choice is a number, or a vector or matrix that is
// constrained as a whole. The Model takes each as held, at a value and with no Jacobian, or as free, at some
// coordinates, so one compiled density serves for any set of free choices.
type Choices struct {
	Parameters []*Chosen
	// Walk takes a function, and calls it for each choice in order, with its lower bound, upper bound, offset and
	// multiplier. The function gives the choice's value, on which later limits may depend.
	Walk *Lambda
}

// Chosen is one parameter. Its choices come in row-major order.
type Chosen struct {
	Variable  *Variable
	Axes      int  // the leading ones, which run over its choices
	ByColumns bool // the last two of those are a matrix's, whose coordinates Stan lays out by columns
	Radial    bool // only the direction of a choice's coordinates counts, and their length is that of a standard normal vector

	Domain          form.Domain // of a choice that is an integer, a simplex or a covariance; otherwise Real
	Lowest, Highest Expr        // of an integer, in global variables

	Held  *Coordinates // the values
	Free  *Coordinates // the same as Held, if each choice is a number
	Freed *Coordinates // 1 for each choice that is free; nil if there is no transform

	// These take a choice's coordinates or its value, and then its limits. Unconstrain rejects a vector or matrix that
	// lacks its structure. They are nil if there is no transform.
	Constrain, Unconstrain *Lambda
}

// Place says where the value of a node goes, if the nodes around it do not show that. It serves only to name choices.
type Place struct {
	Within Within
	Var    *Var
	Keys   []Expr // of the fields and items on the way there; they have no effects
}

// Within says what a Place is a part of.
type Within uint8

// The wholes.
const (
	InVariable Within = iota // Var
	InParent                 // the value of the call that the node is an argument of
	InResult                 // the result of the function
	InTurn                   // one item of that result, which is a list with an item for each time that the function calls itself
	Outright                 // nothing: its one key is the node's name, if that is a string
)
