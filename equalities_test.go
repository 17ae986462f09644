package hunch_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/hunch/hunch"
)

// With one draw and one equality, the draw's value and the evidence are exact.
func TestEachFunctionIsInverted(t *testing.T) {
	const x = 0.7
	for text, f := range map[string]func(float64) float64{
		"x":                           func(x float64) float64 { return x },
		"Math.exp(2 * x + 1)":         func(x float64) float64 { return math.Exp(2*x + 1) },
		"(3 - x) / -7":                func(x float64) float64 { return (3 - x) / -7 },
		"-2 / (x - 5)":                func(x float64) float64 { return -2 / (x - 5) },
		"Math.log(x) + 1":             func(x float64) float64 { return math.Log(x) + 1 },
		"Math.log1p(Math.sqrt(x))":    func(x float64) float64 { return math.Log1p(math.Sqrt(x)) },
		"Math.expm1(Math.cbrt(-x))":   func(x float64) float64 { return math.Expm1(math.Cbrt(-x)) },
		"Math.pow(x - 2, 3)":          func(x float64) float64 { return (x - 2) * (x - 2) * (x - 2) },
		"Math.pow(0.3, x ** -1.5)":    func(x float64) float64 { return math.Pow(0.3, math.Pow(x, -1.5)) },
		"Math.sigmoid(Math.neg(x))":   func(x float64) float64 { return 1 / (1 + math.Exp(x)) },
		"Math.softplus(Math.sinh(x))": func(x float64) float64 { return math.Log1p(math.Exp(math.Sinh(x))) },
		"Math.tanh(Math.asinh(x))":    func(x float64) float64 { return math.Tanh(math.Asinh(x)) },
		"Math.atan(Math.atanh(x))":    func(x float64) float64 { return math.Atan(math.Atanh(x)) },
		"Math.min(5, 2 * x)":          func(x float64) float64 { return 2 * x },
		"sum([1, x, 2])":              func(x float64) float64 { return 3 + x },
	} {
		got, result := evaluate[[3]float64](t, fmt.Sprintf(`const d = Infer(() => { const x = gaussian(0, 1), y = %s; condition(y === %v); return [x, y] })
d.support()[0].concat(d.normalizationConstant)`, text, f(x)), hunch.Question{})
		want := logNormal(x, 0, 1) - math.Log(math.Abs(f(x+1e-6)-f(x-1e-6))/2e-6)
		if !(math.Abs(got[0]-x) < 1e-9 && got[1] == f(x) && math.Abs(got[2]-want) < 1e-7) || !result.Trusted() {
			t.Errorf("%s gives %v, but should give %v", text, got, [3]float64{x, f(x), want})
		}
	}
}

// seenAs is a standard normal mean that is seen through normal noise of one variance.
func seenAs(name, body string, variance float64, ys ...float64) conjugate {
	c := conjugate{name: name, body: "const mu = gaussian(0, 1); " + body + "; return mu", variance: 1}
	for _, y := range ys {
		c.logEvidence += logNormal(y, c.mean, c.variance+variance)
		gain := c.variance / (c.variance + variance)
		c.mean, c.variance = c.mean+gain*(y-c.mean), (1-gain)*c.variance
	}
	return c
}

// oneOfTwo returns 1 or 0, given the joint density of each with the data.
func oneOfTwo(name, body string, logOne, logZero float64) conjugate {
	total := math.Exp(logOne) + math.Exp(logZero)
	p := math.Exp(logOne) / total
	return conjugate{name, body, p, p * (1 - p), math.Log(total)}
}

func equalities() []conjugate {
	never, half := math.Inf(-1), -math.Ln2
	return []conjugate{
		seenAs("noise that is added", "const y = mu + gaussian(0, 2); condition(y == 2.5)", 4, 2.5),
		seenAs("noise that is scaled", "condition(2.5 === mu + 2 * gaussian(0, 1))", 4, 2.5),
		seenAs("noise on each side", "condition(mu + gaussian(0, 1) == 2 + gaussian(0, 1))", 2, 2),
		seenAs("a loop", "const noisy = x => x + gaussian(0, 1); for (const y of [1, 2, 0.4]) condition(noisy(mu) == y)", 1, 1, 2, 0.4),
		seenAs("a conjunction", "const a = mu + gaussian(0, 1), b = mu - gaussian(0, 1), fits = a == 1 && b == 2; condition(fits)", 1, 1, 2),
		seenAs("a list", "condition(_.isEqual({ys: repeat(3, () => mu + gaussian(0, 1))}, {ys: [1, 2, 0.4]}))", 1, 1, 2, 0.4),
		seenAs("all of a list", "const ys = repeat(2, () => gaussian(mu, 1)); condition(all(x => x, map2((a, b) => a == b, ys, [1, 2])))", 1, 1, 2),
		seenAs("a Delta", "observe(Delta({v: mu + gaussian(0, 1)}), 1)", 1, 1),
		seenAs("a memo", "const y = mem(i => mu + gaussian(0, 1)); condition(y(1) == 1); condition(y(1) == 1)", 1, 1),
		seenAs("a test that is no condition", "const y = mu + gaussian(0, 1); condition(y != 7); if (y === 0) factor(5); if (y != 1) factor(-Infinity)", 1, 1),
		seenAs("an inner query", `const noise = gaussian(0, 1), inner = Infer(() => flip() ? 1 : 0)
condition(mu + noise + expectation(inner) == 1.5)`, 1, 1),
		seenAs("a tensor", "condition(_.isEqual(T.add(tensorGaussian({mu: 0, sigma: 1, dims: [2, 1]}), mu), Vector([1, 2])))", 1, 1, 2),
		seenAs("a walk", "let x = 0; condition(_.isEqual(repeat(3, () => x += mu + gaussian(0, 1)), [1, 3, 3.4]))", 1, 1, 2, 0.4),
		{"a choice that depends on the draw", "const x = gaussian(0, 1), z = gaussian(x, 1); condition(Math.exp(x) == Math.exp(sum([1]))); return z", 1, 1, logNormal(1, 0, 1) - 1},
		{"an earlier draw", "const x = gaussian(0, 1), z = uniform(0, 1); condition(x + z * z * 0 + Math.floor(2 * z) == 0.5); return z", 0.5, 1.0 / 12, logNormal(0.5, 0, 1)},
		oneOfTwo("a draw in each arm", "const c = flip(); condition((c ? gaussian(0, 1) : 2 * gaussian(1, 1)) == 0.5); return c ? 1 : 0",
			half+logNormal(0.5, 0, 1), half+logNormal(0.5, 2, 4)),
		oneOfTwo("a later choice picks the draw", "const a = gaussian(0, 1), b = gaussian(0, 3), c = flip(0.999); condition((c ? a : b) == 4); return c ? 1 : 0",
			math.Log(0.999)+logNormal(4, 0, 1), math.Log(0.001)+logNormal(4, 0, 9)),
		oneOfTwo("a later choice scales the draw", "const x = gaussian(0, 1), c = flip(beta(1, 1)); condition(x * (c ? 1 : 2) == 2); return c ? 1 : 0",
			half+logNormal(2, 0, 1), half+logNormal(2, 0, 4)),
		oneOfTwo("a value that one arm never gives", "const c = flip(); condition((c ? Math.sqrt(gamma(1, 1)) : gaussian(0, 1)) == -1); return c ? 1 : 0",
			never, half+logNormal(-1, 0, 1)),
		oneOfTwo("censored values", "const c = flip(); for (const y of [0, 1.5, 0]) condition(Math.max(gaussian(0, c ? 1 : 2), 0) == y); return c ? 1 : 0",
			3*half+logNormal(1.5, 0, 1), 3*half+logNormal(1.5, 0, 4)),
		oneOfTwo("a point mass", "const c = flip(0.2); condition((c ? 0 : gaussian(0, 1)) == 0); return c ? 1 : 0", math.Log(0.2), never),
		oneOfTwo("a point mass elsewhere", "const c = flip(0.2); condition((c ? 0 : gaussian(0, 1)) == 1); return c ? 1 : 0", never, math.Log(0.8)+logNormal(1, 0, 1)),
		{"point masses and densities", "const p = beta(1, 1); for (const y of [0, 1, 0]) condition((flip(p) ? 0 : 1) * gaussian(0, 1) == y); return p",
			0.6, 0.04, logNormal(1, 0, 1) - math.Log(12)},
	}
}

func TestAnEqualityIsAnObservation(t *testing.T) {
	t.Parallel()
	for _, options := range []string{"", "method: 'MCMC', samples: 10000, burn: 200", "method: 'SMC', particles: 4000", "method: 'NUTS', samples: 2000", "method: 'rejection', samples: 500"} {
		for _, c := range equalities() {
			if options != "" && strings.Contains(c.body, "0.999") || strings.Contains(options, "rejection") && c.logEvidence < -4 { // too seldom drawn
				continue
			}
			t.Run(options+"/"+c.name, func(t *testing.T) {
				t.Parallel()
				got, result := evaluate[[3]*float64](t, fmt.Sprintf("const d = Infer({%s}, function() { %s });\n"+
					"[expectation(d), expectation(d, x => Math.pow(x - (%v), 2)), d.normalizationConstant]", options, c.body, c.mean), hunch.Question{Seed: 1})
				const limit = 3.0 / 20 // for 400 effective draws
				if !result.Trusted() || !(math.Abs(*got[0]-c.mean) <= limit*math.Sqrt(c.variance)+1e-9 && math.Abs(*got[1]-c.variance) <= 1.5*limit*c.variance+1e-9) {
					t.Errorf("the mean and variance are %v and %v, but should be %v and %v; %v", *got[0], *got[1], c.mean, c.variance, result.Diagnostics().Problems)
				}
				if got[2] == nil && options == "" {
					t.Error("there is no evidence")
				} else if got[2] != nil && !(math.Abs(*got[2]-c.logEvidence) <= limit) {
					t.Errorf("the log evidence is %v, but should be %v", *got[2], c.logEvidence)
				}
			})
		}
	}
}

// Solved equalities give NUTS the same density that observations do, on generated code and on the tape.
func TestManyEqualitiesGoToNUTS(t *testing.T) {
	t.Parallel()
	var ys []float64
	for i := range 8 {
		ys = append(ys, 3+math.Sin(float64(i))/10)
	}
	c := seenAs("", fmt.Sprintf(`const ys = %s
const nuisance = repeat(3, () => observe(Gaussian({mu: gaussian(0, 1), sigma: 0.1}), 0))
condition(_.isEqual(map(y => Math.exp(mu + 0.1 * gaussian(0, 1)), ys), map(Math.exp, ys)))`, strings.ReplaceAll(fmt.Sprint(ys), " ", ", ")), 0.01, ys...)
	for _, y := range ys {
		c.logEvidence -= y
	}
	c.logEvidence += 3 * logNormal(0, 0, 1.01)
	for _, backend := range []string{"", "tape"} {
		got, result := evaluate[[2]float64](t, "const d = Infer(function() { "+c.body+" });\n[expectation(d), d.normalizationConstant]", hunch.Question{Seed: 1}, hunch.Options{Backend: backend})
		if !result.Trusted() || !(math.Abs(got[0]-c.mean) < math.Sqrt(c.variance)/5 && math.Abs(got[1]-c.logEvidence) < 0.05) {
			t.Errorf("on %q the mean and the log evidence are %v, but should be %v and %v", backend, got, c.mean, c.logEvidence)
		}
	}
}

func TestEvidenceOnAComputedVariable(t *testing.T) {
	for _, c := range []struct {
		file, text, y     string
		mean, logEvidence float64
	}{
		{"m.wppl", "const x = gaussian(0, 1), y = x + 2 * gaussian(0, 1)", "2.5", 0.5, logNormal(2.5, 0, 5)},
		{"m.wppl", "const x = gaussian(0, 1), y = repeat(2, () => gaussian(x, 1))", "[1, 2]", 1, logNormal(1, 0, 2) + logNormal(2, 0.5, 1.5)},
		{"m.wppl", "const x = flip(0.01), y = x ? 0 : gaussian(0, 1)", "0", 1, math.Log(0.01)},
		{"m.wppl", "const x = flip(1e-9), y = x ? poisson(1) : gaussian(0, 1)", "1", 1, math.Log(1e-9) - 1},
		{"m.wppl", "const x = flip(0.01), y = x ? poisson(1) : gaussian(0, 1)", "0.5", 0, math.Log(0.99) + logNormal(0.5, 0, 1)},
		{"m.church", "(define x (gaussian 0 1)) (define y (+ 1 (* 2 (gaussian x 1))))", "3", 0.5, logNormal(3, 1, 8)},
		{"m.church", "(define x (gaussian 0 1)) (define y 0) (condition (= (+ 1 (* 2 (gaussian x 1))) 3))", "0", 0.5, logNormal(3, 1, 8)},
		{"m.church", "(define x (flip 0.1)) (define y 0) (if x (condition (= 0 y)) (condition (= (gaussian 0 1) y)))", "0", 1, math.Log(0.1)},
		{"m.church", "(define x (gaussian 0 1)) (define y (repeat 2 (lambda () (gaussian x 1))))", "[1, 2]", 1, logNormal(1, 0, 2) + logNormal(2, 0.5, 1.5)},
	} {
		model, err := hunch.Parse(c.file, c.text)
		if err != nil {
			t.Fatal(err)
		}
		result, err := query(t, model, hunch.Data{}, hunch.Question{Seed: 1, Observe: hunch.Evidence{"y": hunch.Literal(c.y)}})
		if err != nil {
			t.Errorf("%s: %v", c.text, err)
			continue
		}
		x, _ := result.Summary("x")
		if logEvidence, _ := result.LogEvidence(); !result.Trusted() || !(math.Abs(x.Mean-c.mean) < 0.06 && math.Abs(logEvidence-c.logEvidence) < 0.06) {
			t.Errorf("%s: the mean and the log evidence are %v and %v, but should be %v and %v", c.text, x.Mean, logEvidence, c.mean, c.logEvidence)
		}
	}
}

func TestAnEqualityThatCannotBeSolved(t *testing.T) {
	const unsolved, rivals = "this equality has probability zero", "one of several equalities"
	for test, want := range map[string]string{
		"x * x == 2":                        unsolved,
		"Math.pow(x, 2) == 2":               unsolved,
		"Math.abs(x) == 2":                  unsolved,
		"(x > 0 ? x : 2 * x) == 1":          unsolved,
		"(flip() ? x : Math.sin(x)) == 0.5": unsolved,
		"x + z == 1 && x - z == 0":          unsolved,
		"x == 1 || z == 2":                  rivals,
		"any(value => x === value, [1, 2])": rivals,
	} {
		model, err := hunch.Parse("m.wppl", "Infer(() => {\nconst x = gaussian(0, 1), z = gaussian(0, 1)\ncondition("+test+")\nreturn x })")
		if err == nil {
			_, err = query(t, model, hunch.Data{}, hunch.Question{})
		}
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "m.wppl:3:") {
			t.Errorf("%s gives %v", test, err)
		}
	}
}

func TestAnInnerQuerySolvesItsOwn(t *testing.T) {
	got, _ := evaluate[float64](t, `const inner = () => { const x = gaussian(0, 1); condition(4 * x == 1); return x }
expectation(Infer({method: 'importance', samples: 3}, () => { const z = gaussian(0, 1); condition(z + expectation(Infer(inner)) == 1); return z }))`, hunch.Question{})
	if math.Abs(got-0.75) > 1e-12 {
		t.Errorf("got %v", got)
	}
}

func TestARehearsalPrintsNothing(t *testing.T) {
	var lines []string
	evaluate[float64](t, "expectation(Infer({method: 'importance', samples: 3}, () => { const y = 2 * gaussian(0, 1); display('drawn'); condition(y == 1); return y }))",
		hunch.Question{}, hunch.Options{Print: func(line string) { lines = append(lines, line) }})
	if len(lines) != 3 {
		t.Errorf("it printed %q", lines)
	}
}
