package conjugate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families"
	"github.com/hunch/hunch/internal/graph/unroll"
)

// scalar is the posterior of one coordinate: a power of its parameter has a beta or a gamma distribution.
type scalar struct {
	link   unroll.Link
	power  float64
	family *families.Family
	params []float64
}

// monomial is factor·base^power, with a positive factor.
type monomial struct {
	base          *unroll.Term
	factor, power float64
}

func asMonomial(t *unroll.Term) monomial {
	positive := func(t *unroll.Term) bool { return t.IsConst() && t.Value > 0 }
	raised := func(t *unroll.Term, power, factor float64) monomial {
		m := asMonomial(t)
		return monomial{m.base, factor * math.Pow(m.factor, power), m.power * power}
	}
	switch a, b := t.Args[0], t.Args[1]; {
	case t.Op == expr.OpSqrt:
		return raised(a, 0.5, 1)
	case t.Op == expr.OpMul && positive(a):
		return raised(b, 1, a.Value)
	case t.Op == expr.OpMul && positive(b):
		return raised(a, 1, b.Value)
	case t.Op == expr.OpDiv && positive(a):
		return raised(b, -1, a.Value)
	case t.Op == expr.OpDiv && positive(b):
		return raised(a, 1, 1/b.Value)
	}
	return monomial{t, 1, 1}
}

// belief adds up the messages about one parameter.
type belief struct {
	families.Message
	parameter *unroll.Term
	priors    int
}

func (b *belief) absorb(factor unroll.Statement) bool {
	args, varying := constants(factor)
	if len(varying) != 1 {
		return false
	}
	m, t := factor.Site.Family.Message(varying[0], args), monomial{factor.Args[varying[0]], 1, 1}
	if m.Class == families.GammaClass {
		t = asMonomial(t.base)
	} else if m.Class != families.BetaClass {
		return false
	}
	if b.parameter == nil {
		b.parameter, b.Class, b.Power = t.base, m.Class, m.Power*t.power
	}
	b.Log, b.LogRest, b.Rate = b.Log+m.Log*t.power, b.LogRest+m.LogRest, b.Rate+m.Rate*math.Pow(t.factor, m.Power)
	if factor.Args[0] == t.base {
		b.priors++
	}
	return t.base == b.parameter && m.Class == b.Class && m.Power*t.power == b.Power
}

// implies reports whether a condition says no more than that the parameter is positive.
func (b *belief) implies(condition *unroll.Term) bool {
	low, high := condition.Args[0], condition.Args[1]
	return (condition.Op == expr.OpLess || condition.Op == expr.OpLessEq) && low.IsConst() && low.Value <= 0 && asMonomial(high).base == b.parameter
}

// scalar solves a component of one coordinate, whose bare terms are just the Jacobian of its parameter.
func (c *component) scalar() (Part, bool) {
	var b belief
	jacobian := unroll.Const(0)
	for _, factor := range c.factors {
		if factor.Site.Family == nil {
			jacobian = jacobian.Add(factor.Args[0])
		} else if !b.absorb(factor) {
			return Part{}, false
		}
	}
	link, ok := b.parameter.Link()
	if !ok || len(c.coordinates) > 1 || !jacobian.Smooth() ||
		slices.ContainsFunc(c.checks, func(check unroll.Statement) bool { return !b.implies(check.Args[0]) }) ||
		slices.ContainsFunc(unroll.Probes(), func(u float64) bool { return !(math.Abs(jacobian.At(u)-link.LogSlope(u)) < 1e-9) }) {
		return Part{}, false
	}
	s, top := scalar{link, 1, families.Lookup("beta"), []float64{b.Log + 1, b.LogRest + 1}}, 1.0
	if b.Class == families.GammaClass {
		s, top = scalar{link, b.Power, families.Lookup("gamma"), []float64{(b.Log + 1) / b.Power, b.Rate}}, math.Inf(1)
	}
	lo, hi := link.At(math.Inf(-1)), link.At(math.Inf(1))
	covers := min(lo, hi) <= 0 && max(lo, hi) >= top
	flat := b.priors == 0 && lo == 0 && hi == 1
	return Part{c.coordinates, b.priors == 1 || flat, s}, covers && s.family.Plain().Valid(s.params[0], s.params[1], 0)
}

func (s scalar) Name() string {
	return cmp.Or(map[float64]string{1: s.family.Name, -1: "inverse gamma"}[s.power], "a power of a gamma variable")
}

// coordinate keeps a draw that rounds to an end of the support just inside it.
func (s scalar) coordinate(draw float64) float64 {
	x := min(max(math.Pow(draw, 1/s.power), 1e-300), 1e300)
	if s.family.Name == "beta" {
		x = min(x, 1-2e-15)
	}
	return s.link.Inverse(x)
}

func (s scalar) Draw(r *rand.Rand, point []float64) {
	point[0] = s.coordinate(s.family.Sample(r, s.params))
}

func (s scalar) Centre() (point []float64, logDensity float64) {
	a, b := s.params[0], s.params[1]
	mean := a / b
	if s.family.Name == "beta" {
		mean = a / (a + b)
	}
	u := s.coordinate(mean)
	logSlope := math.Log(math.Abs(s.power)) + (s.power-1)/s.power*math.Log(mean) + s.link.LogSlope(u)
	return []float64{u}, s.family.Plain().LogDensity(mean, a, b, 0) + logSlope
}
