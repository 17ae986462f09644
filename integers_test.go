package hunch_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/hunch/hunch"
)

// Each model has four integers z from 1 to 3. With z as data it is an ordinary model, and the sum over those is the truth.
var integerModels = map[string]string{
	"mixture":      "for (n in 1:4) { z[n] ~ categorical(w); y[n] ~ normal(mu[z[n]], s); }",
	"vectorised":   "z ~ categorical(w); y ~ normal(mu[z], s);",
	"chain":        "for (n in 2:4) { z[n] ~ categorical_logit(mu * z[n - 1]); y[n] ~ cauchy(z[n], s); }",
	"accumulated":  "real lp = 0; for (n in 1:4) { if (z[n] == 1) lp += normal_lpdf(y[n] | 0, s); else lp -= mu[z[n]]^2; } target += 2 * lp;",
	"slices":       "y[1:z[1]] ~ normal(mu[1], s); y[z[1] + 1:4] ~ normal(mu[z[2]], 1);",
	"loops":        "for (k in z[1]:z[2] + 1) y[k] ~ normal(mu[1], s); int i = 1; while (i < 4 && z[i] > 1) i += 1; target += mu[2] * i;",
	"counts":       "vector[3] c = rep_vector(1, 3); for (n in 1:4) c[z[n]] += 1; w ~ dirichlet(c); sum(z) ~ poisson(s);",
	"rejected":     "if (z[1] + z[2] == 3) reject(\"no\"); z[3] ~ binomial(z[4], w[1]); y[1] ~ normal(0, z[1] - 1);",
	"invalid":      "y[1] ~ normal(0, mu[z[1]] + 0.1); if (z[2] == 1) y[2] ~ normal(0, -s);",
	"not a number": "if (z[1] == 1) target += log(mu[2]);",
	"long sum":     "for (n in 1:40) (y[1] + n / 40.0) ~ normal(mu[z[1]] * z[2] + mu[z[3]] * sin(n * z[4]), s + 3);",
	"real branch":  "for (n in 1:3) { if (mu[n] > 0) y[n] ~ normal(z[n], mu[n]); else target += z[n + 1] * (s > 1 ? sqrt(s - 1) : s); }",
	"real barrier": "if (mu[z[1]] < 0) reject(\"no\"); vector[3] v = z[2] > 1 ? mu : w; y[1] ~ normal(v[z[3]], s);",
}

func TestIntegerParametersAreSummedOutExactly(t *testing.T) {
	const (
		declaration = "array[4] int<lower=1, upper=3> z;"
		program     = "data { %s } transformed data { vector[4] y = [0.3, -1, 2, 0.8]'; }\n" +
			"parameters { vector[3] mu; %s simplex[3] w; real<lower=0> s; } model { %s }"
	)
	point := []float64{0.4, -0.7, 1.1, 0.2, -0.3, -0.1}
	for name, body := range integerModels {
		t.Run(name, func(t *testing.T) {
			given, total, gradient := must(hunch.Parse("m.stan", fmt.Sprintf(program, declaration, "", body))), 0.0, make([]float64, len(point))
			for i := range 81 {
				z := hunch.Values(map[string]any{"z": []int{1 + i%3, 1 + i/3%3, 1 + i/9%3, 1 + i/27}})
				d := must(must(given.Prepare(t.Context(), z, hunch.Options{Backend: "tape"})).Density(t.Context(), point))
				for k := 0; k < len(point) && !math.IsInf(d.Log, -1); k++ {
					gradient[k] += math.Exp(d.Log) * d.Gradient[k]
				}
				total += math.Exp(d.Log)
			}
			summed := must(hunch.Parse("m.stan", fmt.Sprintf(program, "", declaration, body)))
			for _, backend := range []string{"", "portable", "tape"} {
				d := must(must(summed.Prepare(t.Context(), hunch.Data{}, hunch.Options{Backend: backend})).Density(t.Context(), point))
				distance := math.Abs(d.Log - math.Log(total))
				for k := range point {
					distance += math.Abs(d.Gradient[k] - gradient[k]/total)
				}
				if !(distance < 1e-9) {
					t.Errorf("back end %q gives %v and %v, but the sum is %v, with a gradient of %v over %v", backend, d.Log, d.Gradient, math.Log(total), gradient, total)
				}
			}
		})
	}
}

// Given mu the two are independent, so only draws that are joint with it have this covariance.
func TestIntegersAreDrawnWithTheReals(t *testing.T) {
	const text = `parameters { real<lower=0, upper=1> mu; array[200] int<lower=0, upper=1> z; }
model { for (i in 1:200) z[i] ~ bernoulli(mu^i); }
generated quantities { int both = z[1] * z[2]; real weighed = mu * z[1]; }`
	result := must(bind(t, text).Query(t.Context(), hunch.Question{Seed: 1}))
	for name, want := range map[string]float64{"z[1]": 1.0 / 2, "z[9]": 1.0 / 10, "both": 1.0 / 4, "weighed": 1.0 / 3} {
		if s := must(result.Summary(name)); math.Abs(s.Mean-want) > 4*s.MCSEMean {
			t.Errorf("the mean of %s is %v ± %v, and should be %v", name, s.Mean, s.MCSEMean, want)
		}
	}
}

func TestIntegersThatCannotBeSummedAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"parameters { int<lower=0, upper=1> z; real x; } model { real y = x; while (y < z) y += 1; }": "no bound in sight",
		"parameters { int<lower=1, upper=0> z; }":                                                     "z has no values",
		"parameters { int<lower=0, upper=100000000> z; }":                                             "can be summed over",
		"parameters { int<lower=0, upper=3> z; vector[3] x; } model { x[z] ~ std_normal(); }":         "index 0 is out of range",
		"parameters { int<lower=0, upper=3> z; } model { 5 ~ binomial(z, 0.5); }":                     "no values of the parameters",
	} {
		if _, err := must(hunch.Parse("m.stan", text)).Prepare(t.Context(), hunch.Data{}, hunch.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, and should say %q", text, err, want)
		}
	}
}

func TestAnIntegerThatIsCertainIsTrusted(t *testing.T) {
	result := must(bind(t, `parameters { vector<lower=0>[2] rate; int<lower=1, upper=20> onset; }
model { rate ~ exponential(0.03); for (t in 1:20) (t < 8 ? 2 : 60) ~ poisson(rate[1 + (t >= onset)]); }`).Query(t.Context(), hunch.Question{Seed: 1}))
	if s := must(result.Summary("onset")); s.Mean != 8 || !result.Trusted() {
		t.Errorf("the onset is %v, with the problems %q", s.Mean, result.Diagnostics().Problems)
	}
}
