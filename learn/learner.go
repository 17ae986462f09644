package learn

import (
	"cmp"
	"context"
	"errors"

	"github.com/hunch/hunch/element"
	"github.com/hunch/hunch/internal/ask"
	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/lang/native"
	"github.com/hunch/hunch/internal/shelf"
)

// Learner is a model with the data that it has been trained on. It keeps those, since for most models nothing smaller
// holds all that they say. So any division into batches gives the posterior of one training on them all.
type Learner[W, X, Y any] struct {
	model     Model[W, X, Y]
	options   Options
	seen      *history[X, Y]
	posterior *shelf.Shelf[Posterior[W]] // once it has been asked for
}

// Learner returns one that has seen no data, and so believes the prior.
func (m Model[W, X, Y]) Learner(options Options) Learner[W, X, Y] {
	return Learner[W, X, Y]{model: m, options: options, posterior: new(shelf.Shelf[Posterior[W]])}
}

// Rows is how many the learner has been trained on.
func (l Learner[W, X, Y]) Rows() int { return l.seen.count() }

// Train returns a learner that has also seen a batch of rows, which it checks and copies. The inference waits for the
// first call of Posterior or Predict, so that many batches in a row cost one fit. After an error it returns l.
func (l Learner[W, X, Y]) Train(xs []X, ys []Y) (Learner[W, X, Y], error) {
	xs, err := inputsFor(xs, len(ys))
	if err = cmp.Or(l.model.Err(), err); err != nil || len(ys) == 0 {
		return l, err
	}
	var batch rows[X, Y]
	if err := elements.Guard(func() { batch = native.Copy(rows[X, Y]{xs, ys}) }); err != nil {
		return l, err
	} else if err := eachRow(len(ys), func(i int) error { return l.model.checkRow(xs[i], ys[i]) }); err != nil {
		return l, err
	}
	trained := l.model.Learner(l.options)
	trained.seen = &history[X, Y]{batch, l.seen, l.Rows() + len(ys)}
	return trained, nil
}

func (m Model[W, X, Y]) checkRow(x X, y Y) error {
	if err := m.checkInput(x); err != nil {
		return err
	}
	return m.checkOutput(x, y)
}

var errInterrupted = errors.New("the fit was cut short")

// Posterior returns the distribution of the parameters, given all the training data. The first call fits the model, and
// any others share that fit. If ctx ends, it returns the best answer so far, which is not kept, or else an error.
func (l Learner[W, X, Y]) Posterior(ctx context.Context) (_ Posterior[W], err error) {
	defer ask.Catch(&err)
	if err := l.model.Err(); err != nil {
		return Posterior[W]{}, err
	}
	ctx = ask.OrBackground(ctx)
	p, err := l.posterior.Get(ctx, "", func() (Posterior[W], error) {
		p, err := l.model.posterior(ctx, l.seen.joined(), l.options)
		if p.Interrupted {
			return p, errInterrupted
		}
		return p, err
	})
	if err != nil && !p.Interrupted {
		return Posterior[W]{}, err
	}
	p.Parameters, p.Verdict = native.Copy(p.Parameters), p.clone()
	return p, nil
}

func (m Model[W, X, Y]) posterior(ctx context.Context, seen rows[X, Y], options Options) (Posterior[W], error) {
	w, err := m.parameters(seen)
	if err != nil {
		return Posterior[W]{}, err
	}
	f, err := m.fit(ctx, w, seen, options)
	if err != nil {
		return Posterior[W]{}, err
	}
	return Posterior[W]{w, f.answer, f.Verdict, f.logEvidence}, nil
}

// fewestPredictions is for a large model, whose posterior has few draws.
const fewestPredictions = 1000

// Predict returns the distribution of the output for a new input. It runs the generator on each draw of the posterior.
func (l Learner[W, X, Y]) Predict(ctx context.Context, x X) (Prediction[Y], error) {
	if err := cmp.Or(l.model.Err(), l.model.checkInput(x)); err != nil {
		return Prediction[Y]{}, err
	}
	p, err := l.Posterior(ctx)
	if err != nil {
		return Prediction[Y]{}, err
	} else if p.Interrupted { // the time has gone, and what is left to do is little
		ctx = context.WithoutCancel(ask.OrBackground(ctx))
	}
	generate := func() element.Element[Y] { return l.model.Generate(p.Parameters, element.Constant(x)) }
	y, err := forwards(ctx, p.Answer, generate, element.Seed(l.options.Seed), element.Draws(fewestPredictions))
	if err != nil {
		return Prediction[Y]{}, err
	}
	return Prediction[Y]{y, p.Verdict}, nil
}

// forwards draws a new element for each draw of the parameters.
func forwards[T any](ctx context.Context, parameters *element.Answer, generate func() element.Element[T], options ...element.Option) (none element.Marginal[T], _ error) {
	var e element.Element[T]
	if err := elements.Guard(func() { e = generate() }); err != nil {
		return none, err
	}
	answer, err := parameters.Extend(ctx, e, element.All(options))
	if err != nil {
		return none, err
	}
	drawn := e.In(answer)
	return drawn, drawn.Err()
}
