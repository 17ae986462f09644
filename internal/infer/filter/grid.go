package filter

import (
	"fmt"
	"math"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/families/builtin"
	"github.com/hunch/hunch/internal/view"
)

// A parameter lives on an even grid in its unconstrained coordinate, so it is filtered as a finite node is, and never runs
// out of values as particles would. The grid follows the posterior: it halves its spacing, or slides, and the log
// likelihoods of its new points are interpolated.
const (
	gridReach  = 8 // points on each side of the middle
	GridPoints = 2*gridReach + 1
)

// Grid is where the points of a parameter are.
type Grid struct{ Middle, Spacing float64 }

// cell is a point of a grid.
type cell struct {
	Grid
	index int // from −gridReach
}

func (g Grid) at(index float64) float64 { return g.Middle + index*g.Spacing }

// Grid is that of a slot, which is the zero Grid unless it holds a parameter.
func (b *Belief) Grid(slot int) Grid { return b.parts[0].states[slot].cell.Grid }

// prior is a parameter's, in its coordinate.
type prior struct {
	view.Law
	builtin.Interval
}

func (f *Filter) priorOf(b *Belief, slot int) prior {
	law := f.nodes[b.Slots[slot].Node].Prior
	lo, hi := law.Bounds()
	return prior{law, builtin.Interval{Lo: lo, Hi: hi}}
}

// at returns the value at a coordinate, and the log density there.
func (p prior) at(coordinate float64) (x, logDensity float64) {
	x, logJacobian := p.At(coordinate)
	if _, logDensity = p.Adopt(core.Real(x)); !(logDensity <= math.MaxFloat64) { // it has rounded to a pole
		return x, math.Inf(-1)
	}
	return x, logDensity + logJacobian
}

func pointOf(x float64, at cell) *state { return newState(core.Real(x), 0, Rival{}, placed).within(at) }

// within puts a new state on a grid.
func (s *state) within(at cell) *state {
	if s.cell = at; at.Spacing > 0 {
		s.digest = s.digest.With(core.Digest{A: math.Float64bits(at.Middle), B: math.Float64bits(at.Spacing)}).With(core.Digest{A: uint64(at.index)})
	}
	return s
}

// firstGrid spans all but a thousandth of the prior.
func (f *Filter) firstGrid(name string, p prior) (Grid, error) {
	const draws, tail, widest = 4000, 2, 40
	coordinates, random := make([]float64, draws), f.seeded(0, 0)
	for i := range coordinates {
		coordinates[i] = p.Coordinate(p.Draw(random).Number)
	}
	slices.Sort(coordinates)
	lo, hi := coordinates[tail], coordinates[draws-1-tail]
	if bounded := !math.IsInf(p.Lo, 0) || !math.IsInf(p.Hi, 0); !(hi > lo) || bounded && !(hi-lo < widest) {
		return Grid{}, fmt.Errorf("the prior of %s spans too many orders of magnitude; give it one that says roughly how large it is", name)
	}
	return Grid{(lo + hi) / 2, (hi - lo) / (GridPoints - 1)}, nil
}

func (f *Filter) startGrid(b *Belief, slot int) (err error) {
	node, p := b.Slots[slot].Node, f.priorOf(b, slot)
	if f.grids[node] == (Grid{}) {
		if f.grids[node], err = f.firstGrid(f.nodes[node].Name, p); err != nil {
			return err
		}
	}
	var parts []component
	for j := -gridReach; j <= gridReach; j++ {
		x, logDensity := p.at(f.grids[node].at(float64(j)))
		for s, i := pointOf(x, cell{f.grids[node], j}), 0; i < len(b.parts) && !math.IsInf(logDensity, -1); i++ {
			parts = append(parts, component{b.parts[i].logWeight + logDensity, b.parts[i].with(slot, s), b.parts[i].normal})
		}
	}
	_, err = b.settle(parts)
	return err
}

// Better returns a grid that would suit a slot's parameter better, if there is one.
func (b *Belief) Better(slot int) (Grid, bool) {
	const (
		narrow = 0.8 // the least deviation, in spacings, whose moments a grid gives well
		astray = 1.5 // how far the mean may be from the middle
	)
	g := b.Grid(slot)
	if g.Spacing == 0 || b.Slots[slot].Frozen {
		return g, false
	}
	var mean, square float64
	for _, c := range b.parts {
		j, w := float64(c.states[slot].cell.index), math.Exp(c.logWeight)
		mean, square = mean+w*j, square+w*j*j
	}
	switch sd := math.Sqrt(max(square-mean*mean, 0)); {
	case math.Abs(mean) > gridReach-1 || math.Abs(mean) > astray && sd >= narrow:
		return Grid{g.at(math.Round(mean)), g.Spacing}, true
	case sd < narrow && g.Spacing > 1e-9*math.Abs(g.Middle):
		return Grid{g.at(math.Round(2*mean) / 2), g.Spacing / 2}, true
	}
	return g, false
}

// line is the components that differ in one parameter, and share any others and their hypotheses.
type line struct {
	members             [GridPoints][]component
	totals, likelihoods [GridPoints]float64 // the logs of their weights, and of those over the prior
}

// lines sorts the components by a key, which must not depend on a slot's parameter.
func (f *Filter) lines(b *Belief, slot int, key func(*config) uint64) (lines []*line) {
	var numbers core.Numbering
	for _, c := range b.parts {
		number, added := numbers.Add(core.Digest{A: key(c.config)})
		if added {
			lines = append(lines, &line{})
		}
		members := &lines[number].members[c.states[slot].cell.index+gridReach]
		*members = append(*members, c)
	}
	for j, p := 0, f.priorOf(b, slot); j < GridPoints; j++ {
		_, logDensity := p.at(b.Grid(slot).at(float64(j - gridReach)))
		for _, l := range lines {
			if l.totals[j], l.likelihoods[j] = logTotal(l.members[j]), math.Inf(-1); l.members[j] != nil {
				l.likelihoods[j] = l.totals[j] - logDensity
			}
		}
	}
	return lines
}

// Regrid moves a slot's grid, and returns the log of the probability within the new one. Each new point takes the components
// of the nearest old one.
func (f *Filter) Regrid(b *Belief, slot int, to Grid) (float64, error) {
	from := b.Grid(slot)
	if from == to {
		return 0, nil
	}
	p := f.priorOf(b, slot)
	lines := f.lines(b, slot, func(c *config) uint64 { return b.stratum(c) - c.states[slot].digestAt(slot).A })
	var parts []component
	for j := -gridReach; j <= gridReach; j++ {
		x, logDensity := p.at(to.at(float64(j)))
		s := pointOf(x, cell{to, j})
		for _, l := range lines {
			nearest, logLikelihood := l.at((to.at(float64(j)) - from.Middle) / from.Spacing)
			for _, c := range l.members[nearest] {
				if logWeight := c.logWeight - l.totals[nearest] + logLikelihood + logDensity; !math.IsInf(logWeight, -1) {
					parts = append(parts, component{logWeight, c.with(slot, s), c.normal})
				}
			}
		}
	}
	logTotal, err := b.settle(parts)
	return logTotal + math.Log(to.Spacing/from.Spacing), err
}

// at returns the place of the point nearest to an index, and the log likelihood there. That is the cubic through the four
// nearest points, or beyond the ends the parabola through three, which may not curve upwards.
func (l *line) at(index float64) (nearest int, logLikelihood float64) {
	place := index + gridReach
	nearest = int(min(max(math.Round(place), 0), GridPoints-1))
	first, count := int(min(max(math.Floor(place)-1, 0), GridPoints-4)), 4
	if place < 0 || place > GridPoints-1 {
		first, count = min(nearest, GridPoints-3), 3
	}
	y, own := l.likelihoods[first:][:count], l.likelihoods[nearest]
	if slices.Contains(y, math.Inf(-1)) {
		return nearest, own
	} else if count == 3 && y[0]+y[2] > 2*y[1] {
		return nearest, own + math.Abs(place-float64(nearest))*(own-y[1])
	}
	for i := range count {
		term := y[i]
		for j := range count {
			if j != i {
				term *= (place - float64(first+j)) / float64(i-j)
			}
		}
		logLikelihood += term
	}
	return nearest, logLikelihood
}

// finely returns a parameter's posterior on more points than its grid has, for its quantiles.
func (f *Filter) finely(b *Belief, slot int) (points []point) {
	const between = 6
	l, p, top := f.lines(b, slot, func(*config) uint64 { return 0 })[0], f.priorOf(b, slot), math.Inf(-1)
	for j := -gridReach * between; j <= gridReach*between; j++ {
		x, logDensity := p.at(b.Grid(slot).at(float64(j) / between))
		_, logLikelihood := l.at(float64(j) / between)
		points, top = append(points, point{weight: logDensity + logLikelihood, mean: x}), max(top, logDensity+logLikelihood)
	}
	for i := range points {
		points[i].weight = math.Exp(points[i].weight - top)
	}
	return points
}
