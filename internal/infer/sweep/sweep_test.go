package sweep

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families"
	"github.com/hunch/hunch/internal/form"
)

func begin(t *testing.T, f *form.Form, seed uint64, count, threads int, look func(*Plan)) *Chains {
	plan, err := Prepare(t.Context(), f)
	if err != nil {
		t.Fatal(err)
	} else if look != nil {
		look(plan)
	}
	chains, err := plan.Start(t.Context(), count, threads, seed)
	if err != nil {
		t.Fatal(err)
	}
	advance(t, chains, 30, nil)
	return chains
}

func advance(t *testing.T, chains *Chains, sweeps int, keep Keep) {
	if err := chains.Advance(t.Context(), sweeps, keep); err != nil {
		t.Fatal(err)
	}
}

type law interface {
	Mean() float64
	Variance() float64
	CDF(float64) float64
}

// expect compares the mean, the variance and both tails of an element's nearly independent draws with a law's.
func expect(t *testing.T, f *form.Form, element int, want law) {
	t.Helper()
	const draws, tail = 20_000, 0.01
	var xs, squares, low, high []float64
	advance(t, begin(t, f, 1, 1, 1, nil), 2*draws, func(_ int, s State) { xs = append(xs, s.Point()[element]) })
	for i := range draws {
		x := xs[2*i]
		xs[i], squares = x, append(squares, (x-want.Mean())*(x-want.Mean()))
		low, high = append(low, expr.Eval(expr.OpLess, want.CDF(x), tail, 0)), append(high, expr.Eval(expr.OpLess, 1-tail, want.CDF(x), 0))
	}
	for i, column := range [][]float64{xs[:draws], squares, low, high} {
		right := []float64{want.Mean(), want.Variance(), tail, tail}[i]
		if mean, sd := stat.MeanStdDev(column, nil); !(math.Abs(mean-right) < 4*sd/math.Sqrt(draws)) {
			t.Errorf("the %s is %.12g, not %.12g", []string{"mean", "variance", "lower tail", "upper tail"}[i], mean, right)
		}
	}
}

func (w *world) weigh(name string, args ...term) {
	w.Weigh(w.Score(form.Law{Family: families.Any(name)}, args...), 1, form.True)
}

func TestAMeanAndAVarianceFarFromZero(t *testing.T) {
	const n, far = 12, 1e9
	w := newWorld(1)
	mean, variance := w.Add(anywhere), w.Add(above0)
	w.Weigh(w.Apply(expr.OpLog, variance), -1, form.True)
	var ys []float64
	for range n {
		ys = append(ys, far+w.r.NormFloat64())
		w.weigh("normal", w.k(ys[len(ys)-1]), mean, w.root(variance))
	}
	centre, spread := stat.MeanVariance(ys, nil)
	expect(t, w.Form, 0, distuv.StudentsT{Mu: centre, Sigma: math.Sqrt(spread / n), Nu: n - 1})
	expect(t, w.Form, 1, distuv.InverseGamma{Alpha: (n - 1) / 2.0, Beta: (n - 1) * spread / 2})
}

func TestALongWalkIsOneBlock(t *testing.T) {
	w := newWorld(1)
	x := form.False
	for range 100 {
		x = w.normal(x, form.True)
	}
	w.weigh("normal", w.k(20), x, w.k(10))
	expect(t, w.Form, 49, distuv.Normal{Mu: 5, Sigma: math.Sqrt(50 - 50*50/200.0)})
}

func TestSliceStepsHaveTheRightTails(t *testing.T) {
	w := newWorld(1)
	w.draw(above0, "weibull", w.k(1.5), w.k(30))
	w.draw(anywhere, "gumbel", w.k(100), w.k(0.01))
	expect(t, w.Form, 0, distuv.Weibull{K: 1.5, Lambda: 30})
	expect(t, w.Form, 1, distuv.GumbelRight{Mu: 100, Beta: 0.01})
}

func TestThreadsChangeNothing(t *testing.T) {
	for _, m := range models {
		w := newWorld(1)
		m.build(w)
		var runs [2][4][]float64
		for i := range runs {
			advance(t, begin(t, w.Form, 7, 4, 1+2*i, nil), 5, func(chain int, s State) { runs[i][chain] = append(runs[i][chain], s.Point()...) })
		}
		if !slices.EqualFunc(runs[0][:], runs[1][:], slices.Equal) || slices.Equal(runs[0][0], runs[0][1]) {
			t.Errorf("%s: the chains depend on the threads, or are the same", m.name)
		}
	}
}

func TestAStartMeetsManyConditions(t *testing.T) {
	w := newWorld(1)
	for range 40 {
		w.Require(w.Apply(expr.OpLess, w.normal(w.k(0), w.k(1)), w.normal(w.k(0), w.k(1))), form.True)
	}
	advance(t, begin(t, w.Form, 1, 1, 1, nil), 1, func(_ int, s State) {
		if math.IsInf(s.LogDensity(), 0) {
			t.Error("the point is impossible")
		}
	})
	x := w.normal(w.k(0), w.k(1))
	w.Require(w.Apply(expr.OpLess, w.mul(x, x), w.Apply(expr.OpAdd, x, w.k(-1))), form.True)
	plan, _ := Prepare(t.Context(), w.Form)
	if _, err := plan.Start(t.Context(), 1, 1, 1); err == nil || !strings.Contains(err.Error(), "no point at which this is possible") {
		t.Errorf("the error is %v", err)
	}
}

func TestChainsObeyTheirContext(t *testing.T) {
	w := newWorld(1)
	regression(w)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := begin(t, w.Form, 1, 2, 2, nil).Advance(ctx, math.MaxInt, func(int, State) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}
