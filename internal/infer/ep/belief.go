package ep

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families/expo"
	"github.com/hunch/hunch/internal/form"
)

// belief says how a variable is approximated. A Real with one bound has a gamma distribution of its distance from that,
// and one with two has a Dirichlet distribution of its two distances, as shares.
type belief struct {
	family expo.Family // nil for a Gaussian
	at     int         // of its natural parameters in the state, or of the variable in its block
}

// frame gives a bounded Real as origin + unit·u, where u is in its family's own terms.
func frame(v *form.Variable) (origin, unit float64) {
	switch {
	case v.Kind != form.Real:
		return 0, 1
	case math.IsInf(v.Lo, -1):
		return v.Hi, -1
	case math.IsInf(v.Hi, 1):
		return v.Lo, 1
	}
	return v.Lo, v.Hi - v.Lo
}

func familyOf(v *form.Variable, counts int) expo.Family {
	switch {
	case v.Kind == form.Finite:
		return expo.Categorical(v.States())
	case v.Kind == form.Count:
		return expo.Categorical(counts)
	case v.Kind == form.Simplex:
		return expo.Dirichlet(v.Size)
	case v.Kind == form.Definite:
		return expo.Wishart(form.Order(int(v.Size)))
	case traitsOf(v) == unbounded:
		return nil
	case math.IsInf(v.Hi-v.Lo, 1):
		return expo.Gamma{}
	}
	return expo.Dirichlet(2)
}

func (g *graph) natural(variable int) []float64 {
	b := g.beliefs[variable]
	return g.state[b.at:][:b.family.Len()]
}

// logMass is the log normaliser of a member of a family, or NaN if it is improper.
func (g *graph) logMass(f expo.Family, natural []float64) float64 {
	return f.Expect(natural, g.room.take(f.Len()))
}

// place writes a bounded variable to a point, given its value in its family's terms.
func place(v *form.Variable, u, point []float64) {
	origin, unit := frame(v)
	for k := range v.Size {
		point[v.First+k] = origin + unit*u[k]
	}
}

// elements is the length of a value of a gamma or a Dirichlet family.
func elements(f expo.Family) int {
	if shares, ok := f.(expo.Dirichlet); ok {
		return int(shares)
	}
	return 1
}

// coordinates is the dimension of such a value.
func coordinates(f expo.Family) int { return max(elements(f)-1, 1) }

// moments fills the mean of each element of such a value, and then the mean of each square.
func moments(f expo.Family, natural, into []float64) {
	n := elements(f)
	total := floats.Sum(natural) + float64(n)
	next := total + 1
	if _, ok := f.(expo.Gamma); ok {
		total, next = -natural[1], -natural[1]
	}
	for k := range n {
		into[k] = (natural[k] + 1) / total
		into[n+k] = into[k] * (natural[k] + 2) / next
	}
}

// match is the inverse of moments. A Dirichlet takes the means, and the sum of the variances.
func match(f expo.Family, moments, natural []float64) {
	n := elements(f)
	means, squares := moments[:n], floats.Sum(moments[n:2*n])
	variance := squares - floats.Dot(means, means)
	total := (1 - squares) / variance
	if _, ok := f.(expo.Gamma); ok {
		total = means[0] / variance
		natural[1] = -total
	}
	for k, mean := range means {
		natural[k] = mean*total - 1
	}
}

// chart gives the centre and the scale of a belief in each of its coordinates: a log, or the log odds of breaking a stick.
func chart(f expo.Family, natural, centres, scales []float64) {
	spread := func(shape float64) float64 { return (1 + 0.5/shape) / shape }
	if _, ok := f.(expo.Gamma); ok {
		centres[0], scales[0] = math.Log(-(natural[0]+1)/natural[1]), math.Sqrt(spread(natural[0]+1))
		return
	}
	rest := natural[len(natural)-1] + 1
	for k := len(natural) - 2; k >= 0; k-- {
		shape := natural[k] + 1
		centres[k], scales[k] = math.Log(shape/rest), math.Sqrt(spread(shape)+spread(rest))
		rest += shape
	}
}

// locate fills the value at some coordinates, and returns the log of their density under a member, without its normaliser.
func locate(f expo.Family, natural, y, u []float64) (logDensity float64) {
	if _, ok := f.(expo.Gamma); ok {
		u[0] = math.Exp(y[0])
		return (natural[0]+1)*y[0] + natural[1]*u[0]
	}
	logRest := 0.0
	for k, odds := range y {
		logRest -= expr.Eval(expr.OpLog1pExp, odds, 0, 0)
		u[k], logDensity = math.Exp(logRest+odds), logDensity+(natural[k]+1)*(logRest+odds)
	}
	u[len(y)] = math.Exp(logRest)
	return logDensity + (natural[len(y)]+1)*logRest
}
