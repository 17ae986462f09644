package stan_test

import (
	"testing"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/stan"
	"github.com/hunch/hunch/internal/source"
)

func TestOutcomes(t *testing.T) {
	for rest, want := range map[string]string{
		"model { y ~ normal(x, 1); }":                                                  "y",
		"model { for (n in 1:size(y)) target += normal_lpdf(y[n] | x[n], 1); }":        "y",
		"model { y[2:N] ~ std_normal(); x' ~ std_normal(); }":                          "xy",
		"model { y ~ std_normal(); } generated quantities { real m = mean(y); }":       "y",
		"model { x ~ std_normal(); y ~ normal(x, 1); }":                                "y",
		"model { y[2:N] ~ normal(y[1:N - 1], 1); }":                                    "",
		"model { log(y) ~ std_normal(); N ~ poisson(3); }":                             "",
		"model { y ~ std_normal(); target += std_normal_lccdf(y); }":                   "",
		"transformed data { real m = mean(y); } model { y ~ normal(m, 1); }":           "",
		"model { target += log_mix(0.5, std_normal_lpdf(y), normal_lpdf(y | 1, 2)); }": "y",
	} {
		program, err := stan.Compile(&source.File{Name: "m.stan", Text: "data { int N; vector[N] x, y; } " + rest})
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		core.Walk(program.Setup, func(e core.Expr) bool {
			if input, ok := e.(*core.Input); ok && input.Outcome {
				got += input.Name
			}
			return true
		})
		if got != want {
			t.Errorf("%s: the outcomes are %q, want %q", rest, got, want)
		}
	}
}
