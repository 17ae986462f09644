// Package expo holds the tables of the exponential families, for message passing and Gibbs sampling. A member's
// density is exp(natural·statistics(x) − logNormaliser) against Lebesgue or counting measure, so messages add.
// Nothing here allocates, unless a matrix is large.
package expo

import (
	"math"
	"math/rand/v2"

	"github.com/hunch/hunch/internal/families"
	"github.com/hunch/hunch/internal/special"
)

// Family is an exponential family. A value x is a slice of one number, a vector, or a matrix in row-major order.
type Family interface {
	// Len is the number of statistics, and of natural parameters.
	Len() int
	// Statistics fills those of a value.
	Statistics(x, stats []float64)
	// Expect fills the expected statistics. It returns NaN, and they mean nothing, if the member is improper.
	Expect(natural, stats []float64) (logNormaliser float64)
	// Mean fills x for a proper member. A mean that does not exist is not finite.
	Mean(natural, x []float64)
	// Draw fills x with a value whose statistics are finite. It reports false if the member is improper.
	Draw(r *rand.Rand, natural, x []float64) bool
}

// tiny keeps a draw that underflows inside the support.
const tiny = 1e-300

func positive(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// Gaussian has the statistics x and x².
type Gaussian struct{}

// Len implements Family.
func (Gaussian) Len() int { return 2 }

// Statistics implements Family.
func (Gaussian) Statistics(x, stats []float64) { stats[0], stats[1] = x[0], x[0]*x[0] }

// Expect implements Family.
func (Gaussian) Expect(natural, stats []float64) float64 {
	variance := -0.5 / natural[1]
	if !positive(variance) {
		return math.NaN()
	}
	mean := natural[0] * variance
	logNormaliser := (mean*natural[0] + math.Log(2*math.Pi*variance)) / 2
	stats[0], stats[1] = mean, mean*mean+variance
	return logNormaliser
}

// Mean implements Family.
func (Gaussian) Mean(natural, x []float64) { x[0] = -0.5 * natural[0] / natural[1] }

// Draw implements Family.
func (Gaussian) Draw(r *rand.Rand, natural, x []float64) bool {
	variance := -0.5 / natural[1]
	x[0] = natural[0]*variance + math.Sqrt(variance)*r.NormFloat64()
	return positive(variance)
}

// Gamma has the statistics log x and x, and so the natural parameters shape − 1 and −rate.
type Gamma struct{}

// Len implements Family.
func (Gamma) Len() int { return 2 }

// Statistics implements Family.
func (Gamma) Statistics(x, stats []float64) { stats[0], stats[1] = math.Log(x[0]), x[0] }

// Expect implements Family.
func (Gamma) Expect(natural, stats []float64) float64 {
	shape, rate := natural[0]+1, -natural[1]
	if !positive(shape) || !positive(rate) {
		return math.NaN()
	}
	logRate := math.Log(rate)
	stats[0], stats[1] = special.Digamma(shape)-logRate, shape/rate
	return special.Lgamma(shape) - shape*logRate
}

// Mean implements Family.
func (Gamma) Mean(natural, x []float64) { x[0] = -(natural[0] + 1) / natural[1] }

// Draw implements Family.
func (Gamma) Draw(r *rand.Rand, natural, x []float64) bool {
	shape, rate := natural[0]+1, -natural[1]
	if !positive(shape) || !positive(rate) {
		return false
	}
	x[0] = min(max(families.DrawGamma(r, shape)/rate, tiny), 1/tiny)
	return true
}

// InvGamma has the statistics log x and 1/x, and so the natural parameters −shape − 1 and −scale.
type InvGamma struct{}

// reciprocal gives the natural parameters of 1/x.
func reciprocal(natural []float64) []float64 { return []float64{-natural[0] - 2, natural[1]} }

// Len implements Family.
func (InvGamma) Len() int { return 2 }

// Statistics implements Family.
func (InvGamma) Statistics(x, stats []float64) { stats[0], stats[1] = math.Log(x[0]), 1/x[0] }

// Expect implements Family.
func (InvGamma) Expect(natural, stats []float64) float64 {
	logNormaliser := Gamma{}.Expect(reciprocal(natural), stats)
	stats[0] = -stats[0]
	return logNormaliser
}

// Mean implements Family.
func (InvGamma) Mean(natural, x []float64) { x[0] = -natural[1] / max(-natural[0]-2, 0) }

// Draw implements Family.
func (InvGamma) Draw(r *rand.Rand, natural, x []float64) bool {
	proper := Gamma{}.Draw(r, reciprocal(natural), x)
	x[0] = 1 / x[0]
	return proper
}

// Beta has the statistics log x and log(1 − x), and so the natural parameters α − 1 and β − 1.
type Beta struct{}

// Len implements Family.
func (Beta) Len() int { return 2 }

// Statistics implements Family.
func (Beta) Statistics(x, stats []float64) { stats[0], stats[1] = math.Log(x[0]), math.Log1p(-x[0]) }

// Expect implements Family.
func (Beta) Expect(natural, stats []float64) float64 { return Dirichlet(2).Expect(natural, stats) }

// Mean implements Family.
func (Beta) Mean(natural, x []float64) { x[0] = (natural[0] + 1) / (natural[0] + natural[1] + 2) }

// Draw implements Family.
func (Beta) Draw(r *rand.Rand, natural, x []float64) bool {
	var both [2]float64
	proper := Dirichlet(2).Draw(r, natural, both[:])
	x[0] = families.OffPole(both[0], 0, 1)
	return proper
}
