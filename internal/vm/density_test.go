package vm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families"
	"github.com/hunch/hunch/internal/view"
)

// evaluateAt returns the log density and its gradient at a point, computed in one lane.
func evaluateAt(t *testing.T, e view.Evaluator, point []float64) (float64, []float64) {
	t.Helper()
	const lane = 5
	for i, coordinate := range point {
		e.Position()[i*view.Lanes+lane] = coordinate
	}
	if err := e.Evaluate(t.Context(), 1<<lane); err != nil {
		t.Fatal(err)
	}
	gradient := make([]float64, len(point))
	for i := range gradient {
		gradient[i] = e.Gradient()[i*view.Lanes+lane]
	}
	return e.LogDensity()[lane], gradient
}

func checkGradient(t *testing.T, p *core.Program, point ...float64) {
	t.Helper()
	const h = 1e-6
	e := bind(t, p).Density().NewEvaluator(1)
	_, gradient := evaluateAt(t, e, point)
	for i, got := range gradient {
		moved := slices.Clone(point)
		moved[i] = point[i] + h
		above, _ := evaluateAt(t, e, moved)
		moved[i] = point[i] - h
		below, _ := evaluateAt(t, e, moved)
		if want := (above - below) / (2 * h); !(math.Abs(got-want) <= 1e-6*max(1, math.Abs(want))) {
			t.Errorf("derivative %d is %v, want %v", i, got, want)
		}
	}
}

func TestTapeAgreesWithFiniteDifferences(t *testing.T) {
	theta, a, b, f, i := local("theta"), local("a"), local("b"), local("f"), local("i")
	p := func(k int) core.Expr { return at(theta, k) }
	for _, o := range []expr.Op{
		expr.OpNeg, expr.OpAdd, expr.OpSub, expr.OpMul, expr.OpDiv, expr.OpAbs, expr.OpMin, expr.OpMax, expr.OpSelect,
		expr.OpToReal, expr.OpToInt, expr.OpFloor, expr.OpLess, expr.OpWeigh, expr.OpSqrt, expr.OpExp, expr.OpLog,
		expr.OpLogAddExp, expr.OpPow, expr.OpTanh, expr.OpLgamma,
	} {
		t.Run(o.String(), func(t *testing.T) {
			checkGradient(t, modelOf(theta, 3, factor(mul(p(1), op(o, []term{p(1), p(2), p(3)}[:o.Arity()]...)))), 0.7, 1.3, 0.4)
		})
	}
	for name, body := range map[string]core.Expr{
		"observe":              do(observe(normal(p(1), p(2)), p(3)), observe(normal(0, p(2)), 2), observe(normal(p(3), 1), p(3))),
		"held":                 do(let(a, normal(p(1), p(2))), factor(mul(p(3), score(a, p(3))))),
		"weight so far":        do(factor(mul(p(1), p(2))), let(a, &core.Weight{}), factor(p(3)), factor(mul(a, &core.Weight{}))),
		"unused infinity":      do(op(expr.OpLog, sub(p(1), p(1))), factor(op(expr.OpSelect, 1, p(2), op(expr.OpLog, mul(0, p(3)))))),
		"no slope":             factor(op(expr.OpPow, op(expr.OpFloor, p(1)), 0.25)),
		"root of an underflow": factor(add(p(2), op(expr.OpSqrt, op(expr.OpExp, mul(-2000, p(1)))))),
		"closure":              do(let(a, p(1)), let(f, lambda(set(a, mul(a, b)), b)), call(f, p(2)), call(f, p(3)), factor(a)),
		"tensors": do(let(a, copied(transposed(reals(theta, table(i, 3, mul(at(theta, i), i)), reals(1, 2, 3))))),
			store(a, at(theta, ints(3, 1)), 2, between(2, 3)), store(a, reals(4, 5), between(1, 2), 1), store(a, 6, 1, 2),
			let(b, reshaped(transposed(a), 9)), each(i, 1, 9, factor(op(expr.OpSin, mul(i, at(b, i)))))),
	} {
		t.Run(name, func(t *testing.T) { checkGradient(t, modelOf(theta, 3, body), 0.7, 1.3, 0.4) })
	}
}

func TestRejectionsAndFaults(t *testing.T) {
	theta := local("theta")
	program := modelOf(theta, 1, &core.Print{Parts: nodes("at ", theta)},
		onLine(3, when(less(9, at(theta, 1)), at(theta, 2), nil)),
		onLine(4, observe(normal(0, at(theta, 1)), 0)),
		onLine(5, factor(op(expr.OpLog, sub(at(theta, 1), 1)))))
	var printed []string
	in, err := tryBind(t, program, nil, Options{Print: func(line string) { printed = append(printed, line) }})
	if err != nil {
		t.Fatal(err)
	}
	e := in.Density().NewEvaluator(1)
	copy(e.Position(), []float64{-1, 0.5, 2, 10})
	if err := e.Evaluate(t.Context(), 0b111); err != nil {
		t.Fatal(err)
	}
	if got := Format(core.Of(core.NewTensor(expr.Real, []int{3}, e.LogDensity()))); got != "[-inf,-inf,-1.61209]" {
		t.Errorf("the log densities are %s", got)
	}
	if err := in.Fault(t.Context(), []float64{-1}); err != nil {
		t.Errorf("a rejection is a fault: %v", err)
	}
	if err := in.Density().Explain(t.Context(), []float64{2}); err != nil {
		t.Errorf("a good point is explained: %v", err)
	}
	wantError(t, in.Fault(t.Context(), []float64{10}), "test:3:", "index 2")
	if want := []string{"at [-1]", "at [0.5]", "at [2]"}; !slices.Equal(printed, want) {
		t.Errorf("printed %q", printed)
	}
	wantError(t, e.Evaluate(t.Context(), 0b1000), "test:3:", "index 2")
}

func TestExplain(t *testing.T) {
	theta, wait, y, f, i, sum := local("theta"), local("wait"), local("y"), local("f"), local("i"), local("sum")
	first := func() core.Expr { return at(theta, 1) }
	for name, c := range map[string]struct {
		body core.Expr
		want []string
	}{
		"invalid parameter": {observe(normal(0, first()), 1), []string{"scale of normal, theta[1], is 0"}},
		"impossible datum in library code": {do(let(wait, reals(1, 2, math.Inf(-1))), call(f, wait)),
			[]string{"wait[3] is -inf", "impossible under normal(location = 0, scale = 2)"}},
		"sum of scores": {do(let(wait, reals(1, math.Inf(1))), let(sum, 0.0), onLine(8, each(i, 1, 2, set(sum, add(sum, score(normal(0, 1), at(wait, i)))))), factor(sum)),
			[]string{"adds -inf", "the value of sum", "At test:8:1, wait[2] is inf"}},
		"unassigned": {do(let(wait, table(i, 2, math.NaN())), factor(at(wait, 2))), []string{"adds nan", "wait[2]", "never assigned"}},
		"computed nan": {do(onLine(8, set(theta, reals(op(expr.OpDiv, first(), 0)))), factor(first())),
			[]string{"adds nan", "div(0, 0), at test:8"}},
		"gradient": {do(onLine(7, set(theta, reals(mul(at(theta, 2), 2)))), let(sum, op(expr.OpPow, first(), 0.25)), onLine(8, factor(sum))),
			[]string{"coordinate 2 of theta is inf"}},
	} {
		t.Run(name, func(t *testing.T) {
			library := let(f, lambda(each(i, 1, 3, observe(normal(0, 2), at(y, i))), y))
			in := bind(t, modelOf(theta, 2, library, onLine(9, c.body)))
			wantError(t, in.Density().Explain(t.Context(), []float64{0, 0}), append(c.want, "test:9:1: ")...)
		})
	}
}

func TestReport(t *testing.T) {
	theta, rows := local("theta"), global("rows")
	program := modelOf(theta, 1)
	program.Setup = let(rows, &core.Input{Name: "rows", Elem: expr.Int})
	matrix := &core.Variable{Name: "matrix", Elem: expr.Real, Dims: nodes(rows, 2)}
	draw := &core.Variable{Name: "draw", Elem: expr.Real, Role: core.Generated}
	program.Variables = []*core.Variable{matrix, draw}
	program.Report = do(let(theta, &core.Parameter{Of: program.Coordinates[0]}),
		&core.Output{Of: matrix, Value: transposed(grid(2, 2))},
		onLine(6, &core.Output{Of: draw, Value: sample(normal(5, at(theta, 1)))}))
	in, err := tryBind(t, program, testData{"rows": {2}}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	r := in.Report().NewReporter()
	var streams [view.Lanes]rand.PCG
	streams[7].Seed(1, 2)
	r.Position()[7] = 3
	want := []float64{11, 21, 12, 22, families.Lookup("normal").Sample(rand.New(rand.NewPCG(1, 2)), []float64{5, 3})}
	for range 2 { // the caller's stream does not move
		if err := r.Generate(t.Context(), 1<<7, &streams); err != nil {
			t.Fatal(err)
		}
		for i, value := range want {
			if got := r.Values()[i*view.Lanes+7]; got != value {
				t.Errorf("element %d is %v, want %v", i, got, value)
			}
		}
	}
	wantError(t, r.Generate(t.Context(), 1, &streams), "test:6:", "theta[1], is 0")
	_, err = tryBind(t, program, testData{"rows": {-1}}, Options{})
	wantError(t, err, "a size of matrix is -1")
}

// regression has a hierarchical mean for each of its rows.
func regression(rows int) *core.Program {
	theta, x, y, mean, i := local("theta"), global("x"), global("y"), local("mean"), local("i")
	p := modelOf(theta, 3, let(mean, table(i, rows, 0.0)), let(theta, table(i, 3, op(expr.OpExp, at(theta, i)))),
		each(i, 1, rows, store(mean, add(at(theta, 1), mul(at(theta, 2), at(x, i))), i), observe(normal(at(mean, i), at(theta, 3)), at(y, i))))
	p.Setup = do(let(x, table(i, rows, sample(normal(0, 1)))), let(y, table(i, rows, sample(normal(at(x, i), 1)))))
	return p
}

func TestThreadsChangeNothing(t *testing.T) {
	density := bind(t, regression(1000)).Density()
	if cost := density.Cost(); cost < sharedCost || cost > 100*1000 {
		t.Fatalf("the cost is %v", cost)
	}
	results := func(threads int) []float64 {
		e := density.NewEvaluator(threads)
		for i := range e.Position() {
			e.Position()[i] = math.Cos(float64(i))
		}
		if err := e.Evaluate(t.Context(), view.AllLanes); err != nil {
			t.Fatal(err)
		}
		return slices.Concat(e.LogDensity(), e.Gradient())
	}
	if one, three := results(1), results(3); !slices.Equal(one, three) || slices.Contains(one, 0) {
		t.Errorf("one thread gives %v, and three give %v", one, three)
	}
}

func TestCostOfAnEndlessModelIsFinite(t *testing.T) {
	if cost := bind(t, modelOf(local("theta"), 1, while(1, nil))).Density().Cost(); cost < costPolls*pollInterval {
		t.Errorf("the cost is %v", cost)
	}
}

func TestRowsDoNotAllocate(t *testing.T) {
	allocations := func(rows int) float64 {
		e := bind(t, regression(rows)).Density().NewEvaluator(1)
		return testing.AllocsPerRun(3, func() { evaluateAt(t, e, []float64{0, 0, 0}) })
	}
	if few, many := allocations(2), allocations(2000); many > few {
		t.Errorf("2 rows allocate %v times, and 2000 rows %v times", few, many)
	}
}
