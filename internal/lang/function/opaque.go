package function

import (
	"math/rand/v2"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/view"
)

// This file is what follows from Go code being opaque. A run has a log density but no derivative, and it cannot be
// staged, traced, put off or solved for an equality.

// tape is the log density of a run that a gradient method makes.
type tape struct {
	taping          bool
	total, jacobian float64
}

func (x *execution) RestartOnTape() {
	x.Restart()
	x.taping = true
}

func (x *execution) ChooseAt(point []float64) (core.Value, []float64) {
	v, logJacobian, rest := x.at.law.Constrain(point)
	x.total, x.jacobian = x.total+logJacobian, x.jacobian+logJacobian
	x.ChooseScored(v)
	return v, rest
}

func (x *execution) ChooseScored(v core.Value) {
	_, score := x.Adopt(&x.choice, v)
	x.total, x.answer = x.total+score, v
}

func (x *execution) Gradient(gradient []float64) (float64, []float64) { return x.total, gradient }
func (x *execution) LogJacobian() float64                             { return x.jacobian }

func (*execution) Blinded() bool                  { return true }
func (*execution) Delay(view.Laziness)            {}
func (*execution) Solve(*rand.Rand) (bool, error) { return false, nil }

func (x *execution) refusal() error {
	return x.QueryErrorf("a Go function can be run, but not read").WithHint("Package element builds models that can be.")
}

func (x *execution) Stage(int64, view.Laziness) (view.Staged, error) { return nil, x.refusal() }
func (x *execution) Compile(view.Density) (view.Compiled, error)     { return nil, x.refusal() }

func (x *execution) Collapse(view.Summer, int64, *rand.Rand) (view.Collapsed, error) {
	return nil, x.refusal()
}
