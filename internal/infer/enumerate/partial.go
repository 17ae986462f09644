package enumerate

import (
	"math"

	"github.com/hunch/hunch/internal/core"
)

// Progress follows an enumeration, in case that is interrupted.
type Progress struct{ search *search }

// SoFar returns the distribution of the runs that came to the first values, up to some number, or nil if there are none.
// Unexplored is the most that the other runs can weigh, unless they have factors above 0. It may be called once.
func (p *Progress) SoFar(values int) *core.Marginal {
	s := p.search
	if s == nil || s.tally.Len() == 0 {
		return nil
	}
	left := math.Inf(-1)
	if s.graph == nil {
		for _, b := range append(s.pending, s.current) {
			left = core.LogAdd(left, b.score)
		}
	} else {
		left = s.cutShort()
	}
	left = core.LogAdd(left, s.tally.Truncate(values))
	answer := s.tally.Marginal(s.x)
	answer.Method, answer.Unexplored = core.Enumerate, 1/(1+math.Exp(answer.LogEvidence-left))
	answer.LogEvidence = math.NaN()
	return answer
}

// cutShort passes the weight through an unfinished graph, and returns the log of what does not come to a value.
func (s *search) cutShort() float64 {
	const sweeps = 4 // more would only drain cycles further
	g := s.graph
	if g.weights == nil {
		open := int32(len(g.first) - 1) // a node that keeps what comes to it
		for _, b := range append(s.pending, s.current) {
			if g.edges[b.edge].to == 0 {
				g.edges[b.edge] = edge{open, b.score}
			}
		}
		g.edges = append(g.edges, edge{open, 0})
		g.first = append(g.first, int32(len(g.edges)))
		g.flow(s.x, &s.tally, sweeps)
	}
	left := math.Inf(-1)
	for _, weight := range g.weights {
		left = core.LogAdd(left, weight)
	}
	return left
}
