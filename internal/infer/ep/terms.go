package ep

import (
	"cmp"
	"math"
	"slices"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/form"
)

// traits say what a term reads, and how.
type traits uint8

const (
	discrete traits = 1 << iota
	unbounded
	bounded // continuous, and so with a belief that is not Gaussian
	curved  // not linear in the variables
	rough   // with steps or corners

	continuous = unbounded | bounded
)

func (t traits) constant() bool { return t&(discrete|continuous) == 0 }
func (t traits) linear() bool   { return t&(discrete|continuous|curved) == unbounded }

func traitsOf(v *form.Variable) traits {
	switch {
	case v.Kind == form.Finite || v.Kind == form.Count:
		return discrete
	case v.Kind == form.Real && math.IsInf(v.Lo, -1) && math.IsInf(v.Hi, 1):
		return unbounded
	}
	return bounded
}

// terms reads the formulas of a form, and adds its own.
type terms struct {
	*form.Evaluator
	builder *form.Builder // nil until it is needed
	known   []traits
	point   []float64
	pending []form.Scaled
}

func newTerms(f *form.Form) *terms {
	s := &terms{Evaluator: f.NewEvaluator(), point: make([]float64, f.Size), known: make([]traits, 1, f.Terms())}
	s.Move(s.point)
	return s
}

func (s *terms) write() *form.Builder {
	if s.builder == nil {
		s.builder = s.Extend()
		s.Form = s.builder.Form
	}
	return s.builder
}

func (s *terms) traits(t form.Term) traits {
	for len(s.known) <= int(t) {
		s.known = append(s.known, s.derive(form.Term(len(s.known))))
	}
	return s.known[t]
}

func (s *terms) derive(t form.Term) (all traits) {
	if s.Kind(t) == form.Element {
		return traitsOf(&s.Variables[s.Owner(t)])
	}
	args := s.Args(t)
	for _, arg := range args {
		all |= s.known[arg]
	}
	switch op, family := s.Op(t), s.Law(t).Family; {
	case all.constant():
		return 0
	case op == expr.OpAdd, op == expr.OpSub, op == expr.OpNeg, (op == expr.OpMul || op == expr.OpDiv) && s.Kind(args[1]) == form.Constant:
		return all
	case op >= expr.OpAbs && op <= expr.OpSelect, op >= expr.OpFloor && op <= expr.OpMantissa, s.Kind(t) == form.Pick,
		family != nil && (family.Name == "uniform" || family.Name == "pareto" || family.Name == "pareto_type_2") && !s.isPrior(args):
		all |= rough
	}
	return all | curved
}

// isPrior reports whether a Score's value is a variable, and its parameters are constants.
func (s *terms) isPrior(args []form.Term) bool {
	return s.Whole(args[0]) >= 0 && s.constant(args[1:]...)
}

func (s *terms) constant(all ...form.Term) bool {
	return !slices.ContainsFunc(all, func(t form.Term) bool { return !s.traits(t).constant() })
}

// sum computes some log weights at the values that have been set.
func (s *terms) sum(pieces []form.Scaled) (total float64) {
	for _, piece := range pieces {
		total += piece.Times * s.Number(piece.Term)
	}
	return total
}

// assign gives a linear term its value, until the next Move.
func (s *terms) assign(t form.Term, value float64) {
	if s.Kind(t) == form.Element {
		s.point[s.Element(t)] = value
	} else {
		s.Assume(t, value)
	}
}

// given writes a term with constants for the discrete variables that have states. The others have −1.
func (s *terms) given(t form.Term, states []int, done map[form.Term]form.Term) form.Term {
	if s.traits(t)&discrete == 0 {
		return t
	} else if made, ok := done[t]; ok {
		return made
	}
	b, args := s.write(), s.Args(t)
	each := func() []form.Term {
		made := make([]form.Term, len(args))
		for k, arg := range args {
			made[k] = s.given(arg, states, done)
		}
		return made
	}
	made := t
	switch s.Kind(t) {
	case form.Element:
		if state := states[s.Owner(t)]; state >= 0 {
			made = b.Const(float64(state))
		}
	case form.Pick:
		if place := s.given(args[0], states, done); s.Kind(place) == form.Constant {
			made = s.given(b.Pick(place, args[1]), states, done)
		} else {
			made = b.Pick(place, s.given(args[1], states, done))
		}
	case form.Vector:
		made = b.Vector(each()...)
	case form.Score:
		made = b.Score(s.Law(t), each()...)
	case form.Require:
		made = b.Apply(expr.OpLog, each()...)
	default:
		made = b.Apply(s.Op(t), each()...)
	}
	done[t] = made
	return made
}

// leaves lists the largest linear parts of some terms, and the bounded variables that they read.
func (s *terms) leaves(roots ...form.Term) (linear []form.Term, variables []int) {
	seen := map[form.Term]bool{}
	for stack := slices.Clone(roots); len(stack) > 0; {
		t := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; s.constant(t) || seen[t] {
			continue
		}
		switch seen[t] = true; {
		case s.traits(t).linear():
			linear = append(linear, t)
		case s.Kind(t) != form.Element:
			stack = append(stack, s.Args(t)...)
		case !slices.Contains(variables, s.Owner(t)):
			variables = append(variables, s.Owner(t))
		}
	}
	return linear, variables
}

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
