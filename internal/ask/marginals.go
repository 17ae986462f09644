package ask

import (
	"slices"
	"strconv"

	"github.com/hunch/hunch/internal/posterior"
	"github.com/hunch/hunch/internal/view"
)

// Marginal is the distribution of a variable that has few values. Nothing may change it.
type Marginal struct {
	view.Named
	Probabilities []float64 // which rounding may take a little past 1
}

// Marginals yields those of the variables that have few values.
func (r *Result) Marginals(yield func(Marginal) bool) {
	if a := r.solved; a != nil && a.answer.Joint == nil {
		for i := range a.wanted {
			if !yield(a.marginal(i)) {
				break
			}
		}
		return
	}
	elements := r.Summary().Elements
	for i := range elements {
		if m, ok := r.marginalOf(&elements[i]); ok && !yield(m) {
			return
		}
	}
}

func (a *solved) marginal(place int) Marginal {
	return Marginal{a.wanted[place], a.answer.Marginals[a.slots[place]]}
}

// direct finds a variable in a network's answer.
func (r *Result) direct(name string) (_ Marginal, ok bool) {
	if r.solved != nil {
		if place, ok := r.solved.places[name]; ok {
			return r.solved.marginal(place), true
		}
	}
	return Marginal{}, false
}

func (r *Result) marginalOf(e *posterior.Element) (m Marginal, ok bool) {
	if m, ok = r.direct(e.Name); ok {
		return m, true
	}
	m.Name = e.Name
	for _, p := range e.Probabilities {
		if !e.Labelled {
			p.Label = strconv.Itoa(p.Value)
		}
		m.States, m.Probabilities = append(m.States, p.Label), append(m.Probabilities, p.Share)
	}
	return m, e.Probabilities != nil
}

// Marginal returns that of one variable.
func (r *Result) Marginal(name string) (Marginal, error) {
	if m, ok := r.direct(name); ok {
		return m, nil
	}
	selected, err := r.Select(name)
	if err != nil {
		return Marginal{}, err
	}
	if elements := selected.summary.Elements; len(elements) == 1 {
		if m, ok := r.marginalOf(&elements[0]); ok {
			return m, nil
		}
	}
	return Marginal{}, BadOption("%s is not a single variable with few values", name)
}

// Probability returns that of one value of a variable.
func (r *Result) Probability(name string, value any) (float64, error) {
	m, err := r.Marginal(name)
	if err != nil {
		return 0, err
	}
	f, known := findingOf(name, value)
	if !known || f.compound {
		return 0, BadOption("a value of %s should be a Boolean, a number or a string", name)
	}
	state := stateOf(&m.Named, f.value)
	if state < 0 { // Stan's Booleans are numbers, and a summary's are labels
		if other, ok := map[string]string{"false": "0", "true": "1", "0": "false", "1": "true"}[f.value]; ok {
			state = slices.Index(m.States, other)
		}
	}
	if state >= 0 {
		return min(m.Probabilities[state], 1), nil
	} else if r.solved != nil && !r.solved.network.program {
		if _, ok := r.direct(name); ok { // whose states are all listed
			return 0, noState(&m.Named, f, f.value)
		}
	}
	return 0, nil
}
