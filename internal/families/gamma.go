package families

import (
	"math/rand/v2"

	"github.com/hunch/hunch/internal/expr"
)

var gamma = Family{
	Name: "gamma", Params: []string{"shape", "rate"}, domains: []domain{positive, positive | implied}, support: fromZero,
	density: func(b *expr.Builder, x node, p []node) node { return logGamma(b, x, p[0], p[1]) },
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		return gammaTail(b, x.Mul(p[1]), p[0], upper)
	},
	sample: func(r *rand.Rand, p [3]float64) float64 { return DrawGamma(r, p[0]) / p[1] },
}

var chiSquare = Family{
	Name: "chi_square", Params: []string{"degrees of freedom"}, domains: []domain{positive}, support: fromZero,
	density: func(b *expr.Builder, x node, p []node) node { return logGamma(b, x, p[0].Times(0.5), b.Real(0.5)) },
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		return gammaTail(b, x.Times(0.5), p[0].Times(0.5), upper)
	},
	sample: func(r *rand.Rand, p [3]float64) float64 { return 2 * DrawGamma(r, p[0]/2) },
}

var gammaByScale = Family{
	Name: "gamma_by_scale", Params: []string{"shape", "scale"}, domains: []domain{positive, positive}, support: fromZero,
	density: func(b *expr.Builder, x node, p []node) node { return logGamma(b, x, p[0], p[1].Inv()) },
	sample:  func(r *rand.Rand, p [3]float64) float64 { return p[1] * DrawGamma(r, p[0]) },
}

// GammaByScale is the gamma family with a scale in place of its rate. Stan has no name for it.
func GammaByScale() *Family { return &gammaByScale }

var invGamma = Family{
	Name: "inv_gamma", Params: []string{"shape", "scale"}, domains: []domain{positive, positive | implied}, support: aboveZero,
	density: func(b *expr.Builder, x node, p []node) node { return logInvGamma(b, x, p[0], p[1]) },
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		return gammaTail(b, p[1].Div(x), p[0], !upper)
	},
	sample: func(r *rand.Rand, p [3]float64) float64 { return p[1] / DrawGamma(r, p[0]) },
}

var invChiSquare = Family{
	Name: "inv_chi_square", Params: []string{"degrees of freedom"}, domains: []domain{positive}, support: aboveZero,
	density: func(b *expr.Builder, x node, p []node) node { return logInvGamma(b, x, p[0].Times(0.5), b.Real(0.5)) },
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		return gammaTail(b, x.Inv().Times(0.5), p[0].Times(0.5), !upper)
	},
	sample: func(r *rand.Rand, p [3]float64) float64 { return 0.5 / DrawGamma(r, p[0]/2) },
}

var scaledInvChiSquare = Family{
	Name: "scaled_inv_chi_square", Params: []string{"degrees of freedom", "scale"},
	domains: []domain{positive | implied, positive}, support: aboveZero,
	density: func(b *expr.Builder, x node, p []node) node {
		shape := p[0].Times(0.5)
		return logInvGamma(b, x, shape, shape.Mul(p[1].Square()))
	},
	tail: func(b *expr.Builder, x node, p []node, upper bool) node {
		shape := p[0].Times(0.5)
		return gammaTail(b, shape.Mul(p[1].Square()).Div(x), shape, !upper)
	},
	sample: func(r *rand.Rand, p [3]float64) float64 { return p[0] / 2 / DrawGamma(r, p[0]/2) * p[1] * p[1] },
}

func logGamma(b *expr.Builder, x, shape, rate node) node {
	return weighLog(shape.Plus(-1), x, x.Log()).Sub(rate.Mul(x)).Add(logGammaConstant(b, shape, rate))
}

func logInvGamma(b *expr.Builder, x, shape, scale node) node {
	return logGammaConstant(b, shape, scale).Sub(shape.Plus(1).Mul(x.Log())).Sub(scale.Mul(x.Inv()))
}

func logGammaConstant(b *expr.Builder, shape, rate node) node {
	return shape.Mul(rate.Log()).Sub(lgamma(b, shape))
}
