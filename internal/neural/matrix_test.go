package neural

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// random returns a matrix with gaps between its rows.
func random(r *rand.Rand, rows, columns int) Matrix {
	m := Zeros(rows, columns+r.IntN(2)*3)
	for i := range m.Values {
		m.Values[i] = r.NormFloat64()
	}
	m.Columns = columns
	return m
}

func TestAddProductIsTheSumOfProducts(t *testing.T) {
	r, sizes := rand.New(rand.NewPCG(1, 2)), []int{1, 2, 5, 8, 16, 19, 37, 131}
	either := func(rows, columns int) Matrix {
		if r.IntN(2) == 0 {
			return random(r, columns, rows).T()
		}
		return random(r, rows, columns)
	}
	for range 600 {
		rows, depth, columns := sizes[r.IntN(8)], sizes[r.IntN(8)], sizes[r.IntN(8)]
		a, b, c := either(rows, depth), either(depth, columns), random(r, rows, columns)
		want := slices.Clone(c.Values)
		for i := range rows {
			for k := range columns {
				for j := range depth {
					want[i*c.Down+k] += a.Values[i*a.Down+j*a.Across] * b.Values[j*b.Down+k*b.Across]
				}
			}
		}
		AddProduct(c, a, b)
		for i := range want {
			if !(math.Abs(c.Values[i]-want[i]) < 1e-11) {
				t.Fatalf("%d×%d×%d: element %d is %v, want %v", rows, depth, columns, i, c.Values[i], want[i])
			}
		}
	}
}

func BenchmarkAddProduct(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	x, y, z := random(r, 64, 512), random(r, 512, 128), Zeros(64, 128)
	for b.Loop() {
		AddProduct(z, x, y)
	}
	b.ReportMetric(2*64*512*128*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
}
