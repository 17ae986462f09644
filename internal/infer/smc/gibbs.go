package smc

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/infer/importance"
	"github.com/hunch/hunch/internal/view"
)

// lineage is a particle with its history.
type lineage struct {
	particle
	weight float64 // of its last step
	parent *lineage
}

// Gibbs is particle Gibbs (Andrieu, Doucet and Holenstein, 2010): each sweep is a particle filter in which
// one particle follows a run that was drawn from the last. All particles of each sweep but the first are added to the answer.
func Gibbs(x view.Execution, r *rand.Rand, particles, sweeps int, answer *core.Marginal) error {
	var retained []*lineage
	for sweep := range sweeps + 1 {
		ends, err := conditionalSweep(x, r, particles, retained)
		if err != nil {
			return err
		}
		for i := 0; i < particles && sweep > 0; i++ {
			answer.Draws = append(answer.Draws, core.Draw{Value: *ends[i].result, Score: math.NaN()})
		}
		retained = retained[:0]
		for step := ends[r.IntN(particles)]; step.parent != nil; step = step.parent {
			retained = append(retained, step)
		}
		slices.Reverse(retained)
	}
	return nil
}

// conditionalSweep returns equally weighted particles at their ends. The first follows retained, if there is one.
func conditionalSweep(x view.Execution, r *rand.Rand, particles int, retained []*lineage) ([]*lineage, error) {
	all, weights := slices.Repeat([]*lineage{{}}, particles), make([]float64, particles)
	for step := 0; ; step++ {
		running := false
		for i, parent := range all {
			if i == 0 && len(retained) > 0 {
				all[i] = retained[min(step, len(retained)-1)]
			} else if parent.result == nil {
				next, weight, err := parent.advance(x, r)
				if err != nil {
					return nil, err
				}
				all[i] = &lineage{next, weight, parent}
			}
			weights[i], running = all[i].weight, running || all[i].result == nil
		}
		total, _ := importance.Summarise(weights)
		if math.IsInf(total, -1) {
			return nil, ErrAllDied
		}
		// Conditioning on one particle is simple only if the others' parents are drawn independently.
		sum, parents := 0.0, slices.Clone(all)
		for i, weight := range weights {
			sum += math.Exp(weight - total)
			weights[i] = sum
		}
		for i := min(len(retained), 1); i < particles; i++ {
			u := r.Float64() * sum
			all[i] = parents[sort.Search(particles-1, func(k int) bool { return weights[k] > u })]
		}
		if !running {
			return all, nil
		}
	}
}
