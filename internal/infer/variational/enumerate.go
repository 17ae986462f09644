package variational

import (
	"math"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/view"
)

// maxBranches bounds an enumeration that keeps its derivatives, since it merges no states.
const maxBranches = 1 << 14

// Enumerate answers a query inside a run that trains, with probabilities that are on that run's tape. It returns nil if
// the query is too large, has a choice that is not finite, or has no possible run.
func Enumerate(x view.Guidable) (*core.Marginal, error) {
	type branch struct {
		at           view.Checkpoint
		value, score core.Value
	}
	var values, scores []core.Value
	var outcomes []view.Outcome
	for pending, made := []branch{{score: core.Real(0)}}, 0; len(pending) > 0; {
		b := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; b.at == nil {
			x.Restart()
		} else {
			x.Restore(b.at)
			x.Choose(b.value)
		}
		event, err := x.Run(true)
		for ; err == nil && event == view.Weighs; event, err = x.Run(true) {
			b.score = x.Apply(expr.OpAdd, b.score, x.LastFactor())
		}
		switch {
		case err != nil:
			return nil, err
		case event == view.Returns:
			values, scores = append(values, x.Result()), append(scores, b.score)
		case event == view.Chooses:
			if x.Choice().Kind != view.Finite {
				return nil, nil
			} else if made += x.Size(x.Choice()); made > maxBranches {
				return nil, nil
			}
			outcomes = x.Support(x.Choice(), outcomes[:0])
			at := x.Save()
			for _, o := range outcomes {
				x.Reoffer()
				pending = append(pending, branch{at, o.Value, x.Apply(expr.OpAdd, b.score, x.ScoreChoice(o.Value))})
			}
		}
	}
	return normalised(x, values, scores), nil
}

func normalised(m core.Machine, values, scores []core.Value) *core.Marginal {
	if len(values) == 0 {
		return nil
	}
	largest := math.Inf(-1)
	for _, score := range scores {
		largest = max(largest, score.Number)
	}
	for i, score := range scores {
		scores[i] = m.Apply(expr.OpExp, m.Apply(expr.OpSub, score, core.Real(largest)), core.Value{})
	}
	weighted := core.NewWeighted(m, "the weights", scores)
	answer := core.Categorical(m, values, weighted)
	answer.Method, answer.LogEvidence = core.Enumerate, largest+math.Log(weighted.Total.Number)
	return answer
}
