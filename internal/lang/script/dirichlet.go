package script

import (
	"math/rand/v2"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families/builtin"
	"github.com/hunch/hunch/internal/form"
)

// dirichlet is the distribution on a simplex. Its values are vectors, or else linked lists.
type dirichlet struct {
	alpha  builtin.Dirichlet
	linked bool
}

// Dirichlet returns the host that makes one.
func Dirichlet(linked bool) Func {
	return func(m core.Machine, args core.Args) core.Value {
		alpha := builtin.Dirichlet(numbers(m, args.At(0), "alpha"))
		if err := alpha.Err(); err != nil {
			m.Fail("%v", err)
		}
		return core.Of(&dirichlet{alpha, linked})
	}
}

func (*dirichlet) Kind() string { return "distribution" }

func (d *dirichlet) Draw(_ core.Machine, r *rand.Rand) core.Value {
	return d.value(core.NewTensor(expr.Real, []int{len(d.alpha), 1}, d.alpha.Sample(r)))
}

func (d *dirichlet) value(vector *core.Tensor) core.Value {
	if d.linked {
		return Linked(core.Elements(nil, core.Of(vector)))
	}
	return core.Of(vector)
}

func (d *dirichlet) Dimension() int { return d.alpha.Dimension() }

func (d *dirichlet) Coordinates(m core.Machine, v core.Value, point []float64) []float64 {
	return d.alpha.Unconstrain(core.Elements(m, v), point)
}

func (d *dirichlet) Constrain(m core.Machine, point []core.Value) (v, logJacobian core.Value) {
	shares, logJacobian := d.alpha.At(m, point)
	return d.Value(m, shares), logJacobian
}

func (d *dirichlet) Score(m core.Machine, v core.Value) core.Value {
	m.Spend(len(d.alpha) / 16)
	return d.alpha.LogDensity(m, core.Elements(m, v))
}

func (d *dirichlet) Digest(m core.Machine) core.Digest {
	return m.Digest(core.Text("Dirichlet")).With(m.Digest(core.Of(&core.List{Items: d.alpha, Owner: m.Owner()})))
}

func (d *dirichlet) Joint() (form.Joint, [][]core.Value) {
	return d.alpha.Joint()
}

func (d *dirichlet) Value(_ core.Machine, shares []core.Value) core.Value {
	return d.value(core.TensorOf([]int{len(shares), 1}, core.Args(shares).At))
}
