package importance

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/core"
)

// Summarise returns the log of the sum of some weights, given their logs, and their effective number.
func Summarise(logWeights []float64) (logTotal, ess float64) {
	if len(logWeights) == 0 || math.IsInf(slices.Max(logWeights), -1) {
		return math.Inf(-1), 0
	}
	largest, sum, squares := slices.Max(logWeights), 0.0, 0.0
	for _, logWeight := range logWeights {
		weight := math.Exp(logWeight - largest)
		sum, squares = sum+weight, squares+weight*weight
	}
	return largest + math.Log(sum), sum * sum / squares
}

// Resample fills chosen with indexes, in order, by systematic resampling. Some weight must be positive.
func Resample(r *rand.Rand, logWeights []float64, chosen []int32) []int32 {
	total, _ := Summarise(logWeights)
	filled, reach, last := 0, -r.Float64(), 0
	for i, logWeight := range logWeights {
		if logWeight > math.Inf(-1) {
			reach, last = reach+math.Exp(logWeight-total)*float64(len(chosen)), i
		}
		for ; filled < len(chosen) && float64(filled) < reach; filled++ {
			chosen[filled] = int32(i)
		}
	}
	for ; filled < len(chosen); filled++ { // rounding left the sum short
		chosen[filled] = int32(last)
	}
	return chosen
}

// Redraw turns weighted draws into some number of equal ones, in a random order.
func Redraw(r *rand.Rand, weighted []core.Draw, logWeights []float64, samples int) []core.Draw {
	draws := make([]core.Draw, samples)
	for i, from := range Resample(r, logWeights, make([]int32, samples)) {
		draws[i] = weighted[from]
	}
	r.Shuffle(len(draws), func(i, j int) { draws[i], draws[j] = draws[j], draws[i] })
	return draws
}

// Heaviest returns up to count of the greatest weights, in ascending order.
func Heaviest(weights []float64, count int) []float64 {
	top := slices.Sorted(slices.Values(weights[:min(count, len(weights))]))
	for _, weight := range weights[len(top):] {
		if weight > top[0] {
			place, _ := slices.BinarySearch(top, weight)
			copy(top, top[1:place])
			top[place-1] = weight
		}
	}
	return top
}
