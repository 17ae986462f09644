package posterior

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// DrawRows picks so many rows by their probabilities.
func DrawRows(probabilities []float64, count int, seed uint64) []int {
	below := floats.CumSum(make([]float64, len(probabilities)), probabilities)
	random, rows := rand.New(rand.NewPCG(seed, 0)), make([]int, count)
	for k := range rows {
		rows[k], _ = slices.BinarySearch(below, (1-random.Float64())*below[len(below)-1])
	}
	return rows
}
