package learn

import (
	"cmp"
	"context"

	"github.com/hunch/hunch/element"
)

// Sampler makes synthetic data, all from one draw of the parameters. Read that as in
// s.Parameters.Noise.In(s.Answer).Mode(), to see whether a learner finds it.
type Sampler[W, X, Y any] struct {
	Parameters W
	Answer     *element.Answer

	model Model[W, X, Y]
}

// Sampler draws the parameters from the prior, as that is with no data.
func (m Model[W, X, Y]) Sampler(ctx context.Context, seed uint64) (Sampler[W, X, Y], error) {
	p, err := m.Learner(Options{Draws: 1, Seed: seed}).Posterior(ctx)
	return Sampler[W, X, Y]{p.Parameters, p.Answer, m}, err
}

// Given returns the model that has some parameters in place of its prior. Make them of constants to choose the truth
// of a [Sampler].
func (m Model[W, X, Y]) Given(w W) Model[W, X, Y] {
	m.Prior = func([]X, []Y) W { return w }
	return m
}

// Sample draws an output for each input. The same seed gives the same outputs.
func (s Sampler[W, X, Y]) Sample(ctx context.Context, xs []X, seed uint64) ([]Y, error) {
	if err := cmp.Or(s.model.Err(), eachRow(len(xs), func(i int) error { return s.model.checkInput(xs[i]) })); err != nil {
		return nil, err
	}
	generate := func() element.Element[[]Y] { return s.model.outputs(s.Parameters, element.Constant(xs)) }
	ys, err := forwards(ctx, s.Answer, generate, element.Seed(seed))
	return ys.Mode(), err
}
