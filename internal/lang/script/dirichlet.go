package script

import (
	"math"
	"math/rand/v2"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families"
)

// dirichlet is the distribution on a simplex. Its values are vectors, or else linked lists.
type dirichlet struct {
	alpha  []core.Value
	linked bool
	gamma  *families.Family
}

// Dirichlet returns the host that makes one.
func Dirichlet(linked bool) Func {
	gamma := families.Lookup("gamma")
	return func(m core.Machine, args core.Args) core.Value {
		alpha := numbers(m, args.At(0), "alpha")
		for i, a := range alpha {
			if !a.Scalar || !(a.Number > 0 && a.Number <= math.MaxFloat64) {
				m.Fail("alpha[%d] is %s, but it must be positive and finite", i, core.Describe(a))
			}
		}
		if len(alpha) == 0 {
			m.Fail("alpha is empty")
		}
		return core.Of(&dirichlet{alpha, linked, gamma})
	}
}

func (*dirichlet) Kind() string { return "distribution" }

// Draw normalises gamma variables. It takes their logs, since those of a small shape underflow: a variable of
// shape a is one of shape a + 1 times a uniform one to the power 1/a.
func (d *dirichlet) Draw(_ core.Machine, r *rand.Rand) core.Value {
	shares, largest, sum, params := make([]float64, len(d.alpha)), math.Inf(-1), 0.0, []float64{0, 1}
	for i, a := range d.alpha {
		if params[0] = a.Number; a.Number < 1 {
			params[0], shares[i] = a.Number+1, -r.ExpFloat64()/a.Number
		}
		shares[i] += math.Log(d.gamma.Sample(r, params))
		largest = max(largest, shares[i])
	}
	for i := range shares {
		shares[i] = math.Exp(shares[i] - largest)
		sum += shares[i]
	}
	for i := range shares {
		shares[i] = max(shares[i]/sum, 1e-300)
	}
	return d.value(core.NewTensor(expr.Real, []int{len(shares), 1}, shares))
}

func (d *dirichlet) value(vector *core.Tensor) core.Value {
	if d.linked {
		return Linked(core.Elements(nil, core.Of(vector)))
	}
	return core.Of(vector)
}

func (d *dirichlet) Dimension() int { return len(d.alpha) - 1 }

// Coordinates are the logs of the ratios of the shares to the last.
func (d *dirichlet) Coordinates(m core.Machine, v core.Value, point []float64) []float64 {
	shares := core.Elements(m, v)
	for _, share := range shares[:d.Dimension()] {
		point = append(point, math.Log(share.Number/shares[d.Dimension()].Number))
	}
	return point
}

// Constrain is a softmax, whose Jacobian is the product of the shares.
func (d *dirichlet) Constrain(m core.Machine, point []core.Value) (v, logJacobian core.Value) {
	logTotal, logs := Fold(m, expr.OpLogAddExp, 0, point), make([]core.Value, len(d.alpha))
	for i := range logs {
		if logs[i] = core.Real(0); i < len(point) {
			logs[i] = point[i]
		}
		logs[i] = m.Apply(expr.OpSub, logs[i], logTotal)
	}
	vector := core.TensorOf([]int{len(logs), 1}, func(i int) core.Value { return m.Apply(expr.OpExp, logs[i], logs[i]) })
	return d.value(vector), Fold(m, expr.OpAdd, 0, logs)
}

func (d *dirichlet) Score(m core.Machine, v core.Value) core.Value {
	shares, score, sum := core.Elements(m, v), core.Real(0), 0.0
	if len(shares) != len(d.alpha) {
		return core.Never()
	}
	lgamma := func(x core.Value) core.Value { return m.Apply(expr.OpLgamma, x, x) }
	for i, a := range d.alpha {
		if sum += shares[i].Number; !shares[i].Scalar || shares[i].Number < 0 {
			return core.Never()
		}
		if a.Number != 1 || a.Slot != 0 {
			power := m.Apply(expr.OpWeigh, m.Apply(expr.OpSub, a, core.Real(1)), m.Apply(expr.OpLog, shares[i], a))
			score = m.Apply(expr.OpAdd, score, m.Apply(expr.OpSub, power, lgamma(a)))
		}
	}
	if math.Abs(sum-1) > 1e-6 {
		return core.Never()
	}
	return m.Apply(expr.OpAdd, score, lgamma(Fold(m, expr.OpAdd, 0, d.alpha)))
}

func (d *dirichlet) Digest(m core.Machine) core.Digest {
	return m.Digest(core.Text("Dirichlet")).With(m.Digest(core.Of(&core.List{Items: d.alpha, Owner: m.Owner()})))
}
