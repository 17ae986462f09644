// Package forward runs a program on its priors, and ignores its conditions.
package forward

import (
	"math"
	"math/rand/v2"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/view"
)

// Run adds some samples to an answer as it draws them, each scored by its choices. The log evidence is the log of their mean weight.
func Run(x view.Execution, r *rand.Rand, samples int, answer *core.Marginal) (conditioned bool, err error) {
	total, made := math.Inf(-1), &view.Made{Forward: true}
	for range samples {
		weight, prior, err := once(x, r, made)
		if err != nil {
			return false, err
		}
		answer.Draws = append(answer.Draws, core.Draw{Value: x.Result(), Score: prior})
		total, conditioned = core.LogAdd(total, weight), conditioned || x.Factors() > 0
	}
	answer.LogEvidence = total - math.Log(float64(samples))
	return conditioned, nil
}

func once(x view.Execution, r *rand.Rand, made *view.Made) (weight, prior float64, err error) {
	if sprinter, is := x.(view.Sprinter); is {
		_, err := sprinter.Sprint(r, made)
		return x.Weight(), made.Prior, err
	}
	x.Restart()
	for event := view.Chooses; event != view.Returns && err == nil; weight += x.Weight() {
		if event, err = x.Run(false); err == nil && event == view.Chooses {
			value, score := x.Adopt(x.Choice(), x.Draw(x.Choice(), r))
			x.Choose(value)
			prior += score
		}
	}
	return weight, prior, err
}
