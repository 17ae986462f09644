package families

import (
	"math"
	"math/rand/v2"

	"github.com/hunch/hunch/internal/expr"
)

var twoPositives = []domain{positive | implied, positive | implied}

var lognormal = Family{
	Name: "lognormal", Params: locationScale, domains: locationScaleDomains, support: aboveZero,
	density: func(_ *expr.Builder, x node, p []node) node { return logNormal(x.Log(), p[0], p[1]).Sub(x.Log()) },
	tail:    func(b *expr.Builder, x node, p []node, upper bool) node { return normal.tail(b, x.Log(), p, upper) },
	sample:  func(r *rand.Rand, p [3]float64) float64 { return math.Exp(normal.sample(r, p)) },
}

var exponential = Family{
	Name: "exponential", Params: []string{"rate"}, domains: []domain{positive | implied}, support: fromZero,
	density: func(_ *expr.Builder, x node, p []node) node { return p[0].Log().Sub(p[0].Mul(x)) },
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		return survivalTail(b, p[0].Mul(x).Neg(), upper)
	},
	sample: func(r *rand.Rand, p [3]float64) float64 { return r.ExpFloat64() / p[0] },
}

var weibull = Family{
	Name: "weibull", Params: []string{"shape", "scale"}, domains: twoPositives, support: fromZero,
	density: func(_ *expr.Builder, x node, p []node) node {
		return logPowerSlope(x, p[0], p[1]).Sub(logPower(x, p[0], p[1]).Exp())
	},
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		return hazardTail(b, logPower(x, p[0], p[1]), upper)
	},
	sample: func(r *rand.Rand, p [3]float64) float64 { return p[1] * math.Exp(math.Log(drawExponential(r))/p[0]) },
}

var frechet = Family{
	Name: "frechet", Params: []string{"shape", "scale"}, domains: twoPositives, support: aboveZero,
	density: func(_ *expr.Builder, x node, p []node) node {
		t := logPower(x, p[0], p[1]).Neg()
		return t.Sub(t.Exp()).Sub(x.Log()).Add(p[0].Log())
	},
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		return hazardTail(b, logPower(x, p[0], p[1]).Neg(), !upper)
	},
	sample: func(r *rand.Rand, p [3]float64) float64 { return p[1] * math.Exp(-math.Log(drawExponential(r))/p[0]) },
}

var loglogistic = Family{
	Name: "loglogistic", Params: []string{"scale", "shape"}, domains: twoPositives, support: fromZero,
	density: func(b *expr.Builder, x node, p []node) node {
		return logPowerSlope(x, p[1], p[0]).Sub(log1pExp(b, logPower(x, p[1], p[0])).Times(2))
	},
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		return logisticTail(b, logPower(x, p[1], p[0]), upper)
	},
	sample: func(r *rand.Rand, p [3]float64) float64 { return p[0] * math.Exp(drawLogistic(r)/p[1]) },
}

// logPower returns the log of (x/scale)^shape.
func logPower(x, shape, scale node) node { return shape.Mul(x.Log().Sub(scale.Log())) }

// logPowerSlope returns the log of the derivative of (x/scale)^shape.
func logPowerSlope(x, shape, scale node) node {
	return weighLog(shape.Plus(-1), x, x.Log()).Add(shape.Log().Sub(shape.Mul(scale.Log())))
}

var rayleigh = Family{
	Name: "rayleigh", Params: []string{"scale"}, domains: []domain{positive | implied}, support: fromZero,
	density: func(_ *expr.Builder, x node, p []node) node {
		return x.Mul(p[0].Inv()).Square().Times(-0.5).Add(x.Log()).Sub(p[0].Log().Times(2))
	},
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		return hazardTail(b, logPower(x, b.Real(2), p[0]).Plus(-math.Ln2), upper)
	},
	sample: func(r *rand.Rand, p [3]float64) float64 { return p[0] * math.Sqrt(2*r.ExpFloat64()) },
}

var pareto = Family{
	Name: "pareto", Params: []string{"minimum", "shape"}, domains: twoPositives, support: support{variable: fromFirstParam},
	density: func(_ *expr.Builder, x node, p []node) node {
		return p[1].Log().Add(p[1].Mul(p[0].Log())).Sub(p[1].Plus(1).Mul(x.Log()))
	},
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		return paretoType2.tail(b, x, []node{p[0], p[0], p[1]}, upper)
	},
	sample: func(r *rand.Rand, p [3]float64) float64 { return p[0] * math.Exp(r.ExpFloat64()/p[1]) },
}

var paretoType2 = Family{
	Name: "pareto_type_2", Params: []string{"location", "scale", "shape"},
	domains: []domain{finite | implied, positive | implied, positive | implied}, support: support{variable: fromFirstParam},
	density: func(_ *expr.Builder, x node, p []node) node {
		return p[2].Log().Sub(p[1].Log()).Sub(p[2].Plus(1).Mul(standardise(x, p[0], p[1]).Log1p()))
	},
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		return survivalTail(b, p[2].Mul(standardise(x, p[0], p[1]).Log1p()).Neg(), upper)
	},
	sample: func(r *rand.Rand, p [3]float64) float64 { return p[0] + p[1]*math.Expm1(r.ExpFloat64()/p[2]) },
}
