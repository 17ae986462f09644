package amortized

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/infer/importance"
	"github.com/hunch/hunch/internal/parallel"
	"github.com/hunch/hunch/internal/posterior"
	"github.com/hunch/hunch/internal/view"
)

// Query says what to sample.
type Query struct {
	// Model has any other evidence, and Bare has none. Neither has that of the observed variables.
	Model, Bare view.Generative
	Observed    *core.Record
	Particles   int // or 0 to go on until the weights pass their checks
	Seed        uint64
	Threads     int
}

// Answer is an importance sample.
type Answer struct {
	Draws []core.Draw // resampled
	posterior.Guided
	ParetoK     *float64 // nil if the greatest weights have too few values to have a shape
	LogEvidence float64
	Problems    []string
	Interrupted bool
}

// The numbers of particles.
const (
	defaultParticles = 4000
	automaticLimit   = 64 * defaultParticles
	MaxParticles     = 1 << 23
	blockSize        = 125 // that share a stream of random numbers
)

// Sample proposes from the guide. If ctx ends it returns the answer so far, or the context's error if there is none.
func (g *Guide) Sample(ctx context.Context, q Query) (*Answer, error) {
	r, err := g.read(ctx, q.Bare, q.Observed)
	if err != nil {
		return nil, err
	}
	proposers := make([]*proposer, min(q.Threads, 1024))
	var particles []particle
	for wanted := cmp.Or(q.Particles, defaultParticles); ; wanted *= 2 {
		done := len(particles)
		blocks := make([][]particle, (wanted-done+blockSize-1)/blockSize)
		err := parallel.Each(len(blocks), len(proposers), func(thread, block int) error {
			if proposers[thread] == nil {
				proposers[thread] = r.newProposer(q.Model)
			}
			p := proposers[thread]
			p.random = newRandom(q.Seed, 1+done/blockSize+block)
			for range min(blockSize, wanted-done-block*blockSize) {
				next, err := p.next(ctx)
				if err != nil {
					return err
				}
				blocks[block] = append(blocks[block], next)
			}
			return nil
		})
		if err != nil && !errors.Is(err, ctx.Err()) {
			return nil, err
		}
		particles = append(particles, slices.Concat(blocks...)...)
		a, logWeights := judge(particles)
		if a.Interrupted = err != nil; !a.Interrupted && q.Particles == 0 && a.Problems != nil && !hopeless(a) {
			continue
		} else if a.ESS == 0 {
			return nil, cmp.Or(err, fmt.Errorf("none of %s runs could have given the observations; check their values, their types and their lengths", posterior.Count(a.Proposals)))
		}
		draws := make([]core.Draw, len(particles))
		for i, p := range particles {
			draws[i] = core.Draw{Value: p.result, Score: p.likelihood}
		}
		a.Draws = importance.Redraw(newRandom(q.Seed, 0), draws, logWeights, cmp.Or(q.Particles, defaultParticles))
		return a, nil
	}
}

// hopeless reports whether even the limit would be far from enough particles.
func hopeless(a *Answer) bool {
	return a.Proposals >= automaticLimit || a.Proposals >= 8*defaultParticles && 4*a.ESS*automaticLimit < posterior.MinESS*float64(a.Proposals)
}

func judge(particles []particle) (*Answer, []float64) {
	logWeights, tilted := make([]float64, len(particles)), make([]float64, len(particles))
	for i, p := range particles {
		logWeights[i], tilted[i] = p.logWeight, p.logWeight+p.likelihood
	}
	logTotal, ess := importance.Summarise(logWeights)
	logTilted, _ := importance.Summarise(tilted)
	a := &Answer{Guided: posterior.Guided{Proposals: len(particles), ESS: ess}, LogEvidence: logTotal - math.Log(float64(len(particles)))}
	// With a likelihood L, one effective draw takes E[L²]/E[L]² runs of the prior. That is the posterior mean of L over the
	// evidence, so it can be estimated even if no run of the prior would come near the posterior.
	a.LogSaving = logTilted - logTotal - a.LogEvidence + math.Log(ess/float64(len(particles)))
	const advice = "Ask for more draws or train the guide for longer, and check that the model could have made these observations."
	if ess < posterior.MinESS {
		a.Problems = []string{fmt.Sprintf("The weights of %s draws are worth only %.0f, and fewer than %d. %s",
			posterior.Count(a.Proposals), math.Floor(ess), posterior.MinESS, advice)}
	}
	tail := importance.Heaviest(logWeights, int(3*math.Sqrt(float64(len(particles)))))
	if ess == 0 || 2*len(slices.Compact(slices.Clone(tail))) < len(tail) {
		return a, logWeights
	}
	k := posterior.ParetoSmooth(slices.Clone(logWeights))
	if !math.IsInf(k, 0) {
		a.ParetoK = &k
	}
	// The weights are bounded, so a long tail does no harm once even its end is a small share.
	if heaviest := math.Exp(tail[len(tail)-1] - logTotal); k > posterior.MaxParetoK && heaviest > 1.0/posterior.MinESS && a.Problems == nil {
		a.Problems = []string{fmt.Sprintf("The weights have a heavy tail: Pareto k is %.2f, and above %v. %s", k, posterior.MaxParetoK, advice)}
	}
	return a, logWeights
}
