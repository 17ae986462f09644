package families

import (
	"slices"

	"github.com/hunch/hunch/internal/expr"
)

// Within writes whether x lies between the ends of the support.
func (f *Family) Within(b *expr.Builder, x *expr.Node, p []*expr.Node) *expr.Node {
	lo, hi := f.support.bounds(b, p)
	return f.support.contains(b, x, lo, hi)
}

// LocationScale returns the places among the parameters of a location and a scale, if the family has both.
func (f *Family) LocationScale() (location, scale int, ok bool) {
	location, scale = slices.Index(f.Params, "location"), slices.Index(f.Params, "scale")
	return location, scale, location >= 0 && scale >= 0
}

// Class is a set of densities of a value t that is closed under multiplication.
type Class uint8

// The classes, and the logs of their members up to a constant.
const (
	NoClass     Class = iota
	BetaClass         // Log·log t + LogRest·log(1 − t), for t between 0 and 1
	GammaClass        // Log·log t − Rate·t^Power, for t above 0
	NormalClass       // −Rate·(t − Mean)²
)

// Message is a density as a function of one of its arguments. The coefficients of the messages about one
// value add up.
type Message struct {
	Class                           Class
	Log, LogRest, Rate, Power, Mean float64
}

// Message gives the density as a function of argument k, where the arguments are the value and then the
// parameters. The class does not depend on their values, except that only the standard uniform has one.
func (f *Family) Message(k int, args [4]float64) Message {
	x, a, b := args[0], args[1], args[2]
	unit := func(log, rest float64) Message { return Message{Class: BetaClass, Log: log, LogRest: rest} }
	positive := func(log, rate, power float64) Message {
		return Message{Class: GammaClass, Log: log, Rate: rate, Power: power}
	}
	bell := func(mean, sd float64) Message { return Message{Class: NormalClass, Rate: 0.5 / (sd * sd), Mean: mean} }
	type argument struct {
		family *Family
		k      int
	}
	switch (argument{f, k}) {
	case argument{&beta, 0}:
		return unit(a-1, b-1)
	case argument{&betaProportion, 0}:
		return unit(a*b-1, (1-a)*b-1)
	case argument{&uniform, 0}:
		if a == 0 && b == 1 {
			return unit(0, 0)
		}
	case argument{&bernoulli, 1}:
		return unit(x, 1-x)
	case argument{&binomial, 2}:
		return unit(x, a-x)
	case argument{&gamma, 0}:
		return positive(a-1, b, 1)
	case argument{&gammaByScale, 0}:
		return positive(a-1, 1/b, 1)
	case argument{&gammaByScale, 2}:
		return positive(-a, x, -1)
	case argument{&invGamma, 2}:
		return positive(a, 1/x, 1)
	case argument{&gamma, 2}:
		return positive(a, x, 1)
	case argument{&exponential, 0}:
		return positive(0, a, 1)
	case argument{&exponential, 1}:
		return positive(1, x, 1)
	case argument{&chiSquare, 0}:
		return positive(a/2-1, 0.5, 1)
	case argument{&poisson, 1}:
		return positive(x, 1, 1)
	case argument{&invGamma, 0}:
		return positive(-a-1, b, -1)
	case argument{&scaledInvChiSquare, 0}:
		return positive(-a/2-1, a*b*b/2, -1)
	case argument{&normal, 2}:
		return positive(-1, (x-a)*(x-a)/2, -2)
	case argument{&normal, 0}:
		return bell(a, b)
	case argument{&normal, 1}:
		return bell(x, b)
	case argument{&stdNormal, 0}:
		return bell(0, 1)
	}
	return Message{}
}
