package hunch

import (
	"slices"

	"github.com/hunch/hunch/internal/ask"
)

// Marginal is the distribution of a Boolean, a string, or a number that takes few values.
type Marginal struct {
	Name          string
	States        []string  // a network's in the order of its file
	Probabilities []float64 // of each state
}

// Marginals returns the distribution of each variable that has few values, in order.
func (r *Result) Marginals() []Marginal {
	inner, variables, entries := r.inner(), 0, 0
	for m := range inner.Marginals {
		variables, entries = variables+1, entries+len(m.States)
	}
	all, states, probabilities := make([]Marginal, 0, variables), make([]string, 0, entries), make([]float64, 0, entries)
	for m := range inner.Marginals {
		first := len(states)
		states = append(states, m.States...)
		for _, p := range m.Probabilities {
			probabilities = append(probabilities, min(p, 1))
		}
		all = append(all, Marginal{m.Name, slices.Clip(states[first:]), slices.Clip(probabilities[first:])})
	}
	return all
}

// Probabilities returns those of the values of a variable that has few, such as a Boolean.
func (r *Result) Probabilities(name string) (map[string]float64, error) {
	m, err := r.inner().Marginal(name)
	if err != nil {
		return nil, err
	}
	all := make(map[string]float64, len(m.States))
	for i, state := range m.States {
		all[state] = min(m.Probabilities[i], 1)
	}
	return all, nil
}

// Probability returns that of one value of such a variable: a Boolean, a number or a string.
func (r *Result) Probability(name string, value any) (_ float64, err error) {
	defer ask.Catch(&err)
	return r.inner().Probability(name, value)
}
