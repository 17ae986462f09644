package view

import (
	"context"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
)

// Node is a part of a model that unfolds in time. It is the view that filters take.
type Node struct {
	Name    string
	Role    Role
	Kind    string  // of key, if there is one such node for each key
	Parents []int   // earlier nodes
	Every   float64 // the time between its steps, or 0 if it steps whenever it is needed
	Apart   bool    // it keeps a belief of its own, and speaks to its neighbours by messages

	// Start gives the first state, or a Sensor's reading. Step gives the next state, and Abduce one that would explain
	// a surprise. The last two may be nil.
	Start, Step, Abduce Transition
	Chance              float64 // that an abduced state is the true one, before the evidence

	Initial      core.Value // of an Input or a Tuned node, in place of Start
	Prior        Law        // of a Parameter, likewise
	Rate, Lo, Hi float64    // of a Tuned node: the size of its steps, and its bounds
}

// Role is how a node gets its state.
type Role uint8

// The roles.
const (
	Hidden    Role = iota
	Sensor         // it has none, and predicts a reading
	Input          // it is told
	Parameter      // a constant number, with a prior
	Tuned          // a number that follows the gradient of the likelihood
)

// Transition is one of a node's programs. Its values are plain data, whose numbers may have the slots of a Follower. A
// Sensor's may hold a *Pending too.
type Transition interface {
	// Run keeps nothing of its arguments, and changes nothing in them. A Follower may end it by a Withdrawal.
	Run(ctx context.Context, f Follower, in *Arguments) (core.Value, error)
}

// Withdrawal is a panic that a Transition lets through.
type Withdrawal struct{}

// Arguments are what a Transition depends on.
type Arguments struct {
	Last    core.Value // Nil for Start
	Parents []core.Value
	Elapsed float64
}

// Follower answers the choices of a run, and follows its arithmetic on the numbers that have slots.
type Follower interface {
	// Apply returns the slot of an operation's result, which may be 0. An op that is not Pure stands for any function.
	Apply(op expr.Op, args []float64, slots []int32) int32
	// Inspect is told that the run depends on a number in some other way.
	Inspect(slot int32)
	// Normal answers a normal choice, and Choose any other, whose parameters have been inspected.
	Normal(mean core.Value, sd float64) core.Value
	Choose(law Law) core.Value
	// Weigh is given the log of a factor. The run ends if that is −∞.
	Weigh(logWeight float64)
}

// Pending is a reading that has yet to be drawn. Its law stays valid.
type Pending struct{ Law Law }

// Kind implements core.Object.
func (*Pending) Kind() string { return "distribution" }
