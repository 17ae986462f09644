package ep

import "gonum.org/v1/gonum/floats"

func dot(row []multiple, x []float64) (total float64) {
	for _, m := range row {
		total += m.times * x[m.variable]
	}
	return total
}

// apply sets y to a square matrix times x.
func apply(y, matrix, x []float64) {
	for i := range y {
		y[i] = floats.Dot(matrix[i*len(x):][:len(x)], x)
	}
}

// room is working memory that lasts for one update.
type room struct {
	numbers []float64
	used    int
}

// take returns some zeros.
func (r *room) take(n int) []float64 {
	if r.used+n > len(r.numbers) {
		r.numbers, r.used = make([]float64, 2*(len(r.numbers)+n)), 0
	}
	taken := r.numbers[r.used : r.used+n : r.used+n]
	r.used += n
	clear(taken)
	return taken
}

func (r *room) clone(numbers []float64) []float64 {
	return append(r.take(len(numbers))[:0], numbers...)
}

// sandwich returns A·S·Aᵀ, for matrices of order k of which S is symmetric.
func (r *room) sandwich(a, s []float64, k int) []float64 {
	product, half := r.take(k*k), r.take(k)
	for i := range k {
		apply(half, s, a[i*k:][:k])
		apply(product[i*k:][:k], a, half)
	}
	return product
}

// orthogonalise takes from x its parts along some orthonormal vectors, and notes how large they were.
func orthogonalise(x []float64, basis [][]float64, parts []float64) {
	for i, unit := range basis {
		parts[i] = floats.Dot(x, unit)
		floats.AddScaled(x, -parts[i], unit)
	}
}

// span is orthogonalise, but adds what is left of x to the basis unless that is next to nothing.
func span(x []float64, basis [][]float64, parts []float64) [][]float64 {
	length := floats.Norm(x, 2)
	orthogonalise(x, basis, parts)
	left := floats.Norm(x, 2)
	if !(left > 1e-9*length) {
		return basis
	}
	parts[len(basis)] = left
	floats.Scale(1/left, x)
	return append(basis, x)
}
