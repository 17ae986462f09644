package plan

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/graph/conjugate"
	"github.com/hunch/hunch/internal/infer/bridge"
)

const (
	trailPoints  = 8000    // how many draws estimate an evidence that was asked for
	trailNumbers = 1 << 24 // bounds their coordinates
)

// trail keeps a chain's draw for that estimate, if it is one of those that are wanted.
func (r *run) trail(chain, draw int, point func() []float64) {
	if !r.options.LogEvidence || draw%max(r.length*r.options.Chains/max(min(trailPoints, trailNumbers/r.dimension), 1), 1) != 0 {
		return
	}
	if r.trails == nil {
		r.trails = make([][]float64, r.options.Chains)
	}
	r.trails[chain] = append(r.trails[chain], point()...)
}

// estimateEvidence gives a result its log evidence by bridge sampling, unless it has one.
func (r *run) estimateEvidence(ctx context.Context, result *Result) (err error) {
	s, mass := result.Summary, cmp.Or(result.Mass, &bridge.Mass{})
	switch density := r.space.density(); {
	case result.Mass != nil:
	case r.dimension == 0:
		e := density.NewEvaluator(1)
		err = e.Evaluate(ctx, 1)
		mass.Log = e.LogDensity()[0]
	default:
		*mass, err = bridge.Estimate(ctx, density, r.trails, rand.New(rand.NewPCG(r.options.Seed, 0x627269646765)))
	}
	switch {
	case err != nil:
		return err
	case !(mass.Error < math.Inf(1)):
		s.Problems = append(s.Problems, "The draws are too few, or too far from normal, to estimate the log evidence. Ask for more draws.")
		return nil
	case mass.Error > roughEvidence:
		s.Problems = append(s.Problems, fmt.Sprintf("The log evidence has a standard error of %.2g. Ask for more draws.", mass.Error))
	}
	s.LogEvidence = &mass.Log
	return nil
}

// leavesOutMass reports whether the conjugate parts, which the sampler does not see, have a mass that is not known.
func (w *rewriting) leavesOutMass() bool {
	return w.rest != nil && (w.rest.Dimension() > 0 || slices.ContainsFunc(w.parts, func(p conjugate.Part) bool { return !p.Proper }))
}
