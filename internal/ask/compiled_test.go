package ask

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/hunch/hunch/internal/infer/amortized"
	"github.com/hunch/hunch/internal/lang/script"
	"github.com/hunch/hunch/internal/plan"
	"github.com/hunch/hunch/internal/posterior"
	"github.com/hunch/hunch/internal/source"
	"github.com/hunch/hunch/internal/view/viewtest"
)

// counted is a prepared model, and all the code that has been made for it.
type counted struct {
	*Prepared
	mutex     sync.Mutex
	lowerings int64
}

func prepareCounted(t *testing.T, name, text string) *counted {
	t.Helper()
	model, err := Load(name, func(name string) (*source.File, error) { return &source.File{Name: name, Text: text}, nil })
	if err != nil {
		t.Fatal(err)
	}
	c := &counted{}
	if lower := model.lowering; lower != nil {
		model.lowering = func(ctx context.Context, reading script.Reading) (*script.Lowered, error) {
			c.mutex.Lock()
			defer c.mutex.Unlock()
			c.lowerings++
			return lower(ctx, reading)
		}
	}
	if c.Prepared, err = model.Prepare(t.Context(), Data{}, Options{}); err != nil {
		t.Fatal(err)
	}
	return c
}

func (c *counted) compilations(t *testing.T) int64 {
	t.Helper()
	m := c.model
	total := c.lowerings + m.codes.Compilations()
	for home := range m.programs.Values() {
		for _, program := range home.idle {
			total += program.code.Compilations()
		}
	}
	if m.notation != Stan {
		return total
	}
	choices, err := m.choices()
	if err != nil {
		t.Fatal(err)
	}
	for _, compile := range m.forMode {
		if mode, err := compile(); err == nil {
			total += mode.Compilations()
		}
	}
	return total + m.compiled.Compilations() + choices.Compilations()
}

func normals(r *rand.Rand, n int, mean float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = mean + r.NormFloat64()
	}
	return values
}

func rows(r *rand.Rand, n int) Data {
	return Values(map[string][]float64{"x": normals(r, n, 0), "y": normals(r, n, 0)})
}

const (
	stanRows   = "data { int N; vector[N] x; vector[N] y; } "
	stanLine   = stanRows + "parameters { real a, b; real<lower=0> s; } model { a ~ normal(0, 2); b ~ normal(0, 2); s ~ exponential(1); y ~ normal(a + b * x, s); }"
	webpplLine = `const a = gaussian(0, 2), s = exponential(1)
		map2((x, y) => observe(Gaussian({mu: a * x, sigma: s}), y), data.x, data.y)`
)

func TestNewEvidenceAndDataNeedNoCompiling(t *testing.T) {
	withRows := func(n int, method string) func(*rand.Rand) Question {
		return func(r *rand.Rand) Question { return Question{Data: rows(r, n), Method: method} }
	}
	observing := func(r *rand.Rand) Question {
		return Question{Observe: map[string]any{"y": 2 + r.Float64()}, Do: map[string]any{"s": 0.2 + r.Float64()/4}, Method: "nuts"}
	}
	for _, c := range []struct {
		name, text string
		ask        func(*rand.Rand) Question
	}{
		{"line.stan", stanLine, withRows(40, "")},
		{"mode.stan", stanLine, withRows(40, "map")},
		{"pathfinder.stan", stanLine, withRows(40, "pathfinder")},
		{"ep.stan", stanLine, withRows(40, "ep")},
		{"unbounded.stan", stanRows + "parameters { real s; } model { s ~ uniform(0, 3 + y[1]^2); x ~ cauchy(0, s); }", withRows(40, "")},
		{"funnel.stan", stanRows + "parameters { real<lower=0> t; vector[N] a; } model { t ~ normal(0, 1); a ~ normal(0, t); y ~ normal(a, 3); }", withRows(9, "")},
		{"mixture.stan", stanRows + "parameters { real a; } model { target += log_mix(0.3, normal_lpdf(a | y[1] - 9, 1), normal_lpdf(a | y[2] + 9, 2)); }", withRows(2, "")},
		{"integers.stan", stanRows + `parameters { real m; array[N] int<lower=0, upper=1> z; }
			model { m ~ normal(2, 0.5); for (n in 1:N) y[n] ~ normal(z[n] * m, 1); }`, withRows(90, "")},
		{"line.wppl", webpplLine, withRows(40, "nuts")},
		{"short.wppl", webpplLine, withRows(3, "nuts")},
		{"advi.wppl", webpplLine, withRows(40, "advi")},
		{"summed.wppl", `const m = gaussian(2, 0.5)
			map(y => observe(Gaussian({mu: flip(0.3) ? m : 0, sigma: 1}), y), data.y)`, withRows(20, "nuts")},
		{"query.wppl", `Infer({method: 'NUTS', samples: 80}, () => { const a = gaussian(0, 2); map(y => observe(Cauchy({location: a, scale: 2}), y), data.y); return a })`, withRows(20, "")},
		{"observed.wppl", "const a = gaussian(0, 3), s = exponential(1), y = gaussian(Math.exp(a), s)", observing},
		{"observed.church", "(define a (gaussian 0 3)) (define s (exponential 1)) (define y (gaussian (exp a) s))", observing},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			checkCompiling(t, c.name, c.text, c.ask)
		})
	}
}

// checkCompiling asks some questions, which may differ in their structure, and then as many others, which must need no code.
// The last answer must be that of a model which has been asked nothing else.
func checkCompiling(t *testing.T, name, text string, ask func(*rand.Rand) Question) {
	t.Helper()
	const round = 6
	r, prepared := rand.New(rand.NewPCG(1, 2)), prepareCounted(t, name, text)
	var counts []int64
	var question Question
	var last *Result
	for i := range 2 * round {
		question = ask(r)
		question.Seed, question.Threads = uint64(i), 1
		var err error
		if last, err = prepared.Query(t.Context(), question); err != nil {
			t.Fatal(err)
		}
		counts = append(counts, prepared.compilations(t))
	}
	if counts[0] == 0 || counts[round-1] != counts[2*round-1] {
		t.Errorf("the compilations were %v", counts)
	}
	fresh, err := prepareCounted(t, name, text).Query(t.Context(), question)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(last.summary.Elements, last.summary.Best), fmt.Sprint(fresh.summary.Elements, fresh.summary.Best); got != want || !reflect.DeepEqual(last.value, fresh.value) {
		t.Errorf("after other questions the answer was\n%s\nand afresh it is\n%s", got, want)
	}
}

func TestEachShapeOfDataIsCompiledOnce(t *testing.T) {
	for name, text := range map[string]string{"line.stan": stanLine, "line.wppl": webpplLine} {
		r, prepared := rand.New(rand.NewPCG(3, 4)), prepareCounted(t, name, text)
		var counts [2]int64
		for round := range counts {
			for n := 10; n < 60; n += 7 {
				if _, err := prepared.Query(t.Context(), Question{Data: rows(r, n), Method: "nuts", Draws: 8}); err != nil {
					t.Fatal(err)
				}
			}
			counts[round] = prepared.compilations(t)
		}
		if counts[0] != counts[1] {
			t.Errorf("for %s the compilations were %v", name, counts)
		}
	}
}

func TestGuidedQueriesNeedNoCompiling(t *testing.T) {
	const text = "const a = gaussian(0, 3), y = gaussian(a, 1)"
	guide, err := prepareCounted(t, "m.wppl", text).Train(t.Context(), amortized.Training{Observed: []string{"y"}, Simulations: 500})
	if err != nil {
		t.Fatal(err)
	}
	checkCompiling(t, "m.wppl", text, func(r *rand.Rand) Question {
		return Question{Observe: map[string]any{"y": r.NormFloat64()}, Guide: guide, Draws: 100}
	})
}

func TestACompilerThatIsStoppedLeavesNothingHalfMade(t *testing.T) {
	var text strings.Builder
	text.WriteString("data { real y; } parameters { vector[9] a; } model { a ~ normal(y, 1);")
	for i := range 400 {
		fmt.Fprintf(&text, "%d ~ student_t(4, a[%d] * %d.5 + sin(a[%d]), exp(a[%d]));\n", i%7, 1+i%9, i, 1+i/9%9, 1+i/81)
	}
	text.WriteString("}")
	model, data := prepareCounted(t, "m.stan", text.String()).model, Values(map[string]float64{"y": 0.5})
	stops := 0
	for looks := 0; ; looks += 5 {
		ctx := viewtest.EndingAfter(looks, context.Canceled)
		prepared, err := model.Prepare(ctx, data, Options{})
		if errors.Is(err, context.Canceled) && ctx.Left() > -5 {
			stops++
			continue
		} else if err != nil {
			t.Fatalf("%v, with %d looks after the context ended", err, -ctx.Left())
		}
		if bound, err := prepared.Stan(); err != nil || bound.Unstaged != nil || stops < 10 {
			t.Errorf("it was stopped %d times, and then gave %v and %v", stops, err, bound.Unstaged)
		}
		return
	}
}

func TestDataWithTheSameGapsNeedNoCompiling(t *testing.T) {
	r, prepared := rand.New(rand.NewPCG(1, 2)), prepareCounted(t, "line.stan", stanLine)
	var programs []*plan.Program
	for _, gap := range []int{3, 3, 4} {
		row := fmt.Sprintf("1,%v\n", r.NormFloat64())
		given, _ := ParseData("rows.csv", "x,y\n"+strings.Repeat(row, gap)+"2,NA\n"+row)
		b, err := prepared.bind(t.Context(), func(missing gaps) (*plan.Program, error) {
			program, err := prepared.model.plainForm(missing)
			programs = append(programs, program)
			return program, err
		}, given)
		if err != nil {
			t.Fatal(err)
		}
		if all := b.Report.Variables(); posterior.ElementName(all[len(all)-1], 0) != fmt.Sprintf("y[%d]", gap+1) {
			t.Errorf("row %d is missing, but the variables are %v", gap+1, all)
		}
	}
	if programs[0] != programs[1] || programs[1] == programs[2] {
		t.Errorf("the programs are %p, %p and %p", programs[0], programs[1], programs[2])
	}
}
