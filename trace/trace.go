// Package trace is programmable inference, in the manner of Gen and Venture, for a model in any notation.
//
// A [Trace] is one run of a [Model]: its named choices, and their log density together with the evidence. Four
// operations make traces and weigh them: [Model.Simulate], [Model.Generate], [Trace.Update] and [Trace.Regenerate].
// A [Kernel] is a step of a Markov chain. It is one of [MH], [SingleSiteMH], [RandomWalk], [Gibbs] and [NUTS] on a
// [Selection] of choices, a move of your own by [Propose] or [Involution], a [Cycle], [Mix] or [Repeat] of others, or
// a plain function. [Model.Sample] runs chains and judges them, and [Model.Importance] and [Filter] weigh particles.
//
// Models, traces, selections and kernels are immutable, and safe for concurrent use.
package trace

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hunch/hunch/internal/ask"
	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/native"
	"github.com/hunch/hunch/internal/source"
)

// Trace is one run of a model. If it is impossible, it has only the choices up to the point where that was found.
type Trace struct {
	model *Model
	*layout
	values []core.Value
	scores []float64
	score  float64
	seed   uint64 // for what only the result draws
}

// Choices gives values to choices, by their names. A network's state is given by its name.
type Choices map[string]any

// ErrImpossible is wrapped by the error of an operation that needs a trace of positive probability, and has none.
var ErrImpossible = errors.New("the trace is impossible")

var errNoTrace = errors.New("there is no trace; get one from Simulate or Generate")

func (t *Trace) exists() bool { return t != nil && t.layout != nil }

func (t *Trace) possible() bool { return t.score > math.Inf(-1) }

func (t *Trace) check() error {
	if !t.exists() {
		return errNoTrace
	} else if !t.possible() {
		return ErrImpossible
	}
	return nil
}

// Score is log p(choices, evidence): the sum of the log densities of the choices, and of the observations and
// factors. It is −∞ for an impossible trace. For a Stan model it is the target, with no Jacobian.
func (t *Trace) Score() float64 {
	if !t.exists() {
		return math.Inf(-1)
	}
	return t.score
}

// Names lists the choices, in the order in which they were made.
func (t *Trace) Names() []string {
	if !t.exists() {
		return nil
	}
	return slices.Clone(t.names)
}

// Has reports whether the run made a choice.
func (t *Trace) Has(name string) bool { return t.exists() && t.find(name) >= 0 }

// Choices returns all the choices. Numbers are of type float64, and containers are []any or map[string]any.
func (t *Trace) Choices() Choices {
	choices := Choices{}
	for place, name := range t.Names() {
		choices[name] = plain(t.values[place])
	}
	return choices
}

// plain gives a value with no Go form as it is, so that it can still be given back.
func plain(v core.Value) any {
	if x, err := native.Decode[any](&native.Converter{}, v); err == nil {
		return x
	}
	return v
}

// Get returns the value of a choice.
func Get[T any](t *Trace, name string) (value T, err error) {
	if !t.exists() {
		return value, errNoTrace
	}
	place := t.find(name)
	if place < 0 {
		return value, noChoice(name, t.names)
	}
	return decode[T](name, t.values[place])
}

// Result returns a variable that a run has computed, such as a function's [hunch.Returned], a top-level variable of a
// program, or an element of Stan's generated quantities. It runs the model again.
func Result[T any](ctx context.Context, t *Trace, name string) (value T, err error) {
	defer catch(&err)
	if err := t.check(); err != nil {
		return value, err
	}
	w := t.model.borrow()
	record, err := w.result(ask.OrBackground(ctx), t, stream(t.seed, 0))
	if err != nil {
		return value, err
	}
	t.model.workers.Put(w)
	if place := record.Keys.Find(name); place >= 0 {
		return decode[T](name, record.Items[place])
	}
	return value, fmt.Errorf("the run has no variable %q; %s", name, source.Plain(source.Suggest(name, record.Keys.Names)))
}
