// Package specialtest compares numbers in tests.
package specialtest

import (
	"math"
	"testing"
)

// Near fails a test unless a number is within a tolerance of another. NaN never is.
func Near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.7g, not %.7g ± %.2g", what, got, want, tolerance)
	}
}
