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
	total := math.Inf(-1)
	for range samples {
		x.Restart()
		weight, prior := 0.0, 0.0
		for event := view.Chooses; event != view.Returns; weight += x.Weight() {
			if event, err = x.Run(false); err != nil {
				return false, err
			}
			if event == view.Chooses {
				value, score := x.Adopt(x.Choice(), x.Draw(x.Choice(), r))
				x.Choose(value)
				prior += score
			}
		}
		answer.Draws = append(answer.Draws, core.Draw{Value: x.Result(), Score: prior})
		total, conditioned = core.LogAdd(total, weight), conditioned || x.Factors() > 0
	}
	answer.LogEvidence = total - math.Log(float64(samples))
	return conditioned, nil
}
