package element_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/hunch/hunch/dist"
	"github.com/hunch/hunch/element"
)

const badRow = 5

// columnWith has one bad value among good ones.
func columnWith(rows int, bad float64) []float64 {
	xs := make([]float64, rows)
	for i := range xs {
		xs[i] = float64(1 + i%3)
	}
	xs[badRow] = bad
	return xs
}

// lineNote keeps the place of the last call of mark.
type lineNote string

func mark[T any](note *lineNote, e element.Element[T]) element.Element[T] {
	_, _, line, _ := runtime.Caller(1)
	*note = lineNote(fmt.Sprint("rows_test.go:", line))
	return e
}

func wantError(t *testing.T, err error, impossible bool, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("wanted an error with %q", parts)
	} else if errors.Is(err, element.ErrImpossible) != impossible {
		t.Errorf("being ErrImpossible should be %v for: %v", impossible, err)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("wanted %q in: %v", part, err)
		}
	}
	for _, advice := range []string{"declare", "never assigned", "the data for", "at the model"} {
		if strings.Contains(err.Error(), advice) {
			t.Errorf("did not want %q in: %v", advice, err)
		}
	}
}

func TestABadRowOfAGoLoopIsNamed(t *testing.T) {
	var at lineNote
	a, s := element.Normal(0, 1), element.HalfNormal(1)
	four := element.Repeat(4, func(element.Element[int]) number { return element.Normal(a, 1) })
	poisson := func(rate float64) dist.Distribution[int] { return dist.Poisson(rate) }
	listed := element.Inject(a, s, a, s)
	for _, c := range []struct {
		bad        float64
		row        func(x float64) element.Evidence
		want       string
		impossible bool
	}{
		{math.NaN(), func(x float64) element.Evidence {
			return element.Is(mark(&at, element.Normal(element.Mul(a, x), s)), 1)
		}, "mean of Normal is NaN, but it must be finite\n  It comes from a number in the data", false},
		{math.Inf(1), func(x float64) element.Evidence {
			return element.Is(mark(&at, element.Normal(element.Mul(s, x), s)), 1)
		}, "mean of Normal is +Inf", false},
		{-1, func(x float64) element.Evidence { return element.Is(mark(&at, element.Normal(a, x)), 1) }, "sd of Normal is -1,", false},
		{-1, func(x float64) element.Evidence {
			return element.Is(element.Normal(mark(&at, element.Normal(a, element.Mul(s, x))), 1), 1)
		}, "in every run that was tried", false},
		{4, func(x float64) element.Evidence {
			return element.Is(element.Normal(mark(&at, element.At(four, int(x))), 1), 1)
		}, "index 4 is out of range", false},
		{4, func(x float64) element.Evidence {
			return element.Is(element.Normal(mark(&at, element.At(listed, int(x))), 1), 1)
		}, "index 4 is out of range", false},
		{-1, func(x float64) element.Evidence { return element.Is(mark(&at, element.PoissonLog(a)), int(x)) }, "value -1 is below 0", true},
		{9, func(x float64) element.Evidence { return element.Is(mark(&at, element.BinomialLogit(5, a)), int(x)) }, "value 9 is above 5", true},
		{math.Inf(1), func(x float64) element.Evidence { return element.Is(mark(&at, element.Normal(a, s)), x) }, "is not finite", true},
		{math.NaN(), func(x float64) element.Evidence { return element.Is(mark(&at, element.Normal(a, s)), x) }, "value is NaN", false},
		{0, func(x float64) element.Evidence { return element.Is(mark(&at, element.LogNormal(a, s)), x) }, "value 0 has the log density -Inf", false},
		{math.NaN(), func(x float64) element.Evidence {
			return element.Is(mark(&at, element.Add(a, element.Normal(0, 1))), x)
		}, "value is NaN", false},
		{7, func(x float64) element.Evidence { return element.Is(mark(&at, element.UniformInt(1, 6)), int(x)) }, "value 7 is above 6", true},
		{7, func(x float64) element.Evidence { return element.Is(mark(&at, element.OneOf(1, 2, 3)), int(x)) }, "value 7 is not one", true},
		{-7, func(x float64) element.Evidence { return element.Is(mark(&at, element.Exp(element.Normal(a, 1))), x) }, "value -7 is negative", true},
		{-1, func(x float64) element.Evidence {
			return element.Is(mark(&at, element.Poisson(element.If(element.Flip(0.5), s, element.Exp(a)))), int(x))
		}, "value -1 is below 0", true},
		{-1, func(x float64) element.Evidence {
			return element.Is(mark(&at, element.Given(element.OneOf(1.0), poisson)), int(x))
		}, "value -1 is below 0", true},
	} {
		for _, rows := range []int{7, 20} {
			t.Run(fmt.Sprint(c.want, rows), func(t *testing.T) {
				var seen []element.Evidence
				for _, x := range columnWith(rows, c.bad) {
					seen = append(seen, c.row(x))
				}
				wantError(t, failure(t.Context(), element.All(seen)), c.impossible, fmt.Sprintf("%s: row 5 (of 0 to %d): ", at, rows-1), c.want)
			})
		}
	}
}

func TestANaNIsTracedToItsArithmetic(t *testing.T) {
	for _, rows := range []int{7, 20} {
		var logAt, drawAt lineNote
		var seen []element.Evidence
		a := element.Normal(0, 1)
		for i, x := range columnWith(rows, -1) {
			shift := mark(&logAt, element.Log(x))
			y := mark(&drawAt, element.Normal(element.Add(a, shift), 1))
			seen = append(seen, element.Is(y.Named(fmt.Sprint("y", i)), 1))
		}
		wantError(t, failure(t.Context(), element.All(seen)), false, string(drawAt)+`: element "y5", row 5 `, "It comes from Log(-1), at ", string(logAt)+".")
	}
}

func TestABadItemOfACollectionIsNamed(t *testing.T) {
	var at lineNote
	a, xs := element.Normal(0, 1), element.Input[[]float64]()
	ys := element.Map(xs, func(x number) number { return mark(&at, element.Normal(element.Mul(a, x), 1)) }).Named("ys")
	model := ok(element.Prepare(t.Context(), a))
	good, bad := columnWith(20, 1), columnWith(20, math.NaN())
	_, err := model.Query(t.Context(), element.Set(xs, bad), element.Is(ys, good))
	wantError(t, err, false, string(at)+`: element "ys", index 5: the parameter mean of Normal is NaN`)
	_, err = model.Query(t.Context(), element.Set(xs, good), element.Is(ys, bad))
	wantError(t, err, false, string(at)+`: element "ys", index 5: an observed value is NaN`)

	grid := element.Repeat(2, func(element.Element[int]) element.Element[[]int] {
		return element.Repeat(3, func(element.Element[int]) element.Element[int] { return mark(&at, element.PoissonLog(a)) })
	})
	_, err = model.Query(t.Context(), element.Is(grid, [][]int{{1, 1, 1}, {1, 1, -2}}))
	wantError(t, err, true, string(at)+": index 1, index 2: ", "-2")

	shared := mark(&at, element.Normal(a, -1))
	_, err = model.Query(t.Context(), element.Is(element.Repeat(20, func(element.Element[int]) number { return element.Normal(shared, 1) }), good))
	wantError(t, err, false, string(at)+": the parameter sd")
}

func TestACaseThatOtherRunsAvoidIsNotBlamed(t *testing.T) {
	count := element.If(element.Flip(0.99), element.Poisson(1), element.UniformInt(-1, 1))
	err := failure(t.Context(), element.Is(count, -1), element.Weigh(count, func(int) float64 { return -1 }))
	wantError(t, err, false, "a weight is -1")
}

func TestAFailureOfNoOneRowHasNoAdviceForStan(t *testing.T) {
	width := element.Uniform(0, 1)
	err := failure(t.Context(), element.Is(element.Uniform(0, width), 0.5), element.Is(element.Uniform(element.Mul(width, 2), 3), 0.9))
	wantError(t, err, false, "no starting point")
}
