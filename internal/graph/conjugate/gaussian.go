package conjugate

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families"
	"github.com/hunch/hunch/internal/graph"
	"github.com/hunch/hunch/internal/graph/unroll"
	"github.com/hunch/hunch/internal/special"
)

// The algebra is dense, so beyond these sizes NUTS is the quicker.
const (
	mostCoordinates = 200
	mostOperations  = 1e8
)

// gaussian has the log density −|Ru + b|²/2 plus a constant, where R is upper triangular.
type gaussian struct {
	columns [][]float64 // of R, and then b
}

// gaussian solves a component whose factors are all normal, with known scales and linear in its coordinates.
func (c *component) gaussian() (Part, bool) {
	k, rows := len(c.coordinates), len(c.factors)
	if c.checks != nil || k > min(rows, mostCoordinates) || float64(rows*k*k) > mostOperations {
		return Part{}, false
	}
	g := gaussian{make([][]float64, k+1)}
	for j := range g.columns {
		g.columns[j] = make([]float64, rows)
	}
	var priors []int
	for row, factor := range c.factors {
		args, varying := constants(factor)
		if factor.Site.Family == nil || varying[len(varying)-1] > 1 {
			return Part{}, false
		}
		message := factor.Site.Family.Message(0, args)
		add := func(coordinate int, coefficient float64) {
			j, found := slices.BinarySearch(c.coordinates, coordinate)
			if !found {
				j = k
			}
			g.columns[j][row] += coefficient
		}
		weight := math.Sqrt(2 * message.Rate)
		if message.Class != families.NormalClass || !linear(factor.Args[0], weight, add) || len(factor.Args) > 1 && !linear(factor.Args[1], -weight, add) {
			return Part{}, false
		}
		if x := factor.Args[0]; x.IsCoordinate() {
			priors = append(priors, int(x.First))
		}
	}
	lengths := make([]float64, k)
	for j := range lengths {
		lengths[j] = floats.Norm(g.columns[j], 2)
	}
	graph.Triangularise(g.columns)
	for j := range g.columns {
		if g.columns[j] = slices.Clone(g.columns[j][:k]); j < k && !(math.Abs(g.columns[j][j]) > 1e-11*lengths[j]) {
			return Part{}, false // improper
		}
	}
	slices.Sort(priors)
	return Part{c.coordinates, slices.Equal(priors, c.coordinates), g}, true
}

// linear gives add each coordinate's coefficient in a multiple of a term, and the constant as coordinate −1.
// It reports false if the term is not linear.
func linear(t *unroll.Term, multiple float64, add func(coordinate int, coefficient float64)) bool {
	switch a, b := t.Args[0], t.Args[1]; t.Op {
	case expr.OpConst:
		add(-1, multiple*t.Value)
		return true
	case expr.OpLoad:
		add(int(t.First), multiple)
		return true
	case expr.OpNeg:
		return linear(a, -multiple, add)
	case expr.OpAdd:
		return linear(a, multiple, add) && linear(b, multiple, add)
	case expr.OpSub:
		return linear(a, multiple, add) && linear(b, -multiple, add)
	case expr.OpMul:
		if a.IsConst() {
			a, b = b, a
		}
		return b.IsConst() && linear(a, multiple*b.Value, add)
	case expr.OpDiv:
		return b.IsConst() && linear(a, multiple/b.Value, add)
	}
	return false
}

func (gaussian) Name() string { return "normal" }

// solve turns z into the u for which Ru + b = z.
func (g gaussian) solve(z []float64) {
	floats.Sub(z, g.columns[len(z)])
	for j := len(z) - 1; j >= 0; j-- {
		z[j] /= g.columns[j][j]
		floats.AddScaled(z[:j], -z[j], g.columns[j][:j])
	}
}

func (g gaussian) Draw(r *rand.Rand, point []float64) {
	for j := range point {
		point[j] = r.NormFloat64()
	}
	g.solve(point)
}

func (g gaussian) Centre() (point []float64, logDensity float64) {
	point = make([]float64, len(g.columns)-1)
	g.solve(point)
	for j := range point {
		logDensity += math.Log(math.Abs(g.columns[j][j])) - special.LogSqrt2Pi
	}
	return point, logDensity
}
