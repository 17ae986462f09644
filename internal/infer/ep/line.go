package ep

import (
	"cmp"
	"math"
	"slices"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/form"
)

// multiple is one of an unbounded variable.
type multiple struct {
	variable int
	times    float64
}

// line is a constant and a sum of multiples, in the order of their variables.
type line struct {
	offset float64
	sum    []multiple
}

// flatten splits a sum into a line and the rest. Unlike form.Linear it visits a shared term once, since a recurrence
// shares a great many.
func (s *terms) flatten(parts ...form.Scaled) (l line, rest []form.Scaled) {
	s.pending = s.pending[:0]
	push := func(times float64, t form.Term) {
		switch {
		case times == 0:
		case s.constant(t):
			l.offset += times * s.Number(t)
		case s.Kind(t) == form.Element && s.traits(t) == unbounded:
			l.sum = append(l.sum, multiple{s.Owner(t), times})
		default:
			if i, found := slices.BinarySearchFunc(s.pending, t, func(p form.Scaled, t form.Term) int { return cmp.Compare(p.Term, t) }); found {
				s.pending[i].Times += times
			} else {
				s.pending = slices.Insert(s.pending, i, form.Scaled{Times: times, Term: t})
			}
		}
	}
	l.sum = make([]multiple, 0, 2)
	for _, part := range parts {
		push(part.Times, part.Term)
	}
	for len(s.pending) > 0 {
		top := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		switch args, op := s.Args(top.Term), s.Op(top.Term); {
		case op == expr.OpAdd:
			push(top.Times, args[0])
			push(top.Times, args[1])
		case op == expr.OpSub:
			push(top.Times, args[0])
			push(-top.Times, args[1])
		case op == expr.OpNeg:
			push(-top.Times, args[0])
		case op == expr.OpMul && s.Kind(args[1]) == form.Constant:
			push(top.Times*s.Value(args[1]), args[0])
		case op == expr.OpDiv && s.Kind(args[1]) == form.Constant:
			push(top.Times/s.Value(args[1]), args[0])
		default:
			rest = append(rest, top)
		}
	}
	l.sum = collected(l.sum)
	return l, rest
}

func (s *terms) line(t form.Term) line {
	l, _ := s.flatten(form.Scaled{Times: 1, Term: t})
	return l
}

func collected(sum []multiple) []multiple {
	slices.SortFunc(sum, func(a, b multiple) int { return a.variable - b.variable })
	kept := sum[:0]
	for _, m := range sum {
		if last := len(kept) - 1; last >= 0 && kept[last].variable == m.variable {
			kept[last].times += m.times
		} else {
			kept = append(kept, m)
		}
	}
	return slices.DeleteFunc(kept, func(m multiple) bool { return m.times == 0 })
}

// regrouped writes each sum in a term with its linear part as one operand, which is then one dimension of a quadrature.
func (s *terms) regrouped(t form.Term, done map[form.Term]form.Term) form.Term {
	if s.traits(t)&unbounded == 0 || s.traits(t).linear() {
		return t
	} else if done[t] != 0 {
		return done[t]
	}
	b := s.write()
	if op := s.Op(t); op != expr.OpAdd && op != expr.OpSub {
		args := slices.Clone(s.Args(t))
		for k, arg := range args {
			args[k] = s.regrouped(arg, done)
		}
		done[t] = b.With(t, args...)
		return done[t]
	}
	l, rest := s.flatten(form.Scaled{Times: 1, Term: t})
	sum := b.Const(l.offset)
	add := func(times float64, t form.Term) {
		sum = b.Apply(expr.OpAdd, sum, b.Apply(expr.OpMul, t, b.Const(times)))
	}
	for _, m := range l.sum {
		add(m.times, s.Variables[m.variable].Term)
	}
	for _, part := range rest {
		add(part.Times, s.regrouped(part.Term, done))
	}
	done[t] = sum
	return sum
}

// ratio returns the r for which the sum of l is r times that of unit, or 0 if there is none.
func (l line) ratio(unit line) float64 {
	if len(l.sum) != len(unit.sum) || len(l.sum) == 0 {
		return 0
	}
	r := l.sum[0].times / unit.sum[0].times
	for k, m := range l.sum {
		if m.variable != unit.sum[k].variable || math.Abs(m.times-r*unit.sum[k].times) > 1e-13*math.Abs(m.times) {
			return 0
		}
	}
	return r
}
