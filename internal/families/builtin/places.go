package builtin

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sort"

	"github.com/hunch/hunch/internal/core"
)

// Places is a distribution on the places of a list. As a core.Finite it needs no machine.
type Places struct {
	n      int
	tables []float64 // the weights and then their running sums, or nil if they are equal
	err    error
}

// NewPlaces returns the distribution in proportion to some weights, for a constructor of some name.
func NewPlaces(name string, weights []float64) Places {
	n, sum := len(weights), 0.0
	tables := make([]float64, 2*n)
	for i, w := range weights {
		if !(w >= 0 && w <= math.MaxFloat64) {
			return Places{err: fmt.Errorf("in %s, weights[%d] is %v, but it must be finite, and not negative", name, i, w)}
		}
		sum += w
		tables[i], tables[n+i] = w, sum
	}
	if sum == 0 || sum > math.MaxFloat64 {
		return Places{err: fmt.Errorf("in %s, the weights add up to %v, but that must be positive and finite", name, sum)}
	}
	return Places{n: n, tables: tables}
}

// Err says what is wrong with the weights. The other methods need it to be nil.
func (p Places) Err() error {
	if p.n == 0 && p.err == nil {
		return ErrZero
	}
	return p.err
}

// Sample draws a place.
func (p Places) Sample(r *rand.Rand) int {
	if p.tables == nil {
		return r.IntN(p.n)
	}
	sums := p.tables[p.n:]
	u := r.Float64() * sums[p.n-1]
	return sort.Search(p.n-1, func(i int) bool { return sums[i] > u })
}

// Probability is that of any integer.
func (p Places) Probability(i int) float64 {
	switch {
	case i < 0 || i >= p.n:
		return 0
	case p.tables == nil:
		return 1 / float64(p.n)
	}
	return p.tables[i] / p.tables[2*p.n-1]
}

// Equal reports whether two distributions were given the same weights.
func (p Places) Equal(q Places) bool { return p.n == q.n && slices.Equal(p.tables, q.tables) }

// Kind implements core.Object.
func (*Places) Kind() string { return "distribution" }

// Draw implements core.Law.
func (p *Places) Draw(_ core.Machine, r *rand.Rand) core.Value {
	return core.Real(float64(p.Sample(r)))
}

// Score implements core.Law.
func (p *Places) Score(m core.Machine, v core.Value) core.Value {
	return core.Real(math.Log(p.Probability(p.Find(m, v))))
}

// Digest implements core.Law.
func (p *Places) Digest(core.Machine) core.Digest {
	d := core.TextDigest("places").With(core.Digest{A: uint64(p.n), B: uint64(p.n)})
	for _, w := range p.tables[:len(p.tables)/2] {
		d = d.With(core.Digest{A: math.Float64bits(w), B: math.Float64bits(w)})
	}
	return d
}

// Len implements core.Finite.
func (p *Places) Len(core.Machine) int { return p.n }

// At implements core.Finite.
func (p *Places) At(_ core.Machine, i int) (core.Value, float64) {
	return core.Real(float64(i)), math.Log(p.Probability(i))
}

// Find implements core.Finite.
func (p *Places) Find(m core.Machine, v core.Value) int { return core.Uniform(p.n).Find(m, v) }

// Choice is a distribution on some values, which need not all differ.
type Choice[T any] struct {
	values []T
	places Places
}

// NewOneOf returns the choice among values that are equally likely.
func NewOneOf[T any](values []T) Choice[T] {
	if len(values) == 0 {
		return Choice[T]{places: Places{err: errors.New("in OneOf, there are no values to choose from")}}
	}
	return Choice[T]{slices.Clone(values), Places{n: len(values)}}
}

// NewWeighted returns the choice in proportion to some weights.
func NewWeighted[T any](values []T, weights []float64) Choice[T] {
	if len(values) != len(weights) {
		return Choice[T]{places: Places{err: fmt.Errorf("in Weighted, there are %d values, but %d weights", len(values), len(weights))}}
	}
	return Choice[T]{slices.Clone(values), NewPlaces("Weighted", weights)}
}

// Parts returns the values, which must not be changed, and the distribution of a place among them.
func (c Choice[T]) Parts() ([]T, Places) { return c.values, c.places }

// Equal compares two values by their structure.
func Equal[T any](a, b T) bool {
	switch a := any(a).(type) {
	case string:
		b, ok := any(b).(string)
		return ok && a == b
	case int:
		b, ok := any(b).(int)
		return ok && a == b
	}
	return reflect.DeepEqual(a, b)
}
