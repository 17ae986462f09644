package expo

import "math"

// The matrices here are square, of order n, and in row-major order.

// Cholesky replaces a symmetric matrix, of which it reads the lower triangle, by its lower factor L. It returns the
// log of the matrix's determinant, or NaN if that is not positive definite.
func Cholesky(a []float64, n int) (logDeterminant float64) {
	product := 1.0
	for i := range n {
		row := a[i*n:][:n]
		for j := range i {
			row[j] = (row[j] - dot(row[:j], a[j*n:])) / a[j*n+j]
		}
		pivot := row[i] - dot(row[:i], row)
		if !positive(pivot) {
			return math.NaN()
		}
		row[i] = math.Sqrt(pivot)
		clear(row[i+1:])
		if product *= row[i]; product > 1e100 || product < 1e-100 {
			logDeterminant, product = logDeterminant+2*math.Log(product), 1
		}
	}
	return logDeterminant + 2*math.Log(product)
}

// Invert replaces a symmetric matrix by its inverse, and returns what Cholesky does.
func Invert(a []float64, n int) (logDeterminant float64) {
	if logDeterminant = Cholesky(a, n); math.IsNaN(logDeterminant) {
		return logDeterminant
	}
	for i := range n { // the transpose of L⁻¹ takes the upper triangle, and then the diagonal
		for j := range i {
			a[j*n+i] = -dot(a[i*n+j:i*n+i], a[j*n+j:]) / a[i*n+i]
		}
		a[i*n+i] = 1 / a[i*n+i]
	}
	for i := range n {
		for j := i; j < n; j++ {
			a[i*n+j] = dot(a[i*n+j:i*n+n], a[j*n+j:])
			a[j*n+i] = a[i*n+j]
		}
	}
	return logDeterminant
}

// SolveLower replaces x by L⁻¹x.
func SolveLower(l, x []float64) {
	for i, n := 0, len(x); i < n; i++ {
		x[i] = (x[i] - dot(x[:i], l[i*n:])) / l[i*n+i]
	}
}

// SolveUpper replaces x by L⁻ᵀx.
func SolveUpper(l, x []float64) {
	for i, n := len(x)-1, len(x); i >= 0; i-- {
		x[i] /= l[i*n+i]
		for j, entry := range l[i*n:][:i] {
			x[j] -= entry * x[i]
		}
	}
}

// dot reads as much of b as there is of a.
func dot(a, b []float64) (sum float64) {
	for i, y := range b[:len(a)] {
		sum += a[i] * y
	}
	return sum
}

// symmetrised writes scale·(A + Aᵀ)/2, since only that part of a natural parameter counts.
func symmetrised(out, a []float64, n int, scale float64) []float64 {
	for i := range n {
		for j := range i + 1 {
			entry := scale * (a[i*n+j] + a[j*n+i]) / 2
			out[i*n+j], out[j*n+i] = entry, entry
		}
	}
	return out[:n*n]
}

// scratch is working memory that stays on the stack while a matrix is small.
type scratch [144]float64

func (s *scratch) matrix(n int) []float64 {
	if n*n > len(s) {
		return make([]float64, n*n)
	}
	return s[:n*n]
}
