package families

import (
	"math"
	"math/rand/v2"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/special"
)

var beta = Family{
	Name: "beta", Params: []string{"first shape", "second shape"}, domains: []domain{positive, positive}, support: unitInterval,
	density: func(b *expr.Builder, x node, p []node) node {
		constant := lgamma(b, p[0].Add(p[1])).Sub(lgamma(b, p[0])).Sub(lgamma(b, p[1]))
		return weighLog(p[0].Plus(-1), x, x.Log()).Add(weighLog(p[1].Plus(-1), oneMinus(x), x.Neg().Log1p())).Add(constant)
	},
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		return betaTail(b, x, oneMinus(x), p[0], p[1], upper)
	},
	sample: func(r *rand.Rand, p [3]float64) float64 { return drawBeta(r, p[0], p[1]) },
}

var betaProportion = Family{
	Name: "beta_proportion", Params: []string{"mean", "precision"}, domains: []domain{proportion, positive}, support: unitInterval,
	density: func(b *expr.Builder, x node, p []node) node { return beta.density(b, x, betaShapes(p[0], p[1])) },
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		return beta.tail(b, x, betaShapes(p[0], p[1]), upper)
	},
	sample: func(r *rand.Rand, p [3]float64) float64 { return drawBeta(r, p[0]*p[1], (1-p[0])*p[1]) },
}

func betaShapes(mean, precision node) []node {
	return []node{mean.Mul(precision), oneMinus(mean).Mul(precision)}
}

var uniform = Family{
	Name: "uniform", Params: []string{"lower bound", "upper bound"},
	domains: []domain{finite | implied, finite | implied}, support: support{variable: betweenParams},
	relate: func(_ *expr.Builder, p []node) Requirement {
		return Requirement{Param: 1, Text: "greater than the lower bound", Holds: p[0].Less(p[1]), Implied: true}
	},
	density: func(_ *expr.Builder, _ node, p []node) node { return p[1].Sub(p[0]).Log().Neg() },
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		return shareTail(b, x.Sub(p[0]), p[1].Sub(x), upper)
	},
	sample: func(r *rand.Rand, p [3]float64) float64 {
		u := drawOpenUnit(r)
		return min(max((1-u)*p[0]+u*p[1], p[0]), p[1])
	},
}

// shareTail returns either tail, given the weights below and above.
func shareTail(b *expr.Builder, below, above node, upper bool) node {
	return logisticTail(b, below.Div(above).Log(), upper)
}

// As in Stan, the CDF starts from −π, and a draw lies within π of the location taken modulo 2π.
var vonMises = Family{
	Name: "von_mises", Params: []string{"location", "concentration"}, domains: []domain{finite | implied, nonNegative},
	support: support{lo: -math.Pi, hi: math.Pi, periodic: true},
	density: func(b *expr.Builder, x node, p []node) node {
		constant := b.Apply(expr.OpLogBesselI, b.Real(0), p[1]).Plus(2 * special.LogSqrt2Pi)
		return p[1].Mul(b.Apply(expr.OpCos, x.Sub(p[0]))).Sub(constant)
	},
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		return b.Apply(expr.OpLogVonMisesCDF, reflect(x, upper), reflect(p[0], upper), p[1])
	},
	sample: func(r *rand.Rand, p [3]float64) float64 {
		return p[0] - 2*math.Pi*math.Floor(p[0]/(2*math.Pi)) + drawVonMises(r, p[1])
	},
}
