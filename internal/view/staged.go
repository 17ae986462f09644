package view

import (
	"errors"
	"math/rand/v2"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/form"
	"github.com/hunch/hunch/internal/source"
)

// ErrLong is, or is wrapped by, the error of a run that passed its budget, and might end with a larger one.
var ErrLong = errors.New("the run is too long")

// Origin is where a variable or a table comes from.
type Origin struct {
	Pos   source.Pos
	Drawn bool // a choice or its distribution, and neither a factor nor a step in computing
}

// Traced is some Factors whose logarithms may depend on continuous choices.
type Traced struct {
	Factors
	Slots     [][]int32 // for each table, as core.Value.Slot for each of its Values; nil if all are 0
	Variables []Origin
	Origins   []Origin // of the tables

	// Reals has the place of each continuous coordinate, and Reads lists those that some slots depend on.
	Reals []source.Pos
	Reads func(slots []int32) []int
}

// Log returns an entry of a table.
func (t *Traced) Log(table, entry int) core.Value {
	if t.Slots[table] == nil {
		return core.Real(t.Tables[table].Values[entry])
	}
	return core.Taped(t.Tables[table].Values[entry], t.Slots[table][entry])
}

// Part is a part of a query's value that is a function of one variable.
type Part struct {
	Name     string // such as "xs[0].left"
	Path     []int  // the places of the fields and the items on the way to it
	Variable int    // −1 for a constant
	Which    []int32
	Values   []core.Value // that the variable's states give, by way of Which
}

// Staged is a query whose choices are all finite, in the factor view. It is valid until its execution runs again.
type Staged interface {
	Traced() *Traced
	// Shown lists the variables that the query's value depends on, and Result gives the value for their states.
	Shown() []int
	Result(states []int32) core.Value
	// Parts takes the value apart, as far as it has the same shape in every run.
	Parts() ([]Part, error)
}

// Summation is the sum of some Traced factors over all their variables.
type Summation interface {
	// Terms add up to its logarithm.
	Terms() []core.Value
	// Slots lists those that Draw reads.
	Slots() []int32
	// Draw sets the state of each variable to an exact draw, given the number in each slot.
	Draw(states []int32, numbers []float64, r *rand.Rand)
}

// Summer writes a Summation, with the arithmetic that it is given. It fails if the variables are too entangled.
type Summer func(f *Traced, add, logAddExp func(a, b core.Value) core.Value) (Summation, error)

// Listed is a query as a factor graph. It is valid until its execution runs again.
type Listed interface {
	Form() *form.Form
	// Result is the query's value at a point.
	Result(point []float64) core.Value
}
