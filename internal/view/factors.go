package view

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Factors is the factor view: a weight on the states of some finite variables, which are numbered from 0.
// The weight is the product of the tables, times exp(LogScale). Nothing changes it once it is made.
type Factors struct {
	Sizes    []int // the number of states of each variable
	Tables   []Table
	LogScale float64
}

// Table is one factor. Its entries are in row-major order, so its last variable changes fastest.
type Table struct {
	Scope  []int     // different variables
	Values []float64 // finite, and not negative; tables may share them
	// Logs says that the Values are logarithms, among which may be −∞.
	Logs bool
	// Function stands in place of Values if the last variable is a function of the others. It gives that
	// variable's state, for each of their settings.
	Function []int32
	// Conditional says that the table adds up to 1 over its last variable, whatever the others are. No
	// variable has two such tables, and they form no cycle. A Function is conditional.
	Conditional bool
}

// Last is the table's last variable.
func (t *Table) Last() int { return t.Scope[len(t.Scope)-1] }

// Parents are the variables before the last.
func (t *Table) Parents() []int { return t.Scope[:len(t.Scope)-1] }

// Inputs is the part of the scope that indexes the Values or the Function.
func (t *Table) Inputs() []int {
	if t.Function != nil {
		return t.Parents()
	}
	return t.Scope
}

// Defines reports whether the table gives the distribution of its last variable.
func (t *Table) Defines() bool { return (t.Conditional || t.Function != nil) && len(t.Scope) > 0 }

// Len is the number of entries that the table stores.
func (t *Table) Len() int { return len(t.Values) + len(t.Function) }

// Probability is an entry of a table that defines a variable of so many states.
func (t *Table) Probability(row, state, states int) float64 {
	switch {
	case t.Function != nil && int(t.Function[row]) == state:
		return 1
	case t.Function != nil:
		return 0
	case t.Logs:
		return math.Exp(t.Values[row*states+state])
	}
	return t.Values[row*states+state]
}

// Zero is the entry that forbids a setting.
func (t *Table) Zero() float64 {
	if t.Logs {
		return math.Inf(-1)
	}
	return 0
}

// Observation fixes a variable's state.
type Observation struct{ Variable, State int }

// Likelihood is soft evidence: a finite weight, not negative, for each of a variable's states.
type Likelihood struct {
	Variable int
	Weights  []float64
}

// Question says what is wanted of some Factors. What it leaves out need not be computed.
type Question struct {
	Observed    []Observation
	Likelihoods []Likelihood // an algorithm that does not read them is given the result of Absorb
	Marginals   []int        // each of these variables' own distributions
	Joint       []int        // their joint distribution
	Best        []int        // their most probable states, with all other variables summed out
	Drawn       []int        // their states in each of so many Draws
	Draws       int
	Seed        uint64
}

// Check refuses a question about variables or states that do not exist.
func (q *Question) Check(f *Factors) error {
	unknown := func(v int) bool { return v < 0 || v >= len(f.Sizes) }
	for _, o := range q.Observed {
		if unknown(o.Variable) || o.State < 0 || o.State >= f.Sizes[o.Variable] {
			return fmt.Errorf("there is no state %d of variable %d", o.State, o.Variable)
		}
	}
	for _, l := range q.Likelihoods {
		if unknown(l.Variable) || len(l.Weights) != f.Sizes[l.Variable] {
			return fmt.Errorf("there is no variable %d with %d states", l.Variable, len(l.Weights))
		} else if slices.ContainsFunc(l.Weights, func(w float64) bool { return !(w >= 0 && w <= math.MaxFloat64) }) {
			return fmt.Errorf("the weights in the likelihood of variable %d must be finite and not negative", l.Variable)
		}
	}
	for _, variables := range [][]int{q.Marginals, q.Joint, q.Best, q.Drawn} {
		if i := slices.IndexFunc(variables, unknown); i >= 0 {
			return fmt.Errorf("there is no variable %d", variables[i])
		}
	}
	if q.Draws < 0 {
		return fmt.Errorf("there cannot be %d draws", q.Draws)
	}
	return nil
}

// Absorb gives the same question with no likelihoods, and factors that have them as further tables.
func (f *Factors) Absorb(q Question) (*Factors, Question) {
	if len(q.Likelihoods) == 0 {
		return f, q
	}
	weighed := &Factors{Sizes: f.Sizes, Tables: slices.Clip(f.Tables), LogScale: f.LogScale}
	for _, l := range q.Likelihoods {
		weighed.Tables = append(weighed.Tables, Table{Scope: []int{l.Variable}, Values: l.Weights})
	}
	q.Likelihoods = nil
	return weighed, q
}

// Answer answers a Question, in its order. A variable that it names may be observed.
type Answer struct {
	Exact       bool
	LogEvidence float64 // of the total weight that agrees with the observations; NaN if the method gives none
	Marginals   [][]float64
	Joint       []float64 // in row-major order
	LogJoint    []float64 // the logs of Joint, if some of that is too small for a float64 and the method knows them
	Best        []int
	LogBest     float64 // the log of the total weight that agrees with Best and with the observations
	Draws       [][]int32
}

// LogJointAt is the logarithm of one entry of the joint distribution.
func (a *Answer) LogJointAt(offset int) float64 {
	if a.LogJoint != nil {
		return a.LogJoint[offset]
	}
	return math.Log(a.Joint[offset])
}

// ErrImpossible says that no state with any weight agrees with the observations.
var ErrImpossible = errors.New("the evidence is impossible")

// Network is some Factors, with names for the variables that a user can speak of. The others are auxiliary.
type Network struct {
	Factors
	Named []Named
}

// Named is a variable of a Network. Several may stand for one.
type Named struct {
	Name     string // such as "smoke" or "xs[0].left"
	Variable int
	States   []string  // their labels, all different
	Numbers  []float64 // their values if they are numbers or Booleans; otherwise nil
	// Experience is how many cases each row of its table is worth, if it has been learnt. It is empty, and not nil, if a file
	// gives that in a later format.
	Experience []float64
}

// Count is the number of settings of some variables.
func Count(sizes, variables []int) float64 {
	count := 1.0
	for _, v := range variables {
		count *= float64(sizes[v])
	}
	return count
}
