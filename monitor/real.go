package monitor

import (
	"errors"
	"math/rand/v2"

	"github.com/hunch/hunch/dist"
	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
)

// Real is a number that may be Gaussian. Its methods keep it so, but for Float. The zero Real is 0.
type Real struct {
	number float64
	step   *Step // nil if it is known
	run    int64
	slot   int32
}

// Known returns a constant.
func Known(x float64) Real { return Real{number: x} }

func (s *Step) real(v core.Value) Real {
	if v.Slot == 0 {
		return Known(v.Number)
	}
	return Real{v.Number, s, s.run, v.Slot}
}

func (x Real) value() core.Value {
	if x.step != nil && x.run != x.step.run {
		panic(mistake{errors.New("a Real is used outside the call that made it; keep it in a node's state")})
	}
	return core.Taped(x.number, x.slot)
}

func (x Real) apply(op expr.Op, y Real, result float64) Real {
	s := x.step
	if s == nil {
		if s = y.step; s == nil {
			return Known(result)
		}
	}
	s.args, s.slots = [2]float64{x.number, y.number}, [2]int32{x.value().Slot, y.value().Slot}
	return s.real(core.Taped(result, s.follower.Apply(op, s.args[:], s.slots[:])))
}

// Add returns x + y.
func (x Real) Add(y Real) Real { return x.apply(expr.OpAdd, y, x.number+y.number) }

// Sub returns x − y.
func (x Real) Sub(y Real) Real { return x.apply(expr.OpSub, y, x.number-y.number) }

// Plus returns x + c.
func (x Real) Plus(c float64) Real { return x.Add(Known(c)) }

// Times returns c·x.
func (x Real) Times(c float64) Real { return x.apply(expr.OpMul, Known(c), x.number*c) }

// Float returns a value for any other use. If the number is Gaussian, that is a draw, and the filter needs particles.
func (x Real) Float() float64 {
	if x.step != nil {
		x.step.follower.Inspect(x.value().Slot)
	}
	return x.number
}

// Normal is the distribution of a sensor's reading whose mean may be Gaussian.
func Normal(mean Real, sd float64) dist.Distribution[float64] { return normal{mean, sd} }

type normal struct {
	mean Real
	sd   float64
}

func (d normal) Sample(r *rand.Rand) float64 { return dist.Normal(d.mean.Float(), d.sd).Sample(r) }

func (d normal) LogDensity(x float64) float64 { return dist.Normal(d.mean.Float(), d.sd).LogDensity(x) }

// Normals is [Normal] for several numbers. Noise that they share is a [Step.Normal] in their means.
func Normals(means []Real, sd float64) dist.Distribution[[]float64] {
	all := make(normals, len(means))
	for i, mean := range means {
		all[i] = normal{mean, sd}
	}
	return all
}

type normals []normal

func (d normals) Sample(r *rand.Rand) []float64 {
	x := make([]float64, len(d))
	for i := range d {
		x[i] = d[i].Sample(r)
	}
	return x
}

func (d normals) LogDensity(x []float64) (sum float64) {
	for i := range d {
		sum += d[i].LogDensity(x[i])
	}
	return sum
}
