package sweep

import (
	"math"
	"slices"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/form"
)

// algebra says how terms depend on one real variable. It remembers its answers until it turns to another.
type algebra struct {
	*form.Builder
	variable form.Term
	turn     int32
	facts    []fact // by term
}

type fact struct {
	turn  int32
	slope form.Term // 0 unless the term is affine in the variable; False if it does not depend on that
	power float64   // NaN unless the term is a multiple of a power of the variable
}

func (a *algebra) turnTo(variable form.Term) { a.variable, a.turn = variable, a.turn+1 }

func (a *algebra) reads(t form.Term) bool { return a.about(t).slope != form.False }

func (a *algebra) about(t form.Term) fact {
	switch {
	case t == a.variable:
		return fact{slope: form.True, power: 1}
	case len(a.Args(t)) == 0 || t < a.variable:
		return fact{slope: form.False}
	case int(t) >= len(a.facts):
		a.facts = append(a.facts, make([]fact, a.Terms()-len(a.facts))...)
	case a.facts[t].turn == a.turn:
		return a.facts[t]
	}
	found := fact{a.turn, form.False, 0}
	if slices.ContainsFunc(a.Args(t), a.reads) {
		found.slope, found.power = a.slope(t), a.power(t)
		if found.slope == form.False { // the variable cancels, but only by arithmetic
			found.slope = 0
		}
	}
	a.facts[t] = found
	return found
}

func (a *algebra) slope(t form.Term) form.Term {
	args, op := a.Args(t), a.Op(t)
	var slopes []form.Term
	for _, arg := range args {
		slopes = append(slopes, a.about(arg).slope)
	}
	switch {
	case slices.Contains(slopes, 0):
	case op == expr.OpAdd || op == expr.OpSub || op == expr.OpNeg || a.Kind(t) == form.Vector:
		return a.With(t, slopes...)
	case (op == expr.OpMul || op == expr.OpDiv) && slopes[1] == form.False:
		return a.Apply(op, slopes[0], args[1])
	case op == expr.OpMul && slopes[0] == form.False:
		return a.Apply(op, args[0], slopes[1])
	case (op == expr.OpSelect || a.Kind(t) == form.Pick && a.Kind(a.Args(args[1])[0]) != form.Vector) && slopes[0] == form.False:
		slopes[0] = args[0]
		return a.With(t, slopes...)
	}
	return 0
}

func (a *algebra) power(t form.Term) float64 {
	switch args := a.Args(t); a.Op(t) {
	case expr.OpNeg:
		return a.about(args[0]).power
	case expr.OpMul:
		return a.about(args[0]).power + a.about(args[1]).power
	case expr.OpDiv:
		return a.about(args[0]).power - a.about(args[1]).power
	case expr.OpSqrt:
		return a.about(args[0]).power / 2
	case expr.OpPow:
		if a.Kind(args[1]) == form.Constant {
			return a.about(args[0]).power * a.Value(args[1])
		}
	}
	return math.NaN()
}

// isLogRest reports whether a term is log(1 − the variable).
func (a *algebra) isLogRest(t form.Term) bool {
	op := a.Op(t)
	if op != expr.OpLog && op != expr.OpLog1p {
		return false
	}
	constant, parts := a.Linear(a.Args(t)[0], nil)
	if op == expr.OpLog1p {
		constant++
	}
	return constant == 1 && len(parts) == 1 && parts[0] == form.Scaled{Times: -1, Term: a.variable}
}
