package plan

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/view"
	"github.com/hunch/hunch/internal/vm"
)

// parameterLaw is the view.Law of a choice, given its limits.
type parameterLaw struct {
	*parameterChoice
	limits vm.Limits
	runner *parameterRunner
}

func (*parameterLaw) Flat() bool { return true }

func (l *parameterLaw) Bounds() (lo, hi float64) { return l.limits.Lower, l.limits.Upper }

func (l *parameterLaw) Kind() view.Kind {
	switch {
	case l.Variable.Elem != expr.Real:
		return view.Finite
	case len(l.shape) > 0:
		return view.Smooth
	}
	return view.Continuous
}

func (l *parameterLaw) Support(outcomes []view.Outcome) []view.Outcome {
	for n := math.Ceil(l.limits.Lower); n <= l.limits.Upper; n++ {
		outcomes = append(outcomes, view.Outcome{Value: core.Scalar(expr.Int, n)})
	}
	return outcomes
}

// Draw starts as the sampler does.
func (l *parameterLaw) Draw(r *rand.Rand) core.Value {
	if l.Kind() == view.Finite {
		lowest := math.Ceil(l.limits.Lower)
		return core.Scalar(expr.Int, lowest+float64(r.IntN(max(int(l.limits.Upper-lowest)+1, 1))))
	}
	point := make([]float64, l.freeSize)
	for i := range point {
		point[i] = 4*r.Float64() - 2
	}
	return l.at(point)
}

func (l *parameterLaw) Adopt(v core.Value) (core.Value, float64) {
	r, valid := l.runner, false
	if v.Scalar && l.Kind() == view.Finite {
		v.Type = expr.Int // a Boolean will do
	}
	if r.numbers, valid = flatten(r.numbers[:0], v, l.shape); valid && len(l.shape) > 0 {
		_, valid = l.transform(l.Unconstrain, r.numbers, l.shape)
	} else if valid {
		v = core.Scalar(l.Variable.Elem, v.Number)
		valid = l.limits.Lower <= v.Number && v.Number <= l.limits.Upper && (l.Kind() != view.Finite || v.Number == math.Trunc(v.Number))
	}
	if !valid {
		return v, math.Inf(-1)
	}
	return v, 0
}

// at returns the value at some coordinates. Where there is none, it gives one that Adopt refuses.
func (l *parameterLaw) at(point []float64) core.Value {
	numbers, possible := l.transform(l.Constrain, point, []int{len(point)}[:min(len(l.shape), 1)])
	if !possible {
		numbers = slices.Repeat([]float64{math.NaN()}, l.size)
	}
	return nested(expr.Real, l.shape, numbers)
}

// coordinates returns those of a value that has been adopted. One on a bound is taken as just inside it.
func (l *parameterLaw) coordinates(v core.Value) []float64 {
	const far = 40
	r := l.runner
	r.numbers, _ = flatten(r.numbers[:0], v, l.shape)
	point, possible := l.transform(l.Unconstrain, r.numbers, l.shape)
	if !possible {
		return make([]float64, l.freeSize)
	}
	for i, y := range point {
		if math.IsInf(y, 0) {
			point[i] = math.Copysign(far, y)
		}
	}
	return point
}

// transform applies a Constrain or an Unconstrain, or nothing if that is nil. The result lasts until the law's next call.
func (l *parameterLaw) transform(f *core.Lambda, numbers []float64, shape []int) (_ []float64, possible bool) {
	if f == nil {
		return numbers, true
	}
	r := l.runner
	var given core.Value
	if len(shape) == 0 {
		given = core.Real(numbers[0])
	} else {
		given = core.Of(core.NewTensor(expr.Real, shape, numbers))
	}
	v, possible, err := r.walker.Transform(r.ctx, f, given, l.limits)
	r.failure = cmp.Or(r.failure, err)
	if t, ok := v.Object.(*core.Tensor); ok {
		return t.Elements(), possible
	}
	r.number[0] = v.Number
	return r.number[:], possible
}
