package element_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hunch/hunch/element"
)

func failure(ctx context.Context, terms ...element.Term) error {
	model, err := element.Prepare(ctx, terms...)
	if err == nil {
		_, err = model.Query(ctx)
	}
	return err
}

func TestMistakesAreErrorsWithTheirPlaces(t *testing.T) {
	var zero element.Element[bool]
	var self element.Element[bool]
	self = element.Not(element.Lazy(func() element.Element[bool] { return self }))
	die, x, shared := element.UniformInt(1, 6), element.Normal(0, 1), &struct{ n int }{}
	rows := element.Repeat(2, func(element.Element[int]) element.Element[float64] { return element.Normal(x, 1) })
	for _, c := range []struct {
		term element.Term
		want string
	}{
		{element.Not(zero), "zero Element"},
		{element.Is(zero, true), "zero Element"},
		{element.Set(zero, true), "zero Element"},
		{element.Chain(die, func(int) element.Element[bool] { return zero }), "returned a zero Element"},
		{element.Apply[int, int](die, nil), "function is nil"},
		{element.Where(die, nil), "function is nil"},
		{element.Flip(1.5), "parameter p of Bernoulli is 1.5"},
		{element.Normal(0, element.Sub(die, 1)), "parameter sd of Normal is 0"},
		{element.Select([]int{1, 2}, []float64{1}), "weights"},
		{element.OneOf[int](), "OneOf"},
		{element.From[int](nil), "distribution is nil"},
		{element.At(element.Inject(x, x), die), "is out of range for a length of 2"},
		{element.Repeat(-1, func(element.Element[int]) element.Element[int] { return die }), "size -1"},
		{element.Apply(die, func(n int) int { return []int{1, 2}[n] }), "panicked at "},
		{element.Chain(die, func(n int) element.Element[int] { return element.Constant(6 / (n - 3)) }), "divide by zero"},
		{element.Repeat(2, func(element.Element[int]) element.Element[int] { panic("no rows") }), "no rows"},
		{element.Apply(die, func(int) float64 { return rand.Float64() }), "two results"},
		{element.Chain(die, func(int) element.Element[bool] { return element.Flip(rand.Float64()) }), "two results"},
		{element.Chain(x, func(x float64) element.Element[float64] { return element.Normal(x+rand.Float64(), 1) }), "two results"},
		{element.Apply(element.Constant(shared), func(p *struct{ n int }) bool { p.n++; return true }), "changed what a pointer"},
		{element.Weigh(die, func(int) float64 { return -1 }), "a weight is -1"},
		{element.Is(x, math.NaN()), "NaN"},
		{element.Is(rows, []float64{1, 2, 3}), "not as many"},
		{element.Is(element.If(element.Flip(0.5), element.Abs(x), element.Normal(0, 1)), 1), "has no density"},
		{element.Set(element.At(rows, 1), 0), "cannot be set"},
		{element.Repeat(1<<40, func(element.Element[int]) element.Element[int] { return die }), "cannot have the size"},
		{element.Input[int](), "give it one with Set"},
		{element.And(element.Flip(0.5).Named("a"), element.Flip(0.5).Named("a")), `two elements have the name "a"`},
		{self, "needs its own value"},
	} {
		for _, more := range []element.Term{nil, opened(element.Constant(0))} {
			err := failure(t.Context(), c.term, more)
			if more != nil && c.want == "not as many" {
				continue // there the lengths are evidence like any other
			} else if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "errors_test.go:") {
				t.Errorf("open %v: wanted an error with %q and its place, but got %v", more != nil, c.want, err)
			}
		}
	}
}

func TestImpossibleEvidence(t *testing.T) {
	a := element.Flip(0.5)
	model, err := element.Prepare(t.Context(), a)
	if err != nil {
		t.Fatal(err)
	}
	for i, terms := range [][]element.Term{
		{element.Is(a, true), element.Is(a, false)},
		{element.Is(element.And(a, element.Not(a)), true)},
		{element.Is(element.UniformInt(1, 6), 7)},
		{element.Where(opened(a), func(bool) bool { return false })},
	} {
		if _, err := model.Query(t.Context(), terms...); !errors.Is(err, element.ErrImpossible) {
			t.Errorf("case %d gave %v", i, err)
		}
	}
}

func TestAnElementOutsideTheAnswerIsAnError(t *testing.T) {
	inner := element.Normal(0, 1)
	answer := query(t, element.If(element.Flip(0.5), inner, element.Constant(0.0)))
	if m := inner.In(answer); m.Err() == nil || !strings.Contains(m.Err().Error(), "not in the answer") || !math.IsNaN(m.Mean()) {
		t.Errorf("got %v, %v", m.Mean(), m.Err())
	}
}

func TestZeroValuesDoNotPanic(t *testing.T) {
	var model *element.Model
	if _, err := model.Query(t.Context()); err == nil {
		t.Error("a nil model answered")
	} else if _, err := element.Prepare(t.Context(), nil, element.Evidence{}, element.Option{}); err == nil {
		t.Error("nothing was prepared")
	}
	for _, answer := range []*element.Answer{nil, {}} {
		m := element.Flip(0.5).In(answer)
		lower, _ := m.Bounds(true)
		if _, err := m.Draws(); err == nil || !math.IsNaN(lower+m.Quantile(0.5)+m.SD()) || m.Mode() || answer.Exact() {
			t.Error("there is an answer")
		}
	}
}

func TestACancelledQueryStops(t *testing.T) {
	before := runtime.NumGoroutine()
	ctx, cancel := context.WithCancel(t.Context())
	var calls atomic.Int64
	x := element.Apply(element.Normal(0, 1), func(x float64) float64 {
		if calls.Add(1) == 5000 {
			cancel()
		}
		return x
	})
	model, err := element.Prepare(t.Context(), x, element.Method("mcmc"), element.Draws(10_000_000))
	if err != nil {
		t.Fatal(err)
	}
	answer, err := model.Query(ctx)
	if err == nil && (!answer.Interrupted() || answer.Trusted()) || err != nil && !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", answer.Problems(), err)
	}
	if calls.Load() > 10_000 || runtime.NumGoroutine() > before {
		t.Errorf("there were %d calls, and %d more goroutines are left", calls.Load(), runtime.NumGoroutine()-before)
	}
}

func TestAPanicInAnExpectationIsAnError(t *testing.T) {
	die := element.UniformInt(0, 3)
	m := die.In(query(t, die))
	if mean, err := m.Expectation(func(n int) float64 { return float64(n * n) }); err != nil || math.Abs(mean-3.5) > 1e-12 {
		t.Errorf("got %v, %v", mean, err)
	} else if _, err := m.Expectation(func(n int) float64 { return float64(6 / n) }); err == nil || !strings.Contains(err.Error(), "errors_test.go:") {
		t.Errorf("got %v", err)
	}
}
