package plan

import (
	"cmp"
	"fmt"
	"math"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/form"
	"github.com/hunch/hunch/internal/infer/bridge"
	"github.com/hunch/hunch/internal/infer/sweep"
	"github.com/hunch/hunch/internal/posterior"
)

const (
	// A mended fit is held to the tolerance of the audit that it failed. With mendedESS effective draws, a quarter of a
	// deviation is 2.5 standard errors of the mean that mixes worst.
	mendedESS = 100
	// An evidence is estimated from some thousands of draws, which describe no more coordinates than these.
	mostBridged = 100
)

func (q *question) mends() bool { return q.Method == core.VMP && q.onlyPreferred() }

// mend answers by Gibbs sampling from the draws of a poor fit, so that the chains share its mode and its labels.
func (q *question) mend(f *form.Form, fit *form.Fit, valueAt func(point []float64) core.Value) (*core.Marginal, error) {
	ctx, unmixed := q.x.Context(), f.Unmixed()
	planned, err := sweep.Prepare(ctx, unmixed)
	if err != nil {
		return nil, err
	}
	s := newSweeper(unmixed, fewestAuditors)
	if s.Chains, err = planned.Resume(ctx, sourceOf(f, fit), fewestAuditors, q.threads, q.r.Uint64()); err != nil {
		return nil, err
	} else if err := s.Advance(ctx, firstRound, nil); err != nil {
		return nil, err
	}
	s.made = firstRound
	samples := cmp.Or(q.asked, preferredDraws)
	made, err := q.persist(s, valueAt, samples, mendedESS, q.checkMended)
	if err != nil {
		return nil, err
	} else if made.fault != "" {
		q.failCheck("vmp fits poorly, and Gibbs sampling from its fit has not settled: %s; more draws would allow it more work", made.fault)
	}
	answer := core.Empirical(core.Gibbs, spaced(made.answer.Draws, samples), math.NaN())
	if summed := planned.Summed(); q.asker().Weighs && summed != nil && summed.Dimension() <= mostBridged {
		mass, err := q.massOf(s, summed)
		if err != nil {
			return nil, err
		} else if !math.IsInf(mass.Error, 0) {
			answer.LogEvidence, q.evidenceError = mass.Log, &mass.Error
		}
	}
	return answer, nil
}

// checkMended judges by the Monte Carlo error of each mean, which grows when the chains drift or disagree.
func (q *question) checkMended(answer *core.Marginal) attempt {
	made := attempt{answer: answer, ess: math.Inf(1)}
	for _, e := range q.diagnose(answer).Elements {
		ess := e.SD * e.SD / (e.MCSEMean * e.MCSEMean)
		if e.Faults >= posterior.Stuck {
			ess = 1
		}
		if ess < made.ess {
			if made.ess = ess; ess < mendedESS {
				made.fault = fmt.Sprintf("it has about %.0f effective draws of %s", ess, e.Name)
			}
		}
	}
	return made
}

// massOf estimates the mass of the modes that some chains visit, from further draws. It takes more if they overlap too
// little with the proposal.
func (q *question) massOf(s *sweeper, summed *sweep.Summed) (mass bridge.Mass, err error) {
	const growth, most = 3, 27 * bridgedDraws
	trails, before := make([][]float64, len(s.points)), s.Work()
	mass.Error = math.Inf(1)
	for made, wanted := 0, bridgedDraws; math.IsInf(mass.Error, 0) && err == nil && wanted <= most && growth*(s.Work()-before) < sweepBudget; wanted *= growth {
		if err = s.Advance(q.x.Context(), (wanted-made)/len(trails), func(chain int, state sweep.State) {
			trails[chain] = summed.AppendCoordinates(trails[chain], state.Point())
		}); err == nil {
			mass, err = bridge.Estimate(q.x.Context(), summed, trails, q.r)
		}
		made = wanted
	}
	return mass, err
}
