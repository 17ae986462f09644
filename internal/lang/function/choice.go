package function

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/families/builtin"
	"github.com/hunch/hunch/internal/view"
)

// law is the valid distribution of a choice. It is a view.Law, and view.Curved.
type law struct {
	member builtin.Member
	other  core.Law // in place of that, unless it is nil
}

func (*law) Flat() bool { return false }

func (l *law) Kind() view.Kind {
	switch l.other.(type) {
	case nil:
	case *bounded:
		return view.Continuous
	case core.Finite:
		return view.Finite
	case core.Smooth:
		return view.Smooth
	default:
		return view.Opaque
	}
	switch form := l.member.Form(); {
	case !form.Family.Discrete:
		return view.Continuous
	case form.Bounded():
		return view.Finite
	}
	return view.Countable
}

// dimension is the number of coordinates, or 0 if the choice is not Real.
func (l *law) dimension() int {
	if l.other == nil && !l.member.Form().Family.Discrete {
		return 1
	} else if smooth, is := l.other.(core.Smooth); is {
		return smooth.Dimension()
	}
	return 0
}

func (l *law) value(x float64) core.Value {
	if l.member.Form().Spelling.Boolean {
		return core.Bool(x == 1)
	}
	return core.Real(x)
}

func (l *law) Draw(r *rand.Rand) core.Value {
	if l.other != nil {
		return l.other.Draw(nil, r)
	}
	return l.value(l.member.Draw(r))
}

func (l *law) Adopt(v core.Value) (core.Value, float64) {
	if l.other != nil {
		return v, l.other.Score(nil, v).Number
	} else if !v.Scalar || v.IsNumber() == l.member.Form().Spelling.Boolean || math.IsNaN(v.Number) {
		return v, math.Inf(-1)
	}
	return l.value(v.Number), l.member.Score(v.Number)
}

// Size implements view.Sized.
func (l *law) Size() int {
	if finite, is := l.other.(core.Finite); is {
		return finite.Len(nil)
	}
	lo, hi := l.member.Bounds()
	return int(min(hi-lo+1, math.MaxInt32))
}

func (l *law) Support(outcomes []view.Outcome) []view.Outcome {
	add := func(v core.Value, score float64) {
		if score > math.Inf(-1) {
			outcomes = append(outcomes, view.Outcome{Value: v, Score: score})
		}
	}
	if finite, is := l.other.(core.Finite); is {
		for i := range finite.Len(nil) {
			add(finite.At(nil, i))
		}
		return outcomes
	}
	lo, hi := l.member.Bounds()
	if hi-lo > core.MaxItems {
		fail(nil, errors.New("this choice has too many values to list"))
	}
	for x := lo; x <= hi; x++ {
		add(l.value(x), l.member.Score(x))
	}
	return outcomes
}

func (l *law) Bounds() (lo, hi float64) {
	if b, is := l.other.(*bounded); is {
		return b.Lo, b.Hi
	}
	return l.member.Bounds()
}

func (l *law) Coordinates(v core.Value, point []float64) []float64 {
	return l.other.(core.Smooth).Coordinates(nil, v, point)
}

// Constrain serves a Continuous choice too.
func (l *law) Constrain(point []float64) (v core.Value, logJacobian float64, rest []float64) {
	if smooth, is := l.other.(core.Smooth); is {
		n := smooth.Dimension()
		v, stretch := smooth.Constrain(nil, builtin.Reals(point[:n]))
		return v, stretch.Number, point[n:]
	}
	lo, hi := l.member.Bounds()
	x, logJacobian := builtin.Interval{Lo: lo, Hi: hi}.At(point[0])
	return core.Real(x), logJacobian, point[1:]
}
