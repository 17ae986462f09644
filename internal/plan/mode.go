package plan

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/infer/approx"
	"github.com/hunch/hunch/internal/infer/lbfgs"
	"github.com/hunch/hunch/internal/posterior"
	"github.com/hunch/hunch/internal/view"
)

// mostChecked is the most coordinates for which a greatest likelihood is checked to be a peak, and not a ridge.
const mostChecked = 500

// summit is the highest point that was found, and what is to be said of it.
type summit struct {
	*lbfgs.Top
	problem, warning string
	interrupted      bool
	beyond           []float64 // a point that is twice as far out and no lower, if there is one
}

// climb finds the highest point of a density, for MAP or MLE. When ctx ends it returns the highest so far.
func climb(ctx context.Context, density view.Density, method core.Method, threads int, random *rand.Rand) (*summit, error) {
	e := view.WithRation(density.NewEvaluator(threads))
	tops, err := lbfgs.Maximise(ctx, density, e, random, lbfgs.Options{})
	if len(tops) == 0 {
		return nil, err
	}
	best, peaked := &summit{Top: tops[0]}, !tops[0].Flat
	if d := density.Dimension(); err == nil && method == core.MLE && best.Settled && peaked && d > 0 && d <= mostChecked {
		peaked, err = approx.New(density, threads, random).Peaked(ctx, best.Top)
	}
	if err == nil && best.Settled && peaked {
		err = best.lookBeyond(ctx, e)
	}
	switch {
	case isInterruption(err):
		best.interrupted, best.problem = true, "The search for the mode was stopped early, and this is the highest point so far."
	case err != nil:
		return nil, err
	case !best.Settled:
		best.problem = "The density is not level at the highest point that was found, so that may not be a mode. It may have " +
			"none, as when a hierarchical scale can shrink to 0, or it may have a corner or an edge. Sample the posterior instead."
	case !peaked && method == core.MLE:
		best.problem = "The likelihood is flat in some direction, so the data do not determine these values. A parameter may be in " +
			"the priors alone, or be redundant, or be greatest at infinity. Keep the priors, with the method map."
	case !peaked:
		best.problem = "The density does not depend on some parameter, so its value is arbitrary. Give it a prior."
	case slices.ContainsFunc(tops, func(t *lbfgs.Top) bool { return t.Settled && t.LogDensity < best.LogDensity-0.01 }):
		best.warning = "Some climbs ended on lower modes, so there may also be a higher one that none reached."
	}
	return best, nil
}

// lookBeyond doubles the coordinates on which the density has all but levelled off.
func (s *summit) lookBeyond(ctx context.Context, e view.Evaluator) error {
	point := slices.Clone(s.Point)
	for i, x := range point {
		if math.Abs(x) > 1 && s.Scale[i] > math.Abs(x) {
			point[i] *= 2
		}
	}
	if slices.Equal(point, s.Point) {
		return nil
	}
	view.SetLane(e.Position(), 0, point)
	err := e.Evaluate(ctx, 1)
	if e.LogDensity()[0] >= s.LogDensity {
		s.beyond = point
	}
	return err
}

// compare is given a value at the top and beyond it. They are equal at the edge of a bounded parameter, which is a true mode.
func (s *summit) compare(here, beyond float64) {
	if math.Abs(beyond-here) > 1e-3*(1+math.Abs(here)) {
		s.problem = "The density goes on rising as some values go to infinity, so it has no highest point. " +
			"Data that a regression separates perfectly do this. Give the parameters proper priors, and keep them."
	}
}

// Mode returns a summary whose Best is the highest point that was found of a density, as the variables that the
// options keep, and the elements of all the variables there. The method is MAP or MLE, whose terms the density has.
func Mode(ctx context.Context, density view.Density, report view.Report, method core.Method, options SampleOptions) (*posterior.Summary, []float64, error) {
	options, err := options.complete()
	if err != nil {
		return nil, nil, err
	}
	random := rand.New(rand.NewPCG(options.Seed, 0x6d6f6465))
	best, err := climb(ctx, density, method, options.Threads, random)
	if err != nil {
		return nil, nil, err
	}
	s := &posterior.Summary{Run: posterior.Run{Method: method.String(), Seed: options.Seed, Interrupted: best.interrupted}, Computed: true}
	if s.Interrupted {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), grace)
		defer cancel()
	}
	s.Best = &posterior.Explanation{LogProbability: best.LogDensity, Density: true}
	values, err := valuesAt(ctx, report, best.Point, options.Seed)
	if err != nil {
		return nil, nil, err
	}
	s.Best.Settings = settingsOf(report.Variables(), values, options.Keep)
	if best.beyond != nil {
		far, _ := valuesAt(ctx, report, best.beyond, options.Seed) // which is nil if the model cannot report there
		next := 0
		for _, v := range report.Variables() {
			for i := next; i < min(next+v.Size(), len(far)) && v.Role == core.Sampled; i++ {
				best.compare(values[i], far[i])
			}
			next += v.Size()
		}
	}
	if best.problem != "" {
		s.Problems = []string{best.problem}
	} else if best.warning != "" {
		s.Warnings = []string{best.warning}
	}
	return s, values, nil
}

func valuesAt(ctx context.Context, report view.Report, point []float64, seed uint64) ([]float64, error) {
	reporter := report.NewReporter()
	view.SetLane(reporter.Position(), 0, point)
	var streams [view.Lanes]rand.PCG
	streams[0].Seed(seed, 0x7265706f7274)
	var rejected view.Rejection // which leaves NaN in the generated quantities
	if err := rejected.Add(reporter.Generate(ctx, 1, &streams)); err != nil {
		return nil, err
	}
	return view.Lane(reporter.Values(), 0), nil
}

func settingsOf(variables []view.Variable, values []float64, keep func(view.Variable) bool) (settings []posterior.Setting) {
	for _, v := range variables {
		for i := 0; i < v.Size() && keep(v); i++ {
			settings = append(settings, posterior.Setting{Name: posterior.ElementName(v, i), Label: posterior.ModeLabel(values[i]), Literal: true})
		}
		values = values[v.Size():]
	}
	return settings
}
