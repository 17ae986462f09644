package sweep

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// triangle is the layout of a sparse Cholesky factor L, by columns. Each begins with its diagonal.
type triangle struct {
	starts []int32
	rows   []int32
	across [][]span // for each row, the earlier columns that have it, from that row down
	cost   int      // of a factorisation, in products
}

type span struct{ from, to int32 }

// lay finds the layout, given some rows of each column. It reports false if the cost would pass a budget.
func (t *triangle) lay(below [][]int32, budget int) bool {
	t.starts, t.across = []int32{0}, make([][]span, len(below))
	for j := range below {
		below[j] = append(below[j], int32(j))
		column := below[j]
		slices.Sort(column)
		column = slices.Compact(column)
		if t.cost += len(column) * len(column) / 2; t.cost > budget {
			return false
		}
		first, end := int32(len(t.rows)), int32(len(t.rows)+len(column))
		t.rows, t.starts, below[j] = append(t.rows, column...), append(t.starts, end), nil
		for k, row := range column[1:] {
			t.across[row] = append(t.across[row], span{first + 1 + int32(k), end})
		}
		if len(column) > 1 {
			below[column[1]] = append(below[column[1]], column[1:]...)
		}
	}
	return true
}

func (t *triangle) entry(row, column int32) int32 {
	k, _ := slices.BinarySearch(t.rows[t.starts[column]:t.starts[column+1]], row)
	return t.starts[column] + int32(k)
}

// factorise replaces a matrix's lower triangle by L. It reports false if the matrix is too nearly singular.
func (t *triangle) factorise(entries, work []float64) bool {
	const leastPivot = 1e-13
	for j, across := range t.across {
		rows, column := t.rows[t.starts[j]:t.starts[j+1]], entries[t.starts[j]:t.starts[j+1]]
		for k, row := range rows {
			work[row] = column[k]
		}
		for _, s := range across {
			earlier, places := entries[s.from:s.to], t.rows[s.from:s.to]
			if n := len(places); n >= 8 && int(places[n-1]-places[0]) == n-1 { // as in the dense corner that fill makes
				floats.AddScaled(work[places[0]:][:n], -earlier[0], earlier)
				continue
			}
			for k, row := range places {
				work[row] -= earlier[k] * earlier[0]
			}
		}
		if !(work[j] > leastPivot*column[0]) {
			return false
		}
		scale := 1 / math.Sqrt(work[j])
		for k, row := range rows {
			column[k] = work[row] * scale
		}
	}
	return true
}

func (t *triangle) solveLower(entries, x []float64) {
	for j := range x {
		x[j] /= entries[t.starts[j]]
		for k := t.starts[j] + 1; k < t.starts[j+1]; k++ {
			x[t.rows[k]] -= entries[k] * x[j]
		}
	}
}

func (t *triangle) solveUpper(entries, x []float64) {
	for j := len(x) - 1; j >= 0; j-- {
		for k := t.starts[j] + 1; k < t.starts[j+1]; k++ {
			x[j] -= entries[k] * x[t.rows[k]]
		}
		x[j] /= entries[t.starts[j]]
	}
}
