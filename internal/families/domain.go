package families

import (
	"math"

	"github.com/hunch/hunch/internal/expr"
)

// Requirement is a condition that a family's parameters must meet.
type Requirement struct {
	Param int    // the parameter to blame
	Text  string // completes "it must be ...", as in "positive and finite"
	Holds *expr.Node
	// Implied says that the log density is not finite when the requirement fails, so that code which
	// adds it straight to a total need not check it. It says nothing of the other measures.
	Implied bool
}

// Requirements returns the conditions on the parameters p, which are reals.
func (f *Family) Requirements(b *expr.Builder, p []*expr.Node) []Requirement {
	all := make([]Requirement, len(f.domains), len(f.domains)+1)
	for i, d := range f.domains {
		text, holds := d.test(b, p[i])
		all[i] = Requirement{Param: i, Text: text, Holds: holds, Implied: d&implied != 0}
	}
	if f.relate != nil {
		all = append(all, f.relate(b, p))
	}
	return all
}

// Unmet returns the first requirement that some invalid parameters fail.
func (f *Family) Unmet(p []float64) (r Requirement) {
	for i := 0; ; i++ {
		holds := expr.NewFormula(len(p), func(b *expr.Builder, p []*expr.Node) *expr.Node {
			r = f.Requirements(b, p)[i]
			return r.Holds
		})
		if holds.Eval(p, nil) == 0 {
			return r
		}
	}
}

// Valid writes whether the parameters meet all the requirements.
func (f *Family) Valid(b *expr.Builder, p []*expr.Node) *expr.Node {
	all := b.Bool(true)
	for _, r := range f.Requirements(b, p) {
		all = all.And(r.Holds)
	}
	return all
}

// domain is the set of values that a parameter may take.
type domain uint8

const (
	number domain = iota
	finite
	positive
	nonNegative
	probability
	proportion
	integer
	count

	implied domain = 1 << 7 // a flag: see Requirement.Implied
)

func (d domain) test(b *expr.Builder, v node) (text string, holds node) {
	zero, one, infinity := b.Real(0), b.Real(1), b.Real(math.Inf(1))
	switch d &^ implied {
	case number:
		return "a number", v.LessEq(infinity)
	case finite:
		return "finite", v.Abs().Less(infinity)
	case positive:
		return "positive and finite", zero.Less(v).And(v.Less(infinity))
	case nonNegative:
		return "non-negative and finite", zero.LessEq(v).And(v.Less(infinity))
	case probability:
		if logit := logitOf(v); logit != nil {
			return "between 0 and 1", logit.LessEq(infinity)
		}
		return "between 0 and 1", zero.LessEq(v).And(v.LessEq(one))
	case proportion:
		return "strictly between 0 and 1", zero.Less(v).And(v.Less(one))
	case integer:
		return "an integer", isInteger(b, v)
	}
	return "a non-negative integer", zero.LessEq(v).And(isInteger(b, v))
}

func isInteger(b *expr.Builder, v node) node {
	if v.Op == expr.OpToReal {
		return b.Bool(true)
	}
	return floor(b, v).Eq(v).And(v.Abs().LessEq(b.Real(expr.MaxInt)))
}

// floor does no work for a value that was an integer.
func floor(b *expr.Builder, x node) node {
	if x.Op == expr.OpToReal {
		return x
	}
	return b.Apply(expr.OpFloor, x)
}

// support is the interval in which a family's values lie. The zero support is the real line, for a
// density whose formula is right at ±∞ too, and so needs no test.
type support struct {
	lo, hi   float64
	openLo   bool                                          // lo is left out, as an infinite end always is
	variable func(b *expr.Builder, p []node) (lo, hi node) // in place of lo and hi
	periodic bool                                          // the density repeats beyond the ends
}

// infinite stands for an infinite end, which static data cannot hold.
const infinite = math.MaxFloat64

var (
	finiteLine   = support{lo: -infinite, hi: infinite}
	fromZero     = support{hi: infinite}
	aboveZero    = support{hi: infinite, openLo: true}
	unitInterval = support{hi: 1}
)

func fromFirstParam(b *expr.Builder, p []node) (lo, hi node) { return p[0], b.Real(infinite) }

func upToFirstParam(b *expr.Builder, p []node) (lo, hi node) { return b.Real(0), p[0] }

func betweenParams(_ *expr.Builder, p []node) (lo, hi node) { return p[0], p[1] }

func (s *support) wholeLine() bool { return s.variable == nil && s.lo == s.hi }

func (s *support) bounds(b *expr.Builder, p []node) (lo, hi node) {
	switch {
	case s.variable != nil:
		return s.variable(b, p)
	case s.wholeLine():
		return b.Real(-infinite), b.Real(infinite)
	}
	return b.Real(s.lo), b.Real(s.hi)
}

func (s *support) contains(b *expr.Builder, x, lo, hi node) node {
	switch {
	case s.wholeLine() || s.periodic:
		return b.Bool(true)
	case s.openLo:
		return lo.Less(x).And(x.LessEq(hi))
	}
	return lo.LessEq(x).And(x.LessEq(hi))
}
