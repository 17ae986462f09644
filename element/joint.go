package element

import (
	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/families/builtin"
	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/lang/function"
	"github.com/hunch/hunch/internal/lang/native"
)

// MultiNormalPrecision is a Gaussian vector, whose precision is the inverse of its covariance matrix.
func MultiNormalPrecision(mean Element[[]float64], precision Element[[][]float64]) Element[[]float64] {
	return drawBy[[]float64](&core.Host{Call: function.MultiNormalPrecision}, false, native.Caller(0), mean.used(), precision.used())
}

// Wishart is a positive definite matrix whose mean is freedom × scale. It is the conjugate prior of a precision.
func Wishart(freedom float64, scale [][]float64) Element[[][]float64] {
	law, err := function.MatrixLaw(builtin.NewWishart(freedom, scale))
	if err != nil {
		return fault[[][]float64](err.Error())
	}
	return drawFrom[[][]float64](false, native.Caller(0), &elements.Function{Call: func(*native.Converter, []core.Value) core.Value { return core.Of(law) }})
}

// drawBy is a draw from the law that a host makes of some elements' values, whose derivatives it keeps.
func drawBy[T any](host *core.Host, discrete bool, site native.Site, args ...*elements.Node) Element[T] {
	law := elements.Spec{Operation: elements.Builtin, Type: elements.LawType(), Value: core.Of(host), Args: args, Site: site}.Node()
	return made[T](elements.Spec{Operation: elements.Draw, Discrete: discrete, Args: []*elements.Node{law}, Site: site})
}

// OrderedProbit is a grade: how many of some rising cuts lie below a location plus standard normal noise.
func OrderedProbit[K ~int](location, firstCut Element[float64], moreCuts ...Element[float64]) Element[K] {
	numbers := Inject(append([]Element[float64]{location, firstCut}, moreCuts...)...) // one for each grade, as weights would be
	return drawBy[K](&core.Host{Call: function.OrderedProbit}, true, native.Caller(0), numbers.used())
}
