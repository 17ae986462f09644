package vmp

import (
	"slices"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/form"
)

// program computes a term of Reals, or of one Count, from its inputs.
type program struct {
	form   *form.Form
	inputs []form.Term // each an Element, or a sum of multiples of unbounded Reals
	steps  []step
}

type step struct {
	kind  form.Kind // an input is an Element
	op    expr.Op
	args  [4]uint16
	term  form.Term
	value float64
}

const maxSteps = 1 << 12

// linear reports whether a term is a constant plus multiples of unbounded Reals.
func (e *expander) linear(t form.Term) bool {
	_, parts := e.Linear(t, make([]form.Scaled, 0, 8))
	return !slices.ContainsFunc(parts, func(part form.Scaled) bool { return !e.isFree(part.Term) })
}

func (e *expander) isFree(t form.Term) bool {
	return e.Kind(t) == form.Element && unbounded(&e.Variables[e.Owner(t)])
}

func (e *expander) program(t form.Term) *program {
	p, places := &program{form: e.Form}, map[form.Term]uint16{}
	joint := e.reads(t).continuous == several
	var add func(t form.Term) uint16
	add = func(t form.Term) uint16 {
		if place, known := places[t]; known {
			return place
		}
		s := step{kind: e.Kind(t), op: e.Op(t), term: t}
		switch {
		case s.kind == form.Constant:
			s.value = e.Value(t)
		case s.kind == form.Element || joint && e.linear(t):
			s.kind, s.args[0], p.inputs = form.Element, uint16(len(p.inputs)), append(p.inputs, t)
		case s.kind == form.Pick || s.kind == form.Vector || e.Law(t).Joint != form.Scalar:
			e.refuse("this uses a vector in a way that has no closed form")
		case joint && (s.op == expr.OpAdd || s.op == expr.OpSub) && e.regrouped(t) != t:
			return add(e.regrouped(t))
		default:
			for k, arg := range e.Args(t) {
				s.args[k] = add(arg)
			}
		}
		if len(p.steps) == maxSteps {
			e.refuse("this has no closed form, and is too long to integrate")
		}
		places[t], p.steps = uint16(len(p.steps)), append(p.steps, s)
		return places[t]
	}
	add(t)
	return p
}

// regrouped returns a sum whose first operand has all the unbounded Reals that a longer one has.
func (e *expander) regrouped(t form.Term) form.Term {
	offset, parts := e.Linear(t, nil)
	if _, first := e.Linear(e.Args(t)[0], nil); len(parts) < 3 || !slices.ContainsFunc(parts[len(first):], func(p form.Scaled) bool { return e.isFree(p.Term) }) {
		return t
	}
	total := e.Const(offset)
	for _, free := range []bool{true, false} {
		for _, part := range parts {
			if e.isFree(part.Term) == free {
				total = e.Apply(expr.OpAdd, total, e.Apply(expr.OpMul, part.Term, e.Const(part.Times)))
			}
		}
	}
	return total
}

func (p *program) at(inputs []float64) float64 {
	var few [24]float64
	values := few[:]
	if len(p.steps) > len(few) {
		values = make([]float64, len(p.steps))
	}
	for i := range p.steps {
		switch s := &p.steps[i]; s.kind {
		case form.Constant:
			values[i] = s.value
		case form.Element:
			values[i] = inputs[s.args[0]]
		case form.Operation:
			values[i] = expr.Eval(s.op, values[s.args[0]], values[s.args[1]], values[s.args[2]])
		case form.Require:
			values[i] = expr.Eval(expr.OpLog, values[s.args[0]], 0, 0)
		default:
			values[i] = p.form.ScoreAt(s.term, [4]float64{values[s.args[0]], values[s.args[1]], values[s.args[2]], values[s.args[3]]})
		}
	}
	return values[len(p.steps)-1]
}
