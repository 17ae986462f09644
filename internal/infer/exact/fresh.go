package exact

import "github.com/hunch/hunch/internal/view"

const (
	// scanCost is about the nanoseconds that a fresh plan spends on each variable, even one that it prunes.
	scanCost = 30
	// A table that observations leave with one variable, or none, takes this share of the planningCost.
	settledShare = 0.25
)

// freshCost is about the nanoseconds that Prepare would take for a question, if the model is easy.
type freshCost struct {
	model    *model // with no evidence
	question *view.Question
}

func (c freshCost) of(tables float64) float64 {
	return planningCost*(tables+5) + scanCost*float64(len(c.model.Sizes))
}

// least is found without looking at the tables.
func (c freshCost) least() float64 {
	q := c.question
	return c.of(settledShare * float64(max(len(c.model.base.tables), len(q.Observed), len(q.Marginals), len(q.Best), len(q.Drawn))))
}

func (c freshCost) reaches(cost float64) bool {
	if c.least() >= cost {
		return true
	}
	q, m := c.question, c.model.fork()
	known, observed := make([]int, 0, len(q.Observed)+len(q.Likelihoods)), make([]bool, len(m.Sizes))
	for _, o := range q.Observed {
		known, observed[o.Variable] = append(known, o.Variable), true
	}
	for _, l := range q.Likelihoods {
		known = append(known, l.Variable)
	}
	tables := 0.0
	for _, i := range m.ancestors(known, q.Marginals, q.Joint, q.Best, q.Drawn).tables {
		scope, open := m.Tables[i].Scope, 0
		for _, v := range scope {
			if !observed[v] {
				open++
			}
		}
		if open <= 1 && open < len(scope) {
			tables += settledShare
		} else {
			tables++
		}
	}
	return c.of(tables) >= cost
}
