package dist

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/families/builtin"
)

// Real is a built-in [Continuous] distribution.
type Real builtin.Member

// Sample implements [Distribution].
func (d Real) Sample(r *rand.Rand) float64 { return builtin.Member(d).Sample(r) }

// LogDensity implements [Distribution].
func (d Real) LogDensity(x float64) float64 { return builtin.Member(d).LogDensity(x) }

// Bounds implements [Continuous].
func (d Real) Bounds() (lo, hi float64) { return builtin.Member(d).Bounds() }

// Err implements [Checked].
func (d Real) Err() error { return builtin.Member(d).Err() }

// Bool is a built-in distribution on false and true.
type Bool builtin.Member

// Sample implements [Distribution].
func (d Bool) Sample(r *rand.Rand) bool { return builtin.Member(d).Sample(r) == 1 }

// LogDensity implements [Distribution].
func (d Bool) LogDensity(x bool) float64 {
	if x {
		return builtin.Member(d).LogDensity(1)
	}
	return builtin.Member(d).LogDensity(0)
}

// Support implements [Finite].
func (Bool) Support() iter.Seq[bool] { return slices.Values([]bool{false, true}) }

// Err implements [Checked].
func (d Bool) Err() error { return builtin.Member(d).Err() }

// Int is a built-in distribution on a finite range of integers.
type Int builtin.Member

// Sample implements [Distribution].
func (d Int) Sample(r *rand.Rand) int { return builtin.Whole(builtin.Member(d).Sample(r)) }

// LogDensity implements [Distribution].
func (d Int) LogDensity(x int) float64 { return builtin.Member(d).LogDensity(float64(x)) }

// Support implements [Finite].
func (d Int) Support() iter.Seq[int] {
	if d.Err() != nil {
		return integers(0, 0)
	}
	lo, hi := builtin.Member(d).Bounds()
	return integers(int(lo), int(hi)+1)
}

// Err implements [Checked].
func (d Int) Err() error { return builtin.Member(d).Err() }

func integers(from, below int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := from; i < below; i++ {
			if !yield(i) {
				return
			}
		}
	}
}

// Count is a built-in distribution on 0, 1, 2 and so on without end.
type Count builtin.Member

// Sample implements [Distribution].
func (d Count) Sample(r *rand.Rand) int { return builtin.Whole(builtin.Member(d).Sample(r)) }

// LogDensity implements [Distribution].
func (d Count) LogDensity(x int) float64 { return builtin.Member(d).LogDensity(float64(x)) }

// Err implements [Checked].
func (d Count) Err() error { return builtin.Member(d).Err() }
