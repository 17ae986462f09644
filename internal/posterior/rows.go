package posterior

import (
	"math"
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

// DoubtBest returns a problem if some effective draws are too few to tell the greatest of several shares from the next.
func DoubtBest(shares []float64, effective float64) []string {
	shares = slices.Sorted(slices.Values(shares))
	// The difference of two shares has a variance of about their sum, over the number of draws.
	if first, second := shares[len(shares)-1], shares[len(shares)-2]; first-second < 3*math.Sqrt((first+second)/effective) {
		return []string{"The draws are too few to tell these values from the next most probable. Query fewer variables, or ask for more draws."}
	}
	return nil
}
