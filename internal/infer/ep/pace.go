package ep

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hunch/hunch/internal/families/expo"
)

// pacer adapts the damping, and speeds up a slow approach.
type pacer struct {
	best         float64 // the least change since the damping last changed
	stalls       int
	previous     []float64 // the moves of the last round
	extrapolates bool
	history      history
}

// next reports whether to go on after a round. One that goes steadily in one direction is progress, even if it gathers speed.
func (p *pacer) next(r *run, moves []float64, change float64) bool {
	const patience = 6
	steady := !p.history.used() && p.previous != nil && floats.Dot(moves, p.previous) > 0.9*floats.Norm(moves, 2)*floats.Norm(p.previous, 2)
	p.previous = append(p.previous[:0], moves...)
	stuck := slices.ContainsFunc(r.sites, func(s placed) bool { return s.outcome == improper })
	switch {
	case stuck && !r.onlyProper && (r.sweeps > 20 || change <= settledChange):
		r.onlyProper, p.best, p.history = true, math.Inf(1), history{}
		return true
	case change < 0.9*p.best:
		p.best, p.stalls = change, 0
		return change > settledChange
	case !steady:
		p.stalls++
	}
	if p.stalls < patience || p.history.used() && p.stalls < 4*patience {
		return change > settledChange
	} else if change < harmlessChange || r.step <= leastStep && r.onlyProper {
		return false
	}
	r.onlyProper, r.step = r.onlyProper || r.step <= 0.25, max(r.step/2, leastStep)
	p.best, p.stalls, p.history = math.Inf(1), 0, history{}
	return true
}

// extrapolate moves the messages to where the last rounds point, if the beliefs are proper there. It returns their snapshot.
func (p *pacer) extrapolate(r *run, moves, snapshot []float64, change float64) []float64 {
	if !p.extrapolates || r.sweeps < 8 || !(change < 0.5 || change < 2 && r.sweeps > 10) {
		return snapshot
	}
	plain := p.history.mix(r.state, moves)
	refresh := func() bool {
		proper := !slices.ContainsFunc(r.blocks, func(b *block) bool { return !b.refresh(r.graph, 0) })
		snapshot = r.snapshot(snapshot[:0])
		return proper && largest(snapshot) < math.Inf(1)
	}
	if !refresh() {
		copy(r.state, plain)
		refresh()
		p.history = history{}
	}
	return snapshot
}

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
