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
// out of values as particles would. The grid follows the posterior: it halves its spacing, or slides, and the log weights
// of its new points are interpolated. Sums over a grid that is finer than the posterior's deviation are accurate to 1e-8.
const (
	gridReach  = 8 // points on each side of the middle
	GridPoints = 2*gridReach + 1
)

// cell is a point of a grid.
type cell struct{ At, Spacing float64 }

func (f *Filter) support(b *Belief, slot int) builtin.Interval {
	lo, hi := f.nodes[b.Slots[slot].Node].Prior.Bounds()
	return builtin.Interval{Lo: lo, Hi: hi}
}

func pointAt(support builtin.Interval, at cell) *state {
	x, _ := support.At(at.At)
	s := newState(core.Real(x), 0, Rival{}, placed)
	s.cell = at
	return s
}

// startGrid spans all but a thousandth of the prior.
func (f *Filter) startGrid(b *Belief, slot int) error {
	const draws, tail = 4000, 2
	node, support := &f.nodes[b.Slots[slot].Node], f.support(b, slot)
	if f.grids[b.Slots[slot].Node] == nil {
		coordinates, random := make([]float64, draws), f.seeded(0, 0)
		for i := range coordinates {
			coordinates[i] = support.Coordinate(node.Prior.Draw(random).Number)
		}
		slices.Sort(coordinates)
		lo, hi := coordinates[tail], coordinates[draws-1-tail]
		if bounded := support != (builtin.Interval{Lo: math.Inf(-1), Hi: math.Inf(1)}); !(hi > lo) || bounded && !(hi-lo < 40) {
			return fmt.Errorf("the prior of %s spans too many orders of magnitude; give it one that says roughly how large it is", node.Name)
		}
		for j := range GridPoints {
			at := cell{lo + float64(j)*(hi-lo)/(GridPoints-1), (hi - lo) / (GridPoints - 1)}
			s := pointAt(support, at)
			_, logJacobian := support.At(at.At)
			_, logDensity := node.Prior.Adopt(s.value)
			f.grids[b.Slots[slot].Node] = append(f.grids[b.Slots[slot].Node], &outcome{logWeight: logDensity + logJacobian, state: s})
		}
	}
	var parts []component
	for _, c := range b.parts {
		for _, o := range f.grids[b.Slots[slot].Node] {
			parts = append(parts, component{c.logWeight + o.logWeight, c.with(slot, o.state), c.normal})
		}
	}
	_, err := b.settle(parts)
	return err
}

// Window is where a grid should be.
type Window struct {
	Slot   int
	middle cell
}

// Windows lists the belief's own grids that no longer suit it.
func (f *Filter) Windows(b *Belief) (windows []Window) {
	for slot, s := range b.Slots {
		if f.nodes[s.Node].Role != view.Parameter || s.Borrowed() || s.Frozen {
			continue
		}
		var mean, square float64
		first := b.parts[0].states[slot].cell
		lo, hi := 0.0, 0.0
		for _, c := range b.parts {
			j, w := math.Round((c.states[slot].cell.At-first.At)/first.Spacing), math.Exp(c.logWeight)
			mean, square, lo, hi = mean+w*j, square+w*j*j, min(lo, j), max(hi, j)
		}
		sd, middle := math.Sqrt(max(square-mean*mean, 0)), cell{first.At + math.Round(mean)*first.Spacing, first.Spacing}
		full := hi-lo == GridPoints-1 // else the evidence has ruled out one end
		switch offCentre := math.Abs(mean - (lo+hi)/2); {
		case full && offCentre > gridReach/2 && sd < gridReach/4, full && offCentre > 1.5 && sd >= 0.8:
			windows = append(windows, Window{slot, middle})
		case sd < 0.8 && hi > lo && first.Spacing > 1e-9*math.Abs(middle.At):
			middle.At, middle.Spacing = first.At+math.Round(2*mean)*first.Spacing/2, first.Spacing/2
			windows = append(windows, Window{slot, middle})
		}
	}
	return windows
}

// line is the components that differ in one parameter, and share any others and their hypotheses.
type line struct {
	members [GridPoints][]component
	totals  [GridPoints]float64
}

// Regrid moves a grid, and returns the log of the probability within it. Each new point takes the components of the
// nearest old one.
func (f *Filter) Regrid(b *Belief, w Window) float64 {
	slot, support := w.Slot, f.support(b, w.Slot)
	origin := b.parts[0].states[slot].cell
	for _, c := range b.parts {
		origin.At = min(origin.At, c.states[slot].cell.At)
	}
	var numbers core.Numbering
	var lines []*line
	for _, c := range b.parts {
		number, added := numbers.Add(core.Digest{A: b.stratum(c.config) - c.states[slot].digestAt(slot).A})
		if added {
			lines = append(lines, &line{})
		}
		j := int(math.Round((c.states[slot].cell.At - origin.At) / origin.Spacing))
		lines[number].members[j] = append(lines[number].members[j], c)
	}
	for _, l := range lines {
		for j := range l.totals {
			l.totals[j] = logTotal(l.members[j])
		}
	}
	var parts []component
	for j := -gridReach; j <= gridReach; j++ {
		at := cell{w.middle.At + float64(j)*w.middle.Spacing, w.middle.Spacing}
		s := pointAt(support, at)
		for _, l := range lines {
			nearest, logWeight := l.at((at.At - origin.At) / origin.Spacing)
			for _, c := range l.members[nearest] {
				parts = append(parts, component{c.logWeight - l.totals[nearest] + logWeight, c.with(slot, s), c.normal})
			}
		}
	}
	logTotal, _ := b.settle(parts) // the middle has weight
	return logTotal + math.Log(w.middle.Spacing/origin.Spacing)
}

// at returns the old point nearest to a place, and the log weight there. That is the cubic through the four nearest points,
// or beyond the ends the parabola through three, which may not curve upwards.
func (l *line) at(place float64) (nearest int, logWeight float64) {
	nearest = min(max(int(math.Round(place)), 0), GridPoints-1)
	first, count := min(max(int(math.Floor(place))-1, 0), GridPoints-4), 4
	if place < 0 || place > GridPoints-1 {
		first, count = min(nearest, GridPoints-3), 3
	}
	y := l.totals[first:][:count]
	if slices.Contains(y, math.Inf(-1)) {
		return nearest, l.totals[nearest]
	} else if count == 3 && y[0]+y[2] > 2*y[1] {
		return nearest, l.totals[nearest] + math.Abs(place-float64(nearest))*(l.totals[nearest]-y[1])
	}
	for i := range count {
		term := y[i]
		for j := range count {
			if j != i {
				term *= (place - float64(first+j)) / float64(i-j)
			}
		}
		logWeight += term
	}
	return nearest, logWeight
}
