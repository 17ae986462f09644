package families

import (
	"math"
	"math/rand/v2"

	"github.com/hunch/hunch/internal/expr"
)

// The positive halves of two symmetric families, which are the usual priors of a scale. Stan writes them with a bound.

var halfNormal = Family{
	Name: "half_normal", Params: []string{"scale"}, domains: []domain{positive | implied}, support: fromZero,
	density: func(b *expr.Builder, x node, p []node) node { return logHalf(b, &normal, x, p[0]) },
	sample:  func(r *rand.Rand, p [3]float64) float64 { return drawHalf(r, &normal, p[0]) },
}

var halfCauchy = Family{
	Name: "half_cauchy", Params: []string{"scale"}, domains: []domain{positive | implied}, support: fromZero,
	density: func(b *expr.Builder, x node, p []node) node { return logHalf(b, &cauchy, x, p[0]) },
	sample:  func(r *rand.Rand, p [3]float64) float64 { return drawHalf(r, &cauchy, p[0]) },
}

func logHalf(b *expr.Builder, whole *Family, x, scale node) node {
	return whole.density(b, x, []node{b.Real(0), scale}).Plus(math.Ln2)
}

func drawHalf(r *rand.Rand, whole *Family, scale float64) float64 {
	return math.Abs(whole.sample(r, [3]float64{0, scale}))
}
