package structured

import (
	"slices"

	"github.com/hunch/hunch/internal/infer/factor"
	"github.com/hunch/hunch/internal/view"
)

// Combine answers the whole question, from an answer for each of the Parts. It is exact if they all are.
func (d *Decomposition) Combine(answers []*view.Answer) *view.Answer {
	q := d.question
	whole := &view.Answer{Exact: true, LogEvidence: d.logScale, LogBest: d.logScale}
	for i, a := range answers {
		copies := float64(len(d.Parts[i].Copies))
		whole.Exact = whole.Exact && a.Exact
		whole.LogEvidence += copies * a.LogEvidence
		if len(d.Parts[i].Question.Best) > 0 {
			whole.LogBest += copies * a.LogBest
		} else {
			whole.LogBest += copies * a.LogEvidence
		}
	}
	for _, v := range q.Marginals {
		whole.Marginals = append(whole.Marginals, d.marginal(answers, v))
	}
	if len(q.Joint) > 0 {
		whole.Joint = d.joint(answers)
	}
	for _, v := range q.Best {
		state := int(d.fixed[v])
		if at := d.places[v]; state < 0 {
			state = answers[at.part].Best[at.best]
		}
		whole.Best = append(whole.Best, state)
	}
	draws := q.Draws
	for i, a := range answers {
		if d.Parts[i].Question.Draws > 0 {
			draws = min(draws, len(a.Draws)) // fewer, if it was interrupted
		}
	}
	for n := range draws {
		draw := make([]int32, len(q.Drawn))
		for i, v := range q.Drawn {
			if draw[i] = d.fixed[v]; draw[i] < 0 {
				at := d.places[v]
				draw[i] = answers[at.part].Draws[n][at.drawn]
			}
		}
		whole.Draws = append(whole.Draws, draw)
	}
	return whole
}

func (d *Decomposition) marginal(answers []*view.Answer, v int) []float64 {
	if at := d.places[v]; d.fixed[v] < 0 {
		return slices.Clone(answers[at.part].Marginals[at.marginal])
	}
	certain := make([]float64, d.sizes[v])
	certain[d.fixed[v]] = 1
	return certain
}

// joint multiplies the joint distributions of the independent groups of variables.
func (d *Decomposition) joint(answers []*view.Answer) []float64 {
	type group struct {
		variables     []int
		probabilities []float64
	}
	var groups []group
	wanted := d.question.Joint
	for _, v := range d.free(wanted) {
		at := d.places[v]
		if p := d.Parts[at.part]; len(p.Question.Joint) == 0 {
			groups = append(groups, group{[]int{v}, d.marginal(answers, v)})
		} else if p.Question.Joint[0] == at.variable {
			g := group{probabilities: answers[at.part].Joint}
			for _, u := range p.Question.Joint {
				g.variables = append(g.variables, p.Copies[at.copy][u])
			}
			groups = append(groups, g)
		}
	}
	joint := make([]float64, int(view.Count(d.sizes, wanted)))
	state, free := slices.Clone(d.fixed), d.free(wanted)
	for setting := range int(view.Count(d.sizes, free)) {
		for _, v := range free {
			state[v], setting = int32(setting%d.sizes[v]), setting/d.sizes[v]
		}
		product := 1.0
		for _, g := range groups {
			product *= g.probabilities[factor.Offset(d.sizes, g.variables, state)]
		}
		joint[factor.Offset(d.sizes, wanted, state)] = product
	}
	return joint
}
