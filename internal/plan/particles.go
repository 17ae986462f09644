package plan

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/infer/importance"
	"github.com/hunch/hunch/internal/infer/smc"
	"github.com/hunch/hunch/internal/posterior"
)

// leastParticles is how few effective particles a population may have on its way, before it has collapsed.
const leastParticles = 25

// tryFilters runs particle filters, with more particles each round until they agree and have the evidence within some error.
func (q *question) tryFilters(pool *importance.Pool, budget int64, evidenceError float64) (made attempt, err error) {
	kept := q.drawsPerChain()
	for began, particles := q.x.Work(), kept; pool.Interleaved; particles *= 4 {
		last := made
		if made, err = q.replicate(kept, func() (smc.Result, error) { return smc.Run(q.x, q.r, particles) }); made.answer == nil {
			return last, err
		}
		if made.fault == "" && made.evidenceError <= evidenceError || 5*(q.x.Work()-began) > budget {
			break
		}
	}
	return made, nil
}

// tryPopulations anneals a query with continuous choices, with more particles each round.
func (q *question) tryPopulations(pool *importance.Pool) (made attempt, err error) {
	if !pool.Continuous && !pool.Mixed() {
		return made, nil
	}
	deadline := q.x.Work() + annealBudget
	for particles := q.drawsPerChain(); made.answer == nil || made.fault != ""; particles *= 4 {
		last, began := made, q.x.Work()
		if made, err = q.tryAnnealing(particles, deadline-began); made.answer == nil {
			return last, err
		} else if made.fault == "" && made.evidenceError > roughEvidence {
			made.fault, made.ess = "independent runs of annealing disagree about the evidence", posterior.MinESS/4
		}
		if 4*(q.x.Work()-began) > deadline-q.x.Work() {
			break
		}
	}
	return made, nil
}

// tryAnnealing anneals populations of some size.
func (q *question) tryAnnealing(particles int, budget int64) (attempt, error) {
	return q.replicate(particles, func() (smc.Result, error) { return smc.Annealed(q.x, q.r, particles, q.x.Work()+budget/chains) })
}

// replicate compares independent populations, as it would chains. It keeps some draws of each.
func (q *question) replicate(kept int, run func() (smc.Result, error)) (attempt, error) {
	answer, collapsed := core.Empirical(core.SMC, nil, 0), false
	var evidences [chains]float64
	finished := 0
	q.offer(func() attempt {
		if finished == 0 {
			return attempt{}
		}
		some := core.Empirical(core.SMC, answer.Draws, math.NaN())
		some.Chains = finished
		made := q.check(some)
		made.fault, made.ess = fmt.Sprintf("only %d of %d populations of particles were finished", finished, chains), min(made.ess, float64(finished*leastParticles))
		return made
	})
	for i := range evidences {
		result, err := run()
		if errors.Is(err, smc.ErrAllDied) || errors.Is(err, smc.ErrLate) {
			return attempt{}, nil
		} else if err != nil {
			return attempt{}, err
		}
		q.r.Shuffle(len(result.Draws), func(i, j int) { result.Draws[i], result.Draws[j] = result.Draws[j], result.Draws[i] })
		answer.Draws, evidences[i] = append(answer.Draws, result.Draws[:kept]...), result.LogEvidence
		collapsed = collapsed || result.LeastESS < leastParticles
		finished++
	}
	q.offer(nil)
	total, _ := importance.Summarise(evidences[:])
	answer.Chains, answer.LogEvidence = chains, total-math.Log(chains)
	made := q.check(answer)
	// The estimates are about log-normal. If they spread widely, their mean is likely to be far too low.
	const student = 1.3 // allows for a spread that is itself estimated, from so few
	made.evidenceError = student * math.Sqrt(math.Expm1(stat.Variance(evidences[:], nil))/chains)
	if collapsed {
		made.fault, made.ess = "the particles collapsed", min(made.ess, leastParticles)
	}
	q.note(made)
	return made, nil
}
