package plan

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/infer/approx"
	"github.com/hunch/hunch/internal/infer/lbfgs"
	"github.com/hunch/hunch/internal/posterior"
	"github.com/hunch/hunch/internal/view"
)

// mostChecked is the most coordinates for which the curvature at a greatest likelihood is checked.
const mostChecked = 500

// mostMeasured is the most for which the curvature costs less than a walk along a ridge.
const mostMeasured = 48

// The problems of a summit, each with a place for the names of the values that have it.
const (
	notLevel = "The density still rises with %s at the highest point that was found, so that may not be a mode. It may have " +
		"none, as when a hierarchical scale can shrink to 0, or it may have a corner or an edge. Sample the posterior instead."
	flatLikelihood = "The likelihood is flat in some direction, so the data do not determine %s. A parameter may be in " +
		"the priors alone, or be redundant, or be greatest at infinity. Keep the priors, with the method map."
	idleParameter = "The density does not depend on %s, so the values are arbitrary. Give each parameter a prior."
	risesForEver  = "The density goes on rising on the way to infinity in %s, so it has no highest point. " +
		"Data that a regression separates perfectly do this. Give the parameters proper priors, and keep them."
	flatRidge = "The density has no single highest point: it is as high along a ridge, on which %s can change, and this is one " +
		"arbitrary point of that. Give the parameters proper priors, or remove or fix those that are redundant."
)

// summit is the highest point that was found, and what is to be said of it.
type summit struct {
	*lbfgs.Top
	problem, warning string // the problem is known after blame
	interrupted      bool
	rivals           []rival
	flaw             *rival // a problem that stands even if no value shows it
}

// rival is a point whose values, where they differ from the summit's, have a problem.
type rival struct {
	point   []float64
	problem string
}

// climb finds the highest point of a density, for MAP or MLE. When ctx ends it returns the highest so far.
func climb(ctx context.Context, density view.Density, method core.Method, threads int, random *rand.Rand) (*summit, error) {
	e := view.WithRation(density.NewEvaluator(threads))
	tops, err := lbfgs.Maximise(ctx, density, e, random, lbfgs.Options{InTurn: isSingle(density)})
	if len(tops) == 0 {
		return nil, err
	}
	best := &summit{Top: tops[0]}
	if err == nil {
		err = best.survey(ctx, density, e, tops, method, random)
	}
	if d := density.Dimension(); err == nil && method == core.MLE && best.flaw == nil && d > 0 && d <= mostChecked {
		var peaked bool
		if peaked, err = approx.Peaked(ctx, e, best.Top); !peaked {
			best.flaw = &rival{best.Point, flatLikelihood}
		}
	}
	switch {
	case isInterruption(err):
		best.interrupted, best.problem = true, "The search for the mode was stopped early, and this is the highest point so far."
	case err != nil:
		return nil, err
	case slices.ContainsFunc(tops, func(t *lbfgs.Top) bool { return t.Settled && t.LogDensity < best.LogDensity-0.01 }):
		best.warning = "Some climbs ended on lower modes, so there may also be a higher one that none reached."
	}
	return best, nil
}

// isSingle reports whether a density takes its points one at a time, so that each lane costs as much as all usually do.
func isSingle(density view.Density) bool {
	compiled, ok := compiledOf(density)
	return ok && compiled.Single()
}

// survey looks for signs that the summit is not a single peak.
func (s *summit) survey(ctx context.Context, density view.Density, e view.Evaluator, tops []*lbfgs.Top, method core.Method, random *rand.Rand) error {
	idle, ridge := idleParameter, flatRidge
	if method == core.MLE {
		idle, ridge = flatLikelihood, flatLikelihood
	}
	if !s.Settled {
		s.flaw = &rival{s.movedIn(s.Rising()), notLevel}
		return nil
	} else if s.Idle != nil {
		s.flaw = &rival{s.movedIn(s.Idle), idle}
		return nil
	} else if err := s.lookBeyond(ctx, e); err != nil {
		return err
	}
	if d := density.Dimension(); d > 0 && d <= mostMeasured && !isSingle(density) {
		if round, err := approx.Round(ctx, e, s.Top); round || err != nil {
			return err
		}
	}
	point, err := lbfgs.Ridge(ctx, e, tops, random)
	if point != nil {
		s.rivals = append(s.rivals, rival{point, ridge})
	}
	return err
}

// movedIn moves some coordinates to near 0, so that the values which they decide change.
func (s *summit) movedIn(coordinates []int) []float64 {
	point := slices.Clone(s.Point)
	for _, i := range coordinates {
		point[i] = min(max(point[i], -1), 1)/2 + 0.1
	}
	return point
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
		s.rivals = append(s.rivals, rival{point, risesForEver})
	}
	return err
}

// change is a value at the summit, and at another point.
type change struct {
	name        string
	here, there float64
}

// blame words the problem, if there is one. A rival that changes no value is none: far-apart coordinates give one value at the
// bound of a parameter, which is a true mode.
func (s *summit) blame(changesAt func(point []float64) []change) {
	if s.interrupted {
		return
	}
	named := func(point []float64, least float64) string {
		var names []string
		for _, c := range changesAt(point) {
			if math.Abs(c.there-c.here) > least*(1+min(math.Abs(c.here), math.MaxFloat64)) {
				names = append(names, c.name)
			}
		}
		if names == nil {
			return ""
		}
		return posterior.Names(names)
	}
	for _, r := range s.rivals {
		if names := named(r.point, 1e-3); names != "" {
			s.problem = fmt.Sprintf(r.problem, names)
			return
		}
	}
	if s.flaw != nil {
		s.problem = fmt.Sprintf(s.flaw.problem, cmp.Or(named(s.flaw.point, 0), "some parameters"))
	}
}
