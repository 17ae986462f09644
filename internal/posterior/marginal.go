package posterior

import (
	"math"
	"strconv"

	"github.com/hunch/hunch/internal/view"
)

// Explanation is the most probable setting of some variables.
type Explanation struct {
	Settings       []Setting
	LogProbability float64 // of the settings and the evidence together; NaN if it is not known
	Density        bool    // the settings are continuous, so that is a density
}

// Setting is a variable's value.
type Setting struct {
	Name, Label string
	Literal     bool // the label is of a number or a Boolean
}

// ModeLabel writes the digits of a value that the height of a top can fix.
func ModeLabel(x float64) string { return strconv.FormatFloat(x, 'g', 8, 64) }

// Describe gives the element and the variable for a finite distribution, which has no draws behind it.
func Describe(v view.Named, distribution []float64) (Element, view.Variable) {
	if v.Numbers != nil {
		var possible []float64
		c := Column{Name: v.Name}
		if v.States[0] == "false" || v.States[0] == "true" {
			c.Boolean, c.Labels = true, []string{"false", "true"}
		}
		for state, p := range distribution {
			if p > 0 {
				possible, c.Values = append(possible, p), append(c.Values, v.Numbers[state])
			}
		}
		s := SummariseColumns([]Column{c}, possible, nil, 1)
		return s.Elements[0], c.variable()
	}
	nan := math.NaN()
	e := Element{Name: v.Name, Mean: nan, SD: nan, Q5: nan, Q50: nan, Q95: nan, ESSBulk: nan, ESSTail: nan, Rhat: nan, Labelled: true}
	e.Probabilities = make([]Probability, len(distribution))
	for state, p := range distribution {
		e.Probabilities[state] = Probability{Value: state, Share: min(p, 1), Label: v.States[state]}
	}
	return e, view.Variable{Name: v.Name, Integer: true}
}

// AddPart lists a variable under the whole that it is part of, so that they are shown and selected together.
func (s *Summary) AddPart(v view.Variable) {
	v.Name = VariableOf(v.Name)
	if n := len(s.Variables); n > 0 && s.Variables[n-1].Name == v.Name {
		last := &s.Variables[n-1]
		last.Dims, last.Integer = []int{last.Size() + 1}, last.Integer && v.Integer
	} else {
		s.Variables = append(s.Variables, v)
	}
}
