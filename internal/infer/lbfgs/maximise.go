package lbfgs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/view"
	"gonum.org/v1/gonum/floats"
)

const (
	startTrials = 100 // for each lane
	rounds      = 40
	roundLength = 250   // evaluations
	fineGain    = 1e-13 // at which a round ends
	// settledSlope is the greatest squared gradient at a top, in units of the density's widths.
	settledSlope = 1e-3
)

// Top is where a climb ended.
type Top struct {
	Point      []float64
	LogDensity float64
	Settled    bool // the gradient vanishes there

	scale  []float64
	stalls int // rounds in a row that have gained nothing
}

// isSpike reports whether a width is lost in the rounding of its coordinate, so that only rounding ended the climb.
func (t *Top) isSpike() bool {
	for i, x := range t.Point {
		if t.scale[i] < 1e-12*math.Abs(x)+1e-50 {
			return true
		}
	}
	return false
}

// Maximise climbs from a random start in each lane, and returns where the climbs ended, highest first. They go in
// rounds, between which the widths of the density are measured, so the units of its coordinates do not matter.
// If ctx ends it returns the points so far with the error.
func Maximise(ctx context.Context, density view.Density, threads int, random *rand.Rand) ([]*Top, error) {
	m := &maximiser{Evaluator: density.NewEvaluator(threads), random: random}
	err := m.start(ctx, density)
	for round := 0; round < rounds && err == nil && m.active != 0; round++ {
		if err = m.climb(ctx); err == nil {
			err = m.measure(ctx)
		}
	}
	tops := slices.DeleteFunc(m.tops[:], func(t *Top) bool { return t == nil })
	slices.SortStableFunc(tops, func(a, b *Top) int { return cmp.Compare(b.LogDensity, a.LogDensity) })
	return tops, err
}

type maximiser struct {
	view.Evaluator
	random *rand.Rand
	tops   [view.Lanes]*Top
	active view.LaneSet // those that are still climbing
}

// lanes yields the climbs of a set.
func (m *maximiser) lanes(set view.LaneSet) iter.Seq2[int, *Top] {
	return func(yield func(int, *Top) bool) {
		for lane, top := range m.tops {
			if set&(1<<lane) != 0 && !yield(lane, top) {
				return
			}
		}
	}
}

func (m *maximiser) evaluate(ctx context.Context, set view.LaneSet) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return m.Evaluate(ctx, set)
}

// gradient returns nil unless a lane's density and gradient are finite.
func (m *maximiser) gradient(lane int) []float64 {
	gradient := view.Lane(m.Gradient(), lane)
	if !(math.Abs(m.LogDensity()[lane])+floats.Norm(gradient, 1) < math.Inf(1)) {
		return nil
	}
	return gradient
}

// start draws points within ±2, as a chain's start is drawn, until the density is finite at them.
func (m *maximiser) start(ctx context.Context, density view.Density) error {
	for trial := 0; trial < startTrials && m.active != view.AllLanes; trial++ {
		for i := range m.Position() {
			m.Position()[i] = 4*m.random.Float64() - 2
		}
		if err := m.evaluate(ctx, view.AllLanes&^m.active); err != nil {
			return err
		}
		for lane := range m.lanes(view.AllLanes &^ m.active) {
			if m.gradient(lane) != nil {
				point := view.Lane(m.Position(), lane)
				m.tops[lane] = &Top{Point: point, LogDensity: m.LogDensity()[lane], scale: slices.Repeat([]float64{1}, len(point))}
				m.active |= 1 << lane
			}
		}
	}
	if m.active == 0 {
		cause := cmp.Or(density.Explain(ctx, view.Lane(m.Position(), 0)), errors.New("the density is not finite"))
		return fmt.Errorf("no point to start from was found in %d tries; at the last:\n%w", startTrials*view.Lanes, cause)
	}
	return nil
}

// climb makes one round.
func (m *maximiser) climb(ctx context.Context) error {
	var climbers [view.Lanes]*Climber
	var before [view.Lanes]float64
	for lane, top := range m.lanes(m.active) {
		c := NewClimber(top.Point, top.scale)
		c.Level, c.Limit, climbers[lane], before[lane] = fineGain, roundLength, c, top.LogDensity
	}
	for going := m.active; going != 0; {
		for lane := range m.lanes(going) {
			view.SetLane(m.Position(), lane, climbers[lane].Trial)
		}
		if err := m.evaluate(ctx, going); err != nil {
			return err
		}
		for lane, top := range m.lanes(going) {
			c, logDensity := climbers[lane], m.LogDensity()[lane]
			if math.IsInf(logDensity, 1) { // an overflow, from which no climb could go on
				logDensity = math.Inf(-1)
			}
			ended, _ := c.Take(logDensity, view.Lane(m.Gradient(), lane))
			if c.Point != nil {
				top.Point, top.LogDensity = c.Point, c.LogDensity
			}
			if ended {
				going &^= 1 << lane
				// One round that gains nothing may have had bad widths, so it takes two.
				if top.stalls++; top.LogDensity-before[lane] > 1e-10+1e-14*math.Abs(top.LogDensity) {
					top.stalls = 0
				}
			}
		}
	}
	return nil
}

// measure rescales the coordinates until each row of the Hessian has a length near 1, judges each point by its
// gradient on that scale, and retires the climbs that have stalled.
func (m *maximiser) measure(ctx context.Context) error {
	var gradients [view.Lanes][]float64
	for lane, top := range m.lanes(m.active) {
		view.SetLane(m.Position(), lane, top.Point)
	}
	if err := m.evaluate(ctx, m.active); err != nil {
		return err
	}
	for lane := range m.lanes(m.active) {
		gradients[lane] = view.Lane(m.Gradient(), lane)
	}
	const sweeps = 4
	for range sweeps {
		if err := m.equilibrate(ctx, &gradients); err != nil {
			return err
		}
	}
	for lane, top := range m.lanes(m.active) {
		floats.Mul(gradients[lane], top.scale)
		if top.Settled = floats.Dot(gradients[lane], gradients[lane]) < settledSlope && !top.isSpike(); top.stalls == 2 {
			m.active &^= 1 << lane
		}
	}
	return nil
}

// equilibrate is one sweep of Ruiz's method. The length of a row is the root mean square of its product with
// random vectors, which differences of the gradient give.
func (m *maximiser) equilibrate(ctx context.Context, gradients *[view.Lanes][]float64) error {
	const probes, step = 4, 1e-4
	squares := make([]float64, len(m.Position()))
	for range probes {
		for lane, top := range m.lanes(m.active) {
			for i, x := range top.Point {
				m.Position()[i*view.Lanes+lane] = x + step*top.scale[i]*m.random.NormFloat64()
			}
		}
		if err := m.evaluate(ctx, m.active); err != nil {
			return err
		}
		for lane, top := range m.lanes(m.active) {
			for i, g := range m.gradient(lane) {
				change := (g - gradients[lane][i]) * top.scale[i] / step
				squares[i*view.Lanes+lane] += change * change / probes
			}
		}
	}
	for lane, top := range m.lanes(m.active) {
		for i, x := range top.Point {
			if square := squares[i*view.Lanes+lane]; square > 0 {
				top.scale[i] = min(top.scale[i]*min(max(math.Pow(square, -0.25), 1e-3), 1e2), 1e3*(1+math.Abs(x)))
			}
		}
	}
	return nil
}
