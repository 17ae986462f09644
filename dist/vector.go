package dist

import (
	"math"
	"math/rand/v2"

	"github.com/hunch/hunch/internal/families/builtin"
)

// Vector is a built-in distribution on slices of real numbers.
type Vector builtin.Vector

// Dirichlet is the distribution of shares that add up to 1, and whose means are in proportion to alpha.
func Dirichlet(alpha ...float64) Vector { return Vector(builtin.NewDirichlet(alpha)) }

// MultiNormal is the multivariate normal distribution. Making one factorises the covariance, so make it once if you can.
func MultiNormal(mean []float64, covariance [][]float64) Vector {
	return Vector(builtin.NewMultiNormal(mean, covariance))
}

// Sample implements [Distribution].
func (d Vector) Sample(r *rand.Rand) []float64 {
	of, err := builtin.Vector(d).Of()
	if err != nil {
		return nil
	}
	return of.Sample(r)
}

// LogDensity implements [Distribution].
func (d Vector) LogDensity(x []float64) float64 {
	of, err := builtin.Vector(d).Of()
	if err != nil {
		return math.NaN()
	}
	return of.LogDensity(builtin.Plain{}, builtin.Reals(x)).Number
}

// Err implements [Checked].
func (d Vector) Err() error {
	_, err := builtin.Vector(d).Of()
	return err
}
