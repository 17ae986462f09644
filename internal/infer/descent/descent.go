// Package descent holds the stochastic optimisers. They minimise, over flat slices of numbers.
package descent

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Rule is a way to turn gradients into steps.
type Rule uint8

// The rules.
const (
	Adam Rule = iota
	SGD
	Adagrad
	RMSProp
)

// Settings are a rule and its numbers.
type Settings struct {
	Rule     Rule
	StepSize float64
	// StepDecay multiplies the step size after each step.
	StepDecay float64
	// Momentum is the share of its velocity that SGD keeps, or Adam of its mean gradient.
	Momentum float64
	// SquareDecay is the share of their mean squared gradient that RMSProp and Adam keep.
	SquareDecay float64
}

// Defaults returns WebPPL's settings for a rule.
func Defaults(rule Rule) Settings {
	s := Settings{Rule: rule, StepSize: 0.1, StepDecay: 1}
	switch rule {
	case Adam:
		s.StepSize, s.Momentum, s.SquareDecay = 0.001, 0.9, 0.999
	case RMSProp:
		s.SquareDecay = 0.9
	}
	return s
}

// Named returns the defaults of adam, sgd, adagrad or rmsprop.
func Named(name string) (Settings, bool) {
	rule, ok := map[string]Rule{"adam": Adam, "sgd": SGD, "adagrad": Adagrad, "rmsprop": RMSProp}[name]
	return Defaults(rule), ok
}

// Optimiser is the state of a descent. Its settings may be changed between steps.
type Optimiser struct {
	Settings
	steps        float64
	mean, square []float64
}

// New returns an optimiser that has taken no step.
func New(s Settings) *Optimiser { return &Optimiser{Settings: s} }

// tiny keeps a step finite where every gradient has been 0.
const tiny = 1e-8

// Step moves the parameters against their gradient. They may have grown in number since the last step.
func (o *Optimiser) Step(parameters, gradient []float64) {
	n := len(gradient)
	if more := n - len(o.mean); more > 0 {
		o.mean, o.square = append(o.mean, make([]float64, more)...), append(o.square, make([]float64, more)...)
	}
	o.steps++
	x, mean, square := parameters[:n], o.mean[:n], o.square[:n]
	size, momentum, decay := o.StepSize, o.Momentum, o.SquareDecay
	switch o.Rule {
	case SGD:
		for i, g := range gradient {
			mean[i] = momentum*mean[i] - size*g
			x[i] += mean[i]
		}
	case Adagrad:
		for i, g := range gradient {
			square[i] += g * g
			x[i] -= size * g / (math.Sqrt(square[i]) + tiny)
		}
	case RMSProp:
		for i, g := range gradient {
			square[i] = decay*square[i] + (1-decay)*g*g
			x[i] -= size * g / (math.Sqrt(square[i]) + tiny)
		}
	case Adam:
		size *= math.Sqrt(1-math.Pow(decay, o.steps)) / (1 - math.Pow(momentum, o.steps))
		for i, g := range gradient {
			mean[i] = momentum*mean[i] + (1-momentum)*g
			square[i] = decay*square[i] + (1-decay)*g*g
			x[i] -= size * mean[i] / (math.Sqrt(square[i]) + tiny)
		}
	}
	o.StepSize *= o.StepDecay
}

// Clip shortens a gradient to a length, if it is longer. It returns the length that it had, which is not finite
// if the gradient is not.
func Clip(gradient []float64, limit float64) float64 {
	length := math.Sqrt(floats.Dot(gradient, gradient))
	if length > limit {
		floats.Scale(limit/length, gradient)
	}
	return length
}
