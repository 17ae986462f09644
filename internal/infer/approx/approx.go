// Package approx fits normal distributions to a density: by Laplace's method, by Pathfinder and by ADVI. All begin with
// a climb in each lane, so a density with several modes gets a mixture. Importance weights judge and correct the fit.
package approx

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/view"
)

const (
	lanes = view.Lanes
	// slight is how far a part's log mass may trail the greatest, for it to be kept.
	slight = 10
	// A climb has at most climbRounds, and stops for a gain of roughGain.
	climbRounds, roughGain = 4, 1e-4
)

// Fitter fits one density, in one goroutine.
type Fitter struct {
	// Batches, unless it is nil, is the same density in minibatches.
	Batches *Batches

	density view.Density
	whole   view.Evaluator
	threads int
	random  *rand.Rand
}

// Batches estimates a density from one part of its rows at a time. The mean of the estimates is the density.
type Batches struct {
	view.Evaluator
	Count int
	Use   func(batch int)
}

// New returns a fitter of a density that has some coordinates.
func New(density view.Density, threads int, random *rand.Rand) *Fitter {
	f := &Fitter{density: density, threads: threads, random: random}
	f.whole = f.another()
	return f
}

func (f *Fitter) another() view.Evaluator { return view.WithRation(f.density.NewEvaluator(f.threads)) }

// Mixture is a fit. If a method's context ends, it gives the fit so far, if there is one, with the error.
type Mixture struct {
	// Unsettled says that the objective had not come to a top: it runs away, or was cut short.
	Unsettled bool

	parts []part // the heaviest first
}

type part struct {
	*normal
	logMass float64 // that the density has there, or a bound on it
}

// mix keeps the parts that matter. It returns nil if there are none at all.
func mix(parts []part) *Mixture {
	if len(parts) == 0 {
		return nil
	}
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(b.logMass, a.logMass) })
	kept := 1
	for kept < len(parts) && parts[kept].logMass > parts[0].logMass-slight {
		kept++
	}
	return &Mixture{parts: parts[:kept]}
}

func evaluate(ctx context.Context, e view.Evaluator) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return e.Evaluate(ctx, view.AllLanes)
}

// onePerHill keeps each of some candidates that has a valley between it and all those that were kept before it.
func onePerHill[T any](ctx context.Context, e view.Evaluator, candidates []T, place func(T) []float64) (kept []T, _ error) {
	const valley = 1
	for _, candidate := range candidates {
		apart, to := true, place(candidate)
		for k := 0; k < len(kept) && apart; k++ {
			for i, from := range place(kept[k]) {
				for lane := range lanes {
					e.Position()[i*lanes+lane] = from + (to[i]-from)*float64(lane)/(lanes-1)
				}
			}
			if err := evaluate(ctx, e); err != nil {
				return kept, err
			}
			heights := e.LogDensity()
			apart = slices.Min(heights) < min(heights[0], heights[lanes-1])-valley
		}
		if apart {
			kept = append(kept, candidate)
		}
	}
	return kept, nil
}

func finite(x float64) bool { return math.Abs(x) < math.Inf(1) }
