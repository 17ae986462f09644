package ask

import (
	"math"
	"slices"
	"strings"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/plan"
	"github.com/hunch/hunch/internal/posterior"
	"github.com/hunch/hunch/internal/view"
)

// result puts a network's answer in the user's words.
func (q *inquiry) result(answer *plan.FactorResult) *Result {
	s := &posterior.Summary{
		Run:   posterior.Run{Method: answer.Method.String(), Model: q.model.name(), Seed: q.Seed},
		Exact: answer.Exact, Computed: true, Problems: answer.Problems, Warnings: slices.Concat(q.warnings, answer.Warnings),
	}
	if !math.IsNaN(answer.LogEvidence) {
		s.LogEvidence = &answer.LogEvidence
	}
	result := &Result{summary: s, draws: &posterior.Draws{}, dynamic: true, threads: q.Threads}
	if q.MostProbable {
		s.Best = &posterior.Explanation{Settings: make([]posterior.Setting, len(q.wanted)), LogProbability: answer.LogBest}
		for i, v := range q.wanted {
			s.Best.Settings[i] = posterior.Setting{Name: v.Name, Label: v.States[answer.Best[q.slots[i]]], Literal: v.Numbers != nil}
		}
		return result
	}
	s.Elements, s.Variables = make([]posterior.Element, 0, len(q.wanted)+1), make([]view.Variable, 0, len(q.wanted)+1)
	add := func(v view.Named, distribution []float64, isPart bool) {
		element, variable := posterior.Describe(v, distribution)
		if !s.Exact {
			element.MCSEMean = math.NaN()
		}
		if s.Elements = append(s.Elements, element); isPart {
			s.AddPart(variable)
		} else {
			s.Variables = append(s.Variables, variable)
		}
	}
	for i, v := range q.wanted {
		add(v, answer.Marginals[q.slots[i]], q.network.program)
	}
	if answer.Joint != nil {
		whole, distribution := q.joint(answer.Joint)
		add(whole, distribution, false)
	}
	if len(answer.Draws) > 0 {
		q.keep(result, answer.Draws)
	}
	return result
}

// joint makes one variable of those of the query, with the combinations that are possible.
func (q *inquiry) joint(all []float64) (whole view.Named, possible []float64) {
	words, states := make([]string, len(q.wanted)), make([]int, len(q.question.Joint))
	for i, v := range q.wanted {
		words[i] = v.Name
	}
	whole.Name = strings.Join(words, ",")
	for entry, p := range all {
		if p == 0 {
			continue
		}
		for slot, variable := range slices.Backward(q.question.Joint) {
			states[slot], entry = entry%q.network.Sizes[variable], entry/q.network.Sizes[variable]
		}
		for i, v := range q.wanted {
			words[i] = v.States[states[q.slots[i]]]
		}
		whole.States, possible = append(whole.States, strings.Join(words, ",")), append(possible, p)
	}
	return whole, possible
}

// keep adds draws to a result. A state that is not a number is kept as its place among the labels.
func (q *inquiry) keep(r *Result, draws [][]int32) {
	variables := make([]view.Variable, len(q.wanted))
	for i, v := range q.wanted {
		variables[i] = view.Variable{Name: v.Name, Integer: !hasFractions(v), Role: core.Generated}
		if v.Numbers == nil {
			variables[i].Labels = v.States
		}
	}
	r.draws = posterior.NewDraws(variables, 1)
	r.draws.Run, r.summary.Chains, r.summary.Draws = r.summary.Run, 1, len(draws)
	chain := r.draws.Chains[0]
	chain.Resize(len(draws))
	for k, draw := range draws {
		for i, v := range q.wanted {
			if state := draw[q.slots[i]]; v.Numbers != nil {
				chain.Column(i)[k] = v.Numbers[state]
			} else {
				chain.Column(i)[k] = float64(state)
			}
		}
	}
	if !q.network.program {
		r.labelled = q.wanted
	}
}
