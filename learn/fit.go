package learn

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/hunch/hunch/element"
)

// Options steer the inference. The zero value of each field asks for its default.
type Options struct {
	// Method names the inference in place of the model's own choice, as for element.Method. "auto" is the planner's.
	Method string
	// Draws is how many to make of the posterior.
	Draws int
	// Seed fixes the posterior and the predictions on one machine, whatever the number of threads.
	Seed uint64
	// Threads is the number of cores by default.
	Threads int
	// Evidence asks for [Posterior.LogEvidence] even where that takes more work.
	Evidence bool
}

// fit is the posterior of some parameters.
type fit struct {
	answer *element.Answer
	Verdict
	logEvidence float64 // NaN if it is not known
	isBound     bool    // the true evidence is at least that
}

type fitter[W, X, Y any] func(ctx context.Context, w W, seen rows[X, Y], options Options) (fit, error)

func (m Model[W, X, Y]) fit(ctx context.Context, w W, seen rows[X, Y], options Options) (fit, error) {
	if len(seen.Outputs) > 0 && m.byParts != nil {
		return m.byParts(ctx, w, seen, options)
	}
	suited := options
	suited.Method, suited.Draws = cmp.Or(options.Method, m.Method), cmp.Or(options.Draws, m.Draws)
	f, err := m.fitWhole(ctx, w, seen, suited)
	if err != nil && suited.Method != options.Method && ctx.Err() == nil && !errors.Is(err, element.ErrImpossible) {
		return m.fitWhole(ctx, w, seen, options)
	}
	return f, err
}

func (m Model[W, X, Y]) fitWhole(ctx context.Context, w W, seen rows[X, Y], options Options) (fit, error) {
	held, err := inventoryOf(w)
	if err != nil {
		return fit{}, err
	}
	terms := []element.Term{element.Only(held.elements...), element.Draws(options.Draws), element.Seed(options.Seed), element.Threads(options.Threads)}
	if len(seen.Outputs) == 0 {
		answer, err := answerOf(ctx, append(terms, element.Method("forward")))
		return fit{answer: answer, Verdict: held.verdict(answer)}, err
	}
	terms = append(terms, element.Method(options.Method), element.Is(m.outputs(w, element.Constant(seen.Inputs)), seen.Outputs))
	if options.Evidence {
		terms = append(terms, element.LogEvidence())
	}
	answer, err := answerOf(ctx, terms)
	if err == nil {
		answer, err = held.align(ctx, answer)
	}
	f := fit{answer: answer, Verdict: held.verdict(answer)}
	if f.logEvidence, _ = answer.LogEvidence(); math.IsNaN(f.logEvidence) {
		if bound, known := answer.ELBO(); known {
			f.logEvidence, f.isBound = bound, true
		}
	}
	if slices.Contains([]string{"vmp", "ep", "adf"}, answer.Method()) { // which see one of the equal modes
		f.logEvidence += held.logLabellings()
	}
	return f, err
}

func answerOf(ctx context.Context, terms []element.Term) (*element.Answer, error) {
	model, err := element.Prepare(ctx, terms...)
	if err != nil {
		return nil, err
	}
	return model.Query(ctx)
}
