package dist

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/families/builtin"
)

// Index is a built-in distribution on the indexes of a slice.
type Index builtin.Places

// Categorical gives each index of weights, from 0, with a probability in proportion to its weight.
func Categorical(weights ...float64) Index { return Index(builtin.NewPlaces("Categorical", weights)) }

// Sample implements [Distribution].
func (d Index) Sample(r *rand.Rand) int {
	if d.Err() != nil {
		return 0
	}
	return builtin.Places(d).Sample(r)
}

// LogDensity implements [Distribution].
func (d Index) LogDensity(x int) float64 {
	if d.Err() != nil {
		return math.NaN()
	}
	return math.Log(builtin.Places(d).Probability(x))
}

// Support implements [Finite].
func (d Index) Support() iter.Seq[int] { return integers(0, (*builtin.Places)(&d).Len(nil)) }

// Err implements [Checked].
func (d Index) Err() error { return builtin.Places(d).Err() }

// Choice is a built-in distribution on some values of any type. They are compared as by [reflect.DeepEqual],
// and the probabilities of equal ones add up.
type Choice[T any] builtin.Choice[T]

// OneOf gives each of some values with the same probability.
func OneOf[T any](values ...T) Choice[T] { return Choice[T](builtin.NewOneOf(values)) }

// Weighted gives each of some values with a probability in proportion to its weight.
func Weighted[T any](values []T, weights []float64) Choice[T] {
	return Choice[T](builtin.NewWeighted(values, weights))
}

// Sample implements [Distribution].
func (d Choice[T]) Sample(r *rand.Rand) (x T) {
	if values, places := builtin.Choice[T](d).Parts(); places.Err() == nil {
		x = values[places.Sample(r)]
	}
	return x
}

// LogDensity implements [Distribution].
func (d Choice[T]) LogDensity(x T) float64 {
	values, places := builtin.Choice[T](d).Parts()
	if places.Err() != nil {
		return math.NaN()
	}
	total := 0.0
	for i, v := range values {
		if builtin.Equal(v, x) {
			total += places.Probability(i)
		}
	}
	return math.Log(total)
}

// Support implements [Finite].
func (d Choice[T]) Support() iter.Seq[T] {
	values, _ := builtin.Choice[T](d).Parts()
	return func(yield func(T) bool) {
		for i, v := range values {
			if !slices.ContainsFunc(values[:i], func(earlier T) bool { return builtin.Equal(earlier, v) }) && !yield(v) {
				return
			}
		}
	}
}

// Err implements [Checked].
func (d Choice[T]) Err() error {
	_, places := builtin.Choice[T](d).Parts()
	return places.Err()
}
