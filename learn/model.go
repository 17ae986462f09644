// Package learn makes learners of generative models, after the model-learner pattern of Gordon and others (POPL 2013).
//
// A [Model] is a prior over some parameters W, and a generator of an output Y from them and an input X. From it come a
// [Sampler] of synthetic data, and a [Learner], which is trained on rows of data and then gives the posterior and
// predictions. Write one with [New], take a ready one such as [Regression], or combine some, as [Mixture] does.
//
// Models, samplers and learners are immutable, and safe for concurrent use. Nothing here panics.
package learn

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/hunch/hunch/element"
	"github.com/hunch/hunch/internal/lang/elements"
)

// Model says how outputs Y come from inputs X, by way of parameters W that all rows share. W is an element, or any
// struct, slice or array that holds some. Its functions must be pure.
type Model[W, X, Y any] struct {
	// Name tells the model from others in a saved file.
	Name string
	// Prior makes new parameters at each call. It is shown the training data, of which there may be none, so that it
	// can take its units from them. It must not change them.
	Prior func(xs []X, ys []Y) W
	// Generate makes one row's output. Any draw that it makes belongs to that row.
	Generate func(w W, x element.Element[X]) element.Element[Y]

	// Method names the inference that suits the model, as for element.Prefer. If there is none, or it refuses the
	// model or fails its checks, the planner chooses.
	Method string
	// Draws is how many to make of the posterior, if the method's own number does not suit.
	Draws int
	// CheckInput and CheckOutput, unless they are nil, refuse a row that the model has no meaning for.
	CheckInput  func(x X) error
	CheckOutput func(x X, y Y) error

	invalid error                   // why a constructor could not make it
	suited  func(rows[X, Y]) string // the Method for some data, if there is none for all
	byParts fitter[W, X, Y]         // if it is not to be fitted as one graph
}

// None is the input of a model that has none. Such a model may be trained with nil for its inputs.
type None = struct{}

// New returns the model of a prior and a generator.
func New[W, X, Y any](name string, prior func() W, generate func(w W, x element.Element[X]) element.Element[Y]) Model[W, X, Y] {
	m := Model[W, X, Y]{Name: name, Generate: generate}
	if prior != nil {
		m.Prior = func([]X, []Y) W { return prior() }
	}
	return m
}

// Err says what is wrong with the model's arguments, or is nil. Every use of the model gives this error too.
func (m Model[W, X, Y]) Err() error {
	if m.invalid == nil && (m.Prior == nil || m.Generate == nil) {
		return errors.New("a model needs a prior and a generator")
	}
	return m.invalid
}

// sized refuses a count, such as that of the features, that is out of range.
func sized(model, what string, count, least int) error {
	const most = 1 << 24
	if count < least || count > most {
		return fmt.Errorf("%s needs from %d to %d %s, and has %d", model, least, most, what, count)
	}
	return nil
}

func (m Model[W, X, Y]) parameters(seen rows[X, Y]) (w W, _ error) {
	if err := m.Err(); err != nil {
		return w, err
	} else if err := elements.Guard(func() { w = m.Prior(seen.Inputs, seen.Outputs) }); err != nil {
		return w, fmt.Errorf("in the prior, %w", err)
	}
	return w, nil
}

// outputs is one loop, however many the inputs are.
func (m Model[W, X, Y]) outputs(w W, xs element.Element[[]X]) element.Element[[]Y] {
	return element.Map(xs, func(x element.Element[X]) element.Element[Y] { return m.Generate(w, x) })
}

func (m Model[W, X, Y]) checkInput(x X) error {
	if err := checkFinite("input", x); err != nil || m.CheckInput == nil {
		return err
	}
	return guarded(func() error { return m.CheckInput(x) })
}

func (m Model[W, X, Y]) checkOutput(x X, y Y) error {
	if err := checkFinite("output", y); err != nil || m.CheckOutput == nil {
		return err
	}
	return guarded(func() error { return m.CheckOutput(x, y) })
}

// guarded gives the panic of a user's check as its error.
func guarded(check func() error) (err error) {
	panicked := elements.Guard(func() { err = check() })
	return cmp.Or(panicked, err)
}
