package families

import (
	"math"

	"github.com/hunch/hunch/internal/expr"
)

// Bounds writes the ends of the support. One that is infinite is a constant of the largest magnitude.
func (f *Family) Bounds(b *expr.Builder, p []*expr.Node) [2]*expr.Node {
	lo, hi := f.support.bounds(b, p)
	return [2]node{lo, hi}
}

func unbounded(end node) bool { return end.Op == expr.OpConst && math.Abs(end.Value) >= infinite }

func (f *Family) hasEnd(end int) bool {
	b := expr.NewBuilder()
	return !unbounded(f.Bounds(b, []node{b.Real(0), b.Real(0), b.Real(0)})[end])
}

// Constrained reports whether the support has a lower end.
func (f *Family) Constrained() bool { return f.hasEnd(0) }

// Bounded reports whether the support has an upper end.
func (f *Family) Bounded() bool { return f.hasEnd(1) }

// Constrain writes the point of a continuous family's support that a real number u stands for.
func (f *Family) Constrain(b *expr.Builder, u *expr.Node, p []*expr.Node) *expr.Node {
	switch lo, hi := f.support.bounds(b, p); {
	case unbounded(lo):
		return u
	case unbounded(hi):
		return lo.Add(u.Exp())
	default:
		return lo.Add(hi.Sub(lo).Mul(b.Apply(expr.OpInvLogit, u))).Min(hi)
	}
}

// LogJacobian writes the log of the derivative of Constrain.
func (f *Family) LogJacobian(b *expr.Builder, u *expr.Node, p []*expr.Node) *expr.Node {
	switch lo, hi := f.support.bounds(b, p); {
	case unbounded(lo):
		return b.Real(0)
	case unbounded(hi):
		return u
	default:
		return hi.Sub(lo).Log().Sub(log1pExp(b, u)).Sub(log1pExp(b, u.Neg()))
	}
}

// Unconstrain writes the inverse of Constrain.
func (f *Family) Unconstrain(b *expr.Builder, x *expr.Node, p []*expr.Node) *expr.Node {
	switch lo, hi := f.support.bounds(b, p); {
	case unbounded(lo):
		return x
	case unbounded(hi):
		return x.Sub(lo).Log()
	default:
		return x.Sub(lo).Log().Sub(hi.Sub(x).Log())
	}
}
