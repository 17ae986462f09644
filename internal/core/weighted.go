package core

import (
	"math"
	"math/rand/v2"
	"sort"

	"github.com/hunch/hunch/internal/expr"
)

// Uniform is the uniform distribution on the whole numbers below it.
type Uniform int

// Kind implements Object.
func (Uniform) Kind() string { return "distribution" }

// Draw implements Law.
func (u Uniform) Draw(_ Machine, r *rand.Rand) Value { return Real(float64(r.IntN(int(u)))) }

// Score implements Law.
func (u Uniform) Score(m Machine, v Value) Value {
	if u.Find(m, v) < 0 {
		return Never()
	}
	return Real(-math.Log(float64(u)))
}

// Digest implements Law.
func (u Uniform) Digest(m Machine) Digest { return TextDigest("uniform").With(m.Digest(Int(int(u)))) }

// Len implements Finite.
func (u Uniform) Len(Machine) int { return int(u) }

// At implements Finite.
func (u Uniform) At(_ Machine, i int) (Value, float64) {
	return Real(float64(i)), -math.Log(float64(u))
}

// Find implements Finite.
func (u Uniform) Find(m Machine, v Value) int {
	if v.Slot != 0 {
		m.Number(v)
	}
	if i := int(v.Number); v.IsNumber() && float64(i) == v.Number && i >= 0 && i < int(u) {
		return i
	}
	return -1
}

// searchedWeights is the most weights that a draw goes through in turn.
const searchedWeights = 16

// Weighted is a distribution on the places in some weights.
type Weighted struct {
	Weights []Value // numbers, none negative
	Total   Value
	tables  *weightTables // once it has been used again
}

type weightTables struct{ scores, cumulative []float64 }

// Kind implements Object.
func (*Weighted) Kind() string { return "distribution" }

// NewWeighted checks some weights, which it keeps. They are called name in an error.
func NewWeighted(m Machine, name string, weights []Value) *Weighted {
	sum, varies := 0.0, false
	for i := range weights {
		w := &weights[i]
		if !w.Scalar || !(w.Number >= 0 && w.Number <= math.MaxFloat64) {
			m.Fail("%s[%d] is %s, but it must be a finite number, and not negative", name, i, Describe(*w))
		}
		sum, varies = sum+w.Number, varies || w.Slot != 0
	}
	if sum == 0 {
		m.Fail("%s must hold a positive number", name)
	}
	total := Real(sum)
	if varies {
		total = Real(0)
		for _, w := range weights {
			total = m.Apply(expr.OpAdd, total, w)
		}
	}
	return &Weighted{Weights: weights, Total: total}
}

// WeightedBy is NewWeighted for a list, a linked list or a tensor. A list or a tensor that is used again
// keeps its distribution, unless that is on a tape.
func WeightedBy(m Machine, name string, weights Value) *Weighted {
	switch of := weights.Object.(type) {
	case *List:
		again := of.Shared
		items := m.Share(of)
		// A list that has been shared gets other memory when it changes.
		if n := of.Notes; n != nil && n.weighted != nil && len(items) == len(n.weighted.Weights) && &items[0] == &n.weighted.Weights[0] {
			return n.weighted.tabulated()
		}
		w := NewWeighted(m, name, items)
		if again && (w.Total.Slot == 0 || listing(m)) {
			of.Noted().weighted = w
		}
		return w
	case *Tensor:
		if of.weighted != nil {
			return of.weighted.tabulated()
		}
		w := NewWeighted(m, name, Elements(m, weights))
		if w.Total.Slot == 0 || listing(m) {
			of.weighted = w
		}
		return w
	case *Pair, Empty:
	default:
		m.Fail("%s is %s, but it must be a list of numbers", name, Describe(weights))
	}
	return NewWeighted(m, name, Elements(m, weights))
}

func (w *Weighted) tabulated() *Weighted {
	if w.tables == nil {
		n, sum := len(w.Weights), 0.0
		both := make([]float64, 2*n)
		for i := range w.Weights {
			sum += w.Weights[i].Number
			both[i], both[n+i] = math.NaN(), sum
		}
		w.tables = &weightTables{both[:n], both[n:]}
	}
	return w
}

// Draw implements Law.
func (w *Weighted) Draw(_ Machine, r *rand.Rand) Value {
	u, sum, last := r.Float64()*w.Total.Number, 0.0, 0
	if t := w.tables; t != nil && len(t.cumulative) > searchedWeights && u < t.cumulative[len(t.cumulative)-1] {
		return Real(float64(sort.Search(len(t.cumulative), func(i int) bool { return t.cumulative[i] > u })))
	}
	for i := range w.Weights {
		if weight := w.Weights[i].Number; weight > 0 {
			if sum, last = sum+weight, i; sum > u {
				break
			}
		}
	}
	return Real(float64(last))
}

// Score implements Law.
func (w *Weighted) Score(m Machine, v Value) Value {
	i := w.Find(m, v)
	switch {
	case i < 0:
		return Never()
	case w.Total.Slot != 0:
		return m.Apply(expr.OpLog, m.Apply(expr.OpDiv, w.Weights[i], w.Total), Value{})
	}
	return Real(w.score(i))
}

func (w *Weighted) score(i int) float64 {
	if w.tables != nil && !math.IsNaN(w.tables.scores[i]) {
		return w.tables.scores[i]
	}
	score := math.Log(w.Weights[i].Number / w.Total.Number)
	if w.tables != nil {
		w.tables.scores[i] = score
	}
	return score
}

// Digest implements Law.
func (w *Weighted) Digest(m Machine) Digest {
	d := m.Digest(Int(len(w.Weights)))
	for _, weight := range w.Weights {
		d = d.With(m.Digest(weight))
	}
	return d
}

// Len implements Finite.
func (w *Weighted) Len(Machine) int { return len(w.Weights) }

// At implements Finite.
func (w *Weighted) At(_ Machine, i int) (Value, float64) { return Real(float64(i)), w.score(i) }

// Find implements Finite.
func (w *Weighted) Find(m Machine, v Value) int { return Uniform(len(w.Weights)).Find(m, v) }
