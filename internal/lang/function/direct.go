package function

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/families/builtin"
	"github.com/hunch/hunch/internal/lang/native"
	"github.com/hunch/hunch/internal/view"
)

// Direct calls functions on the calling goroutine, and has a view.Handler answer them.
type Direct struct {
	caller
	asked  view.Handler
	ctx    context.Context
	lookAt func() error
	f      func(*Run) // of a view.Runner
}

// NewDirect returns one for functions that are not models, such as proposals. An error with no place has the name.
func NewDirect(name string) *Direct {
	return newDirect(&session{places: native.NewPlaces(name), terms: &terms{wanted: []string{}}}, nil)
}

func newDirect(s *session, f func(*Run)) *Direct {
	d := &Direct{caller: caller{session: s}, f: f}
	d.handler, s.byValue = (*answerer)(d), true
	d.lookAt = func() error { return d.ctx.Err() }
	return d
}

// Call runs a function until it returns or the handler stops it. Calls of one Direct may not nest.
func (d *Direct) Call(ctx context.Context, h view.Handler, f func(*Run)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	d.asked, d.watch = h, watch{given: view.Given(ctx), look: d.lookAt}
	d.ctx = ctx
	defer d.misuse.Store(nil)
	if err := d.call(f); !errors.Is(err, errStopped) {
		return err
	}
	return nil
}

// Rejected reports whether the last error was an invalid parameter or weight, as a gradient method may cause.
func (d *Direct) Rejected() bool { return d.rejected }

// Run implements view.Runner.
func (d *Direct) Run(ctx context.Context, h view.Handler) error { return d.Call(ctx, h, d.f) }

// Result implements view.Runner.
func (d *Direct) Result(context.Context, *rand.Rand) (core.Value, error) { return d.result(), nil }

type answerer Direct

func (a *answerer) choose(s *site, l *law) (core.Value, error) {
	if v, ok := a.asked.Choose(s.name, l); ok {
		return v, nil
	}
	return core.Value{}, errStopped
}

func (a *answerer) weigh(logWeight float64) error {
	if a.asked.Weigh(logWeight) && logWeight > math.Inf(-1) {
		return nil
	}
	return errStopped
}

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
