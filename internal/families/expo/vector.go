package expo

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/hunch/hunch/internal/families"
	"github.com/hunch/hunch/internal/special"
)

// MultiGaussian is on vectors of a length. It has the statistics x and xxᵀ, and so the natural parameters Λμ and −Λ/2.
type MultiGaussian int

// Len implements Family.
func (g MultiGaussian) Len() int { return int(g + g*g) }

// Statistics implements Family.
func (g MultiGaussian) Statistics(x, stats []float64) {
	n := copy(stats, x[:g])
	for i := range n {
		floats.ScaleTo(stats[n+i*n:][:n], x[i], x[:n])
	}
}

// Expect implements Family.
func (g MultiGaussian) Expect(natural, stats []float64) float64 {
	n := int(g)
	covariance, mean := symmetrised(stats[n:], natural[n:], n, -2), stats[:n]
	logDeterminant := Invert(covariance, n)
	for i := range n {
		mean[i] = dot(natural[:n], covariance[i*n:])
	}
	for i := range n {
		floats.AddScaled(covariance[i*n:][:n], mean[i], mean)
	}
	return (dot(mean, natural) + float64(n)*math.Log(2*math.Pi) - logDeterminant) / 2
}

// Mean implements Family.
func (g MultiGaussian) Mean(natural, x []float64) { g.Draw(nil, natural, x) }

// Draw implements Family. With no random numbers it gives the mean.
func (g MultiGaussian) Draw(r *rand.Rand, natural, x []float64) bool {
	n := copy(x, natural[:g])
	root := symmetrised(new(scratch).matrix(n), natural[n:], n, -2)
	if math.IsNaN(Cholesky(root, n)) {
		return false
	}
	SolveLower(root, x[:n])
	for i := 0; i < n && r != nil; i++ {
		x[i] += r.NormFloat64()
	}
	SolveUpper(root, x[:n])
	return true
}

// Wishart is on matrices of an order n. It has the statistics log|X| and X, and so the natural parameters (ν − n − 1)/2 and
// −V⁻¹/2.
type Wishart int

func (w Wishart) freedom(natural []float64) float64 { return 2*natural[0] + float64(w) + 1 }

// Len implements Family.
func (w Wishart) Len() int { return int(1 + w*w) }

// Statistics implements Family.
func (w Wishart) Statistics(x, stats []float64) {
	stats[0] = Cholesky(symmetrised(stats[1:], x, int(w), 1), int(w))
	copy(stats[1:], x[:w*w])
}

// Expect implements Family.
func (w Wishart) Expect(natural, stats []float64) float64 {
	return w.expect(w.freedom(natural), natural[1:], stats)
}

func (w Wishart) expect(freedom float64, linear, stats []float64) float64 {
	n := int(w)
	if !positive(freedom - float64(n-1)) {
		return math.NaN()
	}
	logScale := -Invert(symmetrised(stats[1:], linear, n, -1), n) // log|2V|
	floats.Scale(freedom/2, stats[1:][:n*n])
	logNormaliser := freedom/2*logScale + float64(n*(n-1))/4*math.Log(math.Pi)
	stats[0] = logScale
	for i := range n {
		logNormaliser += special.Lgamma((freedom - float64(i)) / 2)
		stats[0] += special.Digamma((freedom - float64(i)) / 2)
	}
	return logNormaliser
}

// Mean implements Family.
func (w Wishart) Mean(natural, x []float64) {
	Invert(symmetrised(x, natural[1:], int(w), -2/w.freedom(natural)), int(w))
}

// Draw implements Family.
func (w Wishart) Draw(r *rand.Rand, natural, x []float64) bool {
	return w.draw(r, w.freedom(natural), natural[1:], x)
}

// draw is Bartlett's: if V⁻¹ = LLᵀ, then X = L⁻ᵀAAᵀL⁻¹ for a random triangle A.
func (w Wishart) draw(r *rand.Rand, freedom float64, linear, x []float64) bool {
	n := int(w)
	root, column := symmetrised(new(scratch).matrix(n), linear, n, -2), new(scratch).matrix(n)[:n]
	if math.IsNaN(Cholesky(root, n)) || !positive(freedom-float64(n-1)) {
		return false
	}
	clear(x[:n*n])
	for k := range n {
		clear(column[:k])
		column[k] = math.Sqrt(2 * families.DrawGamma(r, (freedom-float64(k))/2))
		for i := k + 1; i < n; i++ {
			column[i] = r.NormFloat64()
		}
		SolveUpper(root, column)
		for i, a := range column {
			for j, b := range column {
				x[i*n+j] += a * b
			}
		}
	}
	return true
}

// InvWishart is on matrices of an order n. It has the statistics log|X| and X⁻¹, and so the natural parameters
// −(ν + n + 1)/2 and −S/2.
type InvWishart int

func (w InvWishart) freedom(natural []float64) float64 { return -2*natural[0] - float64(w) - 1 }

// Len implements Family.
func (w InvWishart) Len() int { return int(1 + w*w) }

// Statistics implements Family.
func (w InvWishart) Statistics(x, stats []float64) {
	stats[0] = Invert(symmetrised(stats[1:], x, int(w), 1), int(w))
}

// Expect implements Family.
func (w InvWishart) Expect(natural, stats []float64) float64 {
	logNormaliser := Wishart(w).expect(w.freedom(natural), natural[1:], stats)
	stats[0] = -stats[0]
	return logNormaliser
}

// Mean implements Family.
func (w InvWishart) Mean(natural, x []float64) {
	symmetrised(x, natural[1:], int(w), -2/max(w.freedom(natural)-float64(w)-1, 0))
}

// Draw implements Family.
func (w InvWishart) Draw(r *rand.Rand, natural, x []float64) bool {
	return Wishart(w).draw(r, w.freedom(natural), natural[1:], x) && !math.IsNaN(Invert(x, int(w)))
}
