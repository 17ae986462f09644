package amortized

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/view"
)

// ErrNoPrior is the error of a model that cannot be run forwards.
var ErrNoPrior = errors.New("a guide learns from simulations, but this model has a parameter with no distribution to draw from")

// maxAttempts is how many runs in a row may be impossible.
const maxAttempts = 100_000

// simulation is a run of the prior.
type simulation struct {
	choices  []choice
	observed *core.Record // by the names of the inputs
}

// simulator is the view.Watcher that runs a model forwards. Conditions hold in its runs, but other factors are ignored.
type simulator struct {
	runner   view.Runner
	random   *rand.Rand
	names    []string // of the observed variables
	faithful bool     // it notes the values that the model observes, in place of drawing others

	choices        []choice
	watched        []core.Value
	possible, flat bool
}

func newSimulator(model view.Generative, names []string, seed uint64, stream int) *simulator {
	return &simulator{runner: model.NewRunner(), random: newRandom(seed, stream), names: names}
}

func newRandom(seed uint64, stream int) *rand.Rand {
	return rand.New(rand.NewPCG(core.Mix(seed, uint64(stream)), core.Mix(uint64(stream), ^seed)))
}

func (s *simulator) Choose(name string, law view.Law) (core.Value, bool) {
	if s.flat = law.Flat(); s.flat {
		return core.Value{}, false
	}
	s.choices = append(s.choices, drawChoice(name, law, s.random))
	return s.choices[len(s.choices)-1].value, true
}

func (s *simulator) Weigh(logWeight float64) bool {
	s.possible = logWeight > math.Inf(-1)
	return s.possible
}

func (s *simulator) Watch(given core.Value, draw func(*rand.Rand) core.Value) {
	if !s.faithful {
		given = draw(s.random)
	}
	s.watched = append(s.watched, given)
}

func (s *simulator) next(ctx context.Context) (simulation, error) {
	for range maxAttempts {
		s.choices, s.watched, s.possible = make([]choice, 0, len(s.choices)), nil, true
		if err := s.runner.Run(ctx, s); err != nil || ctx.Err() != nil {
			return simulation{}, cmp.Or(ctx.Err(), err)
		} else if s.flat {
			return simulation{}, ErrNoPrior
		} else if s.possible {
			return s.finish(ctx)
		}
	}
	return simulation{}, fmt.Errorf("the model's conditions failed in %d simulations in a row; observe variables in their place", maxAttempts)
}

func (s *simulator) finish(ctx context.Context) (simulation, error) {
	made := simulation{s.choices, newRecord()}
	if len(s.names) > 0 {
		result, err := s.runner.Result(ctx, s.random)
		if err != nil {
			return made, err
		}
		for _, name := range s.names {
			made.observed.Set(name, Gather(result.Object.(*core.Record), name))
		}
	}
	made.observed.Set(watched, core.Of(&core.List{Items: s.watched}))
	return made, nil
}
