// Package rejection keeps each run of a program with a probability in proportion to its weight.
package rejection

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/view"
)

// ErrNoneAccepted says that the patience ran out.
var ErrNoneAccepted = errors.New("no run was accepted")

// pilotRuns is how many runs look for a new bound when one is passed.
const pilotRuns = 2000

// runCost is the work of starting a run, which is most of that of a tiny model.
const runCost = 8

// Options steer Run.
type Options struct {
	Samples  int
	MaxScore float64 // bounds the sum of a run's factors
	Patience int64   // the work after which it gives up, if no run has been accepted
}

// Run puts independent samples in an answer as it draws them. If a run passes the bound on its factors, the samples so far are wrong:
// it begins again with the greatest sum that it can find, and returns that bound.
func Run(x view.Execution, r *rand.Rand, options Options, answer *core.Marginal) (bound float64, err error) {
	began, runs, pilot, bound := x.Work(), 0, 0, options.MaxScore
	for len(answer.Draws) < options.Samples {
		x.Restart()
		x.Spend(runCost)
		event, err := x.Simulate(r)
		if err != nil {
			return 0, err
		}
		switch runs++; {
		case event == view.Returns && x.Weight() > bound:
			answer.Draws, bound, runs, pilot, began = answer.Draws[:0], x.Weight(), 0, max(pilot, pilotRuns), x.Work()
		case pilot > 0:
			pilot, runs = pilot-1, 0
		case event == view.Returns && (x.Weight() == bound || math.Log(r.Float64()) < x.Weight()-bound):
			answer.Draws = append(answer.Draws, core.Draw{Value: x.Result(), Score: math.NaN()})
		case len(answer.Draws) == 0 && x.Work()-began > options.Patience:
			return 0, ErrNoneAccepted
		}
	}
	answer.LogEvidence = bound + math.Log(float64(len(answer.Draws))/float64(runs))
	return bound, nil
}

// Survey returns the greatest sum of factors among the runs that some work pays for.
func Survey(x view.Execution, r *rand.Rand, work int64) (float64, error) {
	greatest := math.Inf(-1)
	for began, runs := x.Work(), 0; x.Work()-began < work && runs < pilotRuns; runs++ {
		x.Restart()
		event, err := x.Simulate(r)
		if err != nil {
			return 0, err
		} else if event == view.Returns {
			greatest = max(greatest, x.Weight())
		}
	}
	return greatest, nil
}
