// Package lbfgs climbs a density by the limited-memory method of Broyden, Fletcher, Goldfarb and Shanno.
package lbfgs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// remembered is how many pairs of steps and changes in the gradient are kept.
const remembered = 8

// Climber is L-BFGS with a backtracking line search, as a state machine that asks for one point at a time, so
// that a climb can run in each lane. It measures each coordinate in units of a scale.
type Climber struct {
	Trial      []float64 // the point that it asks for
	Point      []float64 // the best so far, or nil
	LogDensity float64   // there
	Level      float64   // the climb ends when it expects to gain no more than this
	Limit      int       // or after so many evaluations

	scale, gradient         []float64
	direction               []float64
	length, gain, curvature float64 // the share of direction that is being tried, the slope along it, and the inverse curvature
	steps, changes          [][]float64
	evaluations             int
}

// NewClimber begins a climb.
func NewClimber(start, scale []float64) *Climber {
	return &Climber{scale: scale, Trial: slices.Clone(start), LogDensity: math.Inf(-1), Level: 1e-7, Limit: 100 + 5*len(start)}
}

// Take gives the climber the density and gradient that it asked for. It reports whether the climb has ended,
// and if so whether it could go no higher.
func (c *Climber) Take(logDensity float64, gradient []float64) (ended, top bool) {
	floats.Mul(gradient, c.scale)
	steepness := floats.Norm(gradient, 2)
	switch c.evaluations++; {
	case logDensity > c.LogDensity+1e-4*c.length*c.gain && steepness < math.Inf(1):
		if c.Point == nil {
			c.curvature = 1 / max(steepness, 1)
		} else {
			c.learn(gradient)
		}
		c.Point, c.gradient, c.LogDensity = slices.Clone(c.Trial), gradient, logDensity
		if c.aim(); c.gain < c.Level {
			return true, true
		}
	case c.Point == nil || c.length*c.gain < c.Level:
		return true, c.Point != nil
	default:
		c.length /= 4
	}
	for i, x := range c.Point {
		c.Trial[i] = x + c.length*c.direction[i]*c.scale[i]
	}
	return c.evaluations > c.Limit, false
}

func (c *Climber) learn(gradient []float64) {
	step, change := c.direction, c.gradient
	floats.Scale(c.length, step)
	floats.Sub(change, gradient)
	along := floats.Dot(step, change)
	if along <= 1e-10*c.length*c.gain { // the density is not concave here, so the steps grow
		c.steps, c.changes, c.curvature = nil, nil, 4*floats.Norm(step, 2)/max(floats.Norm(gradient, 2), 1e-150)
		return
	}
	first := max(len(c.steps)+1-remembered, 0)
	c.steps, c.changes, c.curvature = append(c.steps[first:], step), append(c.changes[first:], change), along/floats.Dot(change, change)
}

// aim is the two-loop recursion.
func (c *Climber) aim() {
	d := slices.Clone(c.gradient)
	var shares, products [remembered]float64
	for k, step := range slices.Backward(c.steps) {
		products[k] = floats.Dot(step, c.changes[k])
		shares[k] = floats.Dot(step, d) / products[k]
		floats.AddScaled(d, -shares[k], c.changes[k])
	}
	floats.Scale(c.curvature, d)
	for k, step := range c.steps {
		floats.AddScaled(d, shares[k]-floats.Dot(c.changes[k], d)/products[k], step)
	}
	c.direction, c.length, c.gain = d, 1, floats.Dot(d, c.gradient)
}
