package ep

import (
	"math"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families"
	"github.com/hunch/hunch/internal/families/expo"
	"github.com/hunch/hunch/internal/form"
	"github.com/hunch/hunch/internal/infer/ep/tilt"
)

// shape is a function of one number whose effect on a Gaussian has a closed form, or nearly so.
type shape uint8

const (
	shapeless shape = iota
	bell            // a normal density at 0
	window          // the chance to fall in an interval, after normal noise
	sigmoid
	formula // which has none
)

// profile is a shape with its numbers.
type profile struct {
	shape
	noise, lo, hi float64 // noise is a variance
}

func (p *profile) shift(m, v float64) tilt.Shift {
	switch p.shape {
	case bell:
		return tilt.Normal(m, v, p.noise)
	case window:
		return tilt.Interval(m, v, p.noise, p.lo, p.hi)
	}
	return tilt.Logistic(m, v)
}

// kernel is a factor that is a shape of some argument.
type kernel struct {
	shape
	argument [2]form.Scaled
	sd       form.Term
	reach    form.Term // of a window about 0. If this is False the window is the positive numbers
}

func newKernel(s shape, plus, minus, sd form.Term) kernel {
	return kernel{s, [2]form.Scaled{{Times: 1, Term: plus}, {Times: -1, Term: minus}}, sd, form.False}
}

// scaled multiplies the argument. By −1, that gives the chance of the opposite event.
func (k kernel) scaled(times float64) kernel {
	if k.reach != form.False {
		return kernel{}
	}
	k.argument[0].Times *= times
	k.argument[1].Times *= times
	return k
}

// profile computes a kernel's numbers.
func (s *terms) profile(k *kernel) profile {
	sd := s.Number(k.sd)
	p := profile{k.shape, sd * sd, 0, math.Inf(1)}
	if sd < 0 || sd == 0 && k.shape == bell {
		p.noise = math.NaN()
	}
	if k.reach != form.False {
		p.hi = s.Number(k.reach)
		p.lo = -p.hi
	}
	return p
}

// kernelOf recognises a log weight. It is shapeless if that fails.
func (s *terms) kernelOf(piece form.Scaled) kernel {
	t := piece.Term
	switch args, op := s.Args(t), s.Op(t); {
	case piece.Times == -1 && op == expr.OpLog1pExp:
		return newKernel(sigmoid, form.False, args[0], form.False)
	case piece.Times != 1:
	case op == expr.OpLog || s.Kind(t) == form.Require:
		return s.chanceOf(args[0])
	case op == expr.OpLogPhi:
		return newKernel(window, args[0], form.False, form.True)
	case s.Law(t).Family != nil:
		return s.scoreOf(s.Law(t), args)
	}
	return kernel{}
}

func (s *terms) scoreOf(law form.Law, args []form.Term) (k kernel) {
	switch name := law.Family.Name; {
	case name == "normal":
		k = newKernel(bell, args[0], args[1], args[2])
	case name == "std_normal":
		k = newKernel(bell, args[0], form.False, form.True)
	case law.Measure != families.LogDensity || args[0] != form.True && args[0] != form.False:
		return k
	case name == "bernoulli":
		k = s.chanceOf(args[1])
	case name == "bernoulli_logit":
		k = newKernel(sigmoid, args[1], form.False, form.False)
	}
	if law.Measure != families.LogDensity {
		k.shape = window
	}
	if law.Measure == families.LogCCDF || law.Family.Discrete && args[0] == form.False {
		return k.scaled(-1)
	}
	return k
}

// chanceOf recognises a probability, or a truth.
func (s *terms) chanceOf(t form.Term) kernel {
	switch args, op := s.Args(t), s.Op(t); {
	case (op == expr.OpLess || op == expr.OpLessEq) && s.Op(args[0]) == expr.OpAbs && args[1] != form.False:
		k := newKernel(window, s.Args(args[0])[0], form.False, form.False)
		k.reach = args[1]
		return k
	case op == expr.OpLess || op == expr.OpLessEq:
		return newKernel(window, args[1], args[0], form.False)
	case op == expr.OpMul && s.Op(args[0]) == expr.OpErfc && s.Is(args[1], 0.5):
		return newKernel(window, s.Args(args[0])[0], form.False, form.True).scaled(-math.Sqrt2)
	case op == expr.OpInvLogit:
		return newKernel(sigmoid, args[0], form.False, form.False)
	case op == expr.OpDiv && args[0] == form.True && s.Op(args[1]) == expr.OpAdd:
		if sum := s.Args(args[1]); s.Op(sum[0]) == expr.OpExp && sum[1] == form.True {
			return newKernel(sigmoid, form.False, s.Args(sum[0])[0], form.False)
		}
	case op == expr.OpSub && args[0] == form.True:
		return s.chanceOf(args[1]).scaled(-1)
	case op == expr.OpExp:
		if k := s.kernelOf(form.Scaled{Times: 1, Term: args[0]}); k.shape != bell {
			return k
		}
	}
	return kernel{}
}

// funnel returns the kernel of a log weight that reads unbounded variables only through one sum of products, as a linear
// predictor with scaled effects is. Quadrature over that sum can stand for that over many of them.
func (s *terms) funnel(t form.Term) kernel {
	for !s.traits(t).linear() {
		var only form.Term
		for _, arg := range s.Args(t) {
			if s.traits(arg)&unbounded == 0 {
				continue
			} else if op := s.Op(t); only != 0 && (op == expr.OpAdd || op == expr.OpSub || op == expr.OpMul) {
				return newKernel(formula, t, form.False, form.False)
			} else if only != 0 {
				return kernel{}
			}
			only = arg
		}
		t = only
	}
	return kernel{}
}

// conditionals writes a multivariate normal density whose matrix is known as that of each element given those before it.
// Any other log weight stays whole.
func (s *terms) conditionals(t form.Term) []form.Term {
	joint, args := s.Law(t).Joint, s.Args(t)
	if joint != form.MultiNormal && joint != form.MultiNormalPrec || !s.constant(args[2]) || s.constant(t) ||
		s.Kind(args[0]) != form.Vector || s.Kind(args[1]) != form.Vector {
		return []form.Term{t}
	}
	x, mean, root := s.Args(args[0]), s.Args(args[1]), s.Numbers(args[2], nil)
	n := len(x)
	if joint == form.MultiNormalPrec && math.IsNaN(expo.Invert(root, n)) || math.IsNaN(expo.Cholesky(root, n)) {
		return []form.Term{s.write().Const(math.Inf(-1))}
	}
	b, scores, noises := s.write(), make([]form.Term, n), make([]form.Term, n)
	for i := range n {
		centre := mean[i]
		for j, noise := range noises[:i] {
			centre = b.Apply(expr.OpAdd, centre, b.Apply(expr.OpMul, noise, b.Const(root[i*n+j]/root[j*n+j])))
		}
		noises[i] = b.Apply(expr.OpSub, x[i], centre)
		scores[i] = b.Score(form.Law{Family: families.Lookup("normal")}, x[i], centre, b.Const(root[i*n+i]))
	}
	return scores
}
