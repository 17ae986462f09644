package ep

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hunch/hunch/internal/families/expo"
)

// history is Anderson's acceleration. Factorised beliefs creep along any direction that many variables share, such as the
// level of all the skills in a league, and this takes them there in a few dozen rounds.
type history struct {
	states, moves [depth][]float64 // after each of the last rounds
	products      [depth][depth]float64
	rounds        int
}

const depth = 12

func (h *history) used() bool { return h.rounds > 0 }

// mix notes a round, and replaces its state by the weighted mean of the last ones whose moves most nearly cancel. It
// returns the state as it was.
func (h *history) mix(state, moves []float64) []float64 {
	last := h.rounds % depth
	h.states[last], h.moves[last] = append(h.states[last][:0], state...), append(h.moves[last][:0], moves...)
	h.rounds++
	n := min(h.rounds, depth)
	matrix, weights := make([]float64, n*n), make([]float64, n)
	for i := range n {
		product := floats.Dot(moves, h.moves[i])
		h.products[i][last], h.products[last][i] = product, product
	}
	for i := range n {
		copy(matrix[i*n:][:n], h.products[i][:])
		matrix[i*n+i] *= 1 + 1e-10
		weights[i] = 1
	}
	if math.IsNaN(expo.Cholesky(matrix, n)) {
		return h.states[last]
	}
	expo.SolveLower(matrix, weights)
	expo.SolveUpper(matrix, weights)
	floats.Scale(1/floats.Sum(weights), weights)
	// As differences, so that what no round has changed stays exactly as it is. The parts fit the processor's cache.
	const part = 1024
	var gap [part]float64
	for from := 0; from < len(state); from += part {
		to := min(from+part, len(state))
		for i, weight := range weights {
			floats.AddScaled(state[from:to], weight, floats.SubTo(gap[:to-from], h.states[i][from:to], h.states[last][from:to]))
		}
	}
	return h.states[last]
}
