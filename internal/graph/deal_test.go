package graph_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hunch/hunch/internal/graph"
	"github.com/hunch/hunch/internal/kernel"
)

// requireDealtAgrees holds the code for one point at a time to the usual code, and reports whether its rows were dealt.
func requireDealtAgrees(t *testing.T, text string, backend kernel.Backend) (dealt bool) {
	t.Helper()
	staged, prelude, instance := stageText(t, text)
	single, err := staged.SingleDensity(graph.Compiler{Backend: backend})
	if err != nil {
		t.Fatal(err)
	}
	r, e := rand.New(rand.NewPCG(1, 2)), single.On(prelude.Finish(), instance).NewEvaluator(2)
	evaluate(t, e, randomPoints(r, single.Dimension()))
	points := randomPoints(r, single.Dimension())
	want := evaluate(t, prepare(t, compile(t, text), string(backend)).Density.NewEvaluator(1), points)
	requireClose(t, text, evaluate(t, e, points), want, 1e-9)
	return single.Single()
}

func TestRowsAreDealtAmongTheLanes(t *testing.T) {
	for statements, dealt := range map[string]bool{
		"a ~ normal(0, 1); z ~ bernoulli_logit(a + X * w);":                                     true,
		"for (n in 1:N) target += log_mix(0.3, cauchy_lpdf(y[n] | u[g[n]], s), sin(x[n] * a));": true,
		"for (n in 1:N) if (z[n]) y[n] ~ cauchy(a, s); else y[n] ~ logistic(b * x[n], s);":      true,
		"for (n in 1:N) { if (x[n] * a > 0.8) reject(n); y[n] ~ logistic(b * x[n], s); }":       true,
		"for (k in 1:20) for (n in 1:N) y[n] ~ logistic(u[k % 5 + 1] * x[n] + k, s);":           true,
		"for (n in 1:N) for (k in 1:20) y[n] ~ logistic(u[k % 5 + 1] * x[n] + k, s);":           true,
		"for (n in 1:N) for (k in 1:g[n]) y[n] ~ logistic(u[k] * x[n], s);":                     false,
		"real v = 0; for (n in 1:N) { y[n] ~ logistic(v, s); v = tanh(a * v + x[n]); }":         false,
		"y ~ logistic(a * x, s); target += -abs(target()) / 9;":                                 false,
	} {
		for i, backend := range kernel.Available() {
			if got := requireDealtAgrees(t, onRows(1000+3*i, statements), backend); got != dealt {
				t.Errorf("dealt is %v for %s", got, statements)
			}
		}
	}
	requireDealtAgrees(t, onRows(900_001, "y ~ cauchy(X * w, s); u ~ normal(a, s);"), "") // which has shards too
}

func TestRandomModelsAgreeWhenDealt(t *testing.T) {
	// One costly plate makes it worth dealing all those that can be.
	const costly = "model { for (n in 1:4003) target += sin(n * a) * cos(n + a) / 4000;"
	dealt, backends := 0, kernel.Available()
	for seed := range *randomModels / 3 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			text := strings.Replace(randomModelOn(32+int(seed%11), seed), "model {", costly, 1)
			if requireDealtAgrees(t, text, backends[int(seed)%len(backends)]) {
				dealt++
			}
		})
	}
	if dealt < int(*randomModels/9) {
		t.Errorf("only %d models were dealt", dealt)
	}
}
