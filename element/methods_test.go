package element_test

import (
	"math"
	"testing"

	"github.com/hunch/hunch"
	"github.com/hunch/hunch/element"
)

// figures are what a Result and an Answer have in common.
type figures interface {
	LogEvidence() (float64, bool)
	ELBO() (float64, bool)
	ParetoK() (float64, bool)
}

// The posterior is normal, so every approximation is exact and its ELBO is the log evidence.
func TestApproximationsAreEvenAcrossNotations(t *testing.T) {
	logEvidence := -0.25 - math.Log(4*math.Pi)/2
	texts := map[string]string{
		"m.stan": "parameters { real m; } model { m ~ normal(0, 1); 1 ~ normal(m, 1); }",
		"m.wppl": "var m = gaussian(0, 1); observe(Gaussian({mu: m, sigma: 1}), 1); m",
	}
	for _, c := range []struct {
		method                   string
		evidence, bound, weighed bool
	}{
		{"ep", true, false, false}, {"adf", true, false, false}, {"vmp", false, true, false}, {"gibbs", false, false, false},
		{"laplace", true, true, true}, {"pathfinder", true, true, true}, {"advi", true, true, true}, {"fullrank", true, true, true},
		{"optimize", true, true, true},
	} {
		check := func(notation string, answer figures, mean float64) {
			evidence, hasEvidence := answer.LogEvidence()
			bound, hasBound := answer.ELBO()
			_, weighed := answer.ParetoK()
			if hasEvidence != c.evidence || hasBound != c.bound || weighed != c.weighed {
				t.Errorf("%s, %s: evidence %v, ELBO %v, Pareto k %v", c.method, notation, hasEvidence, hasBound, weighed)
			}
			if !(math.Abs(mean-0.5) < 0.09) || hasEvidence && math.Abs(evidence-logEvidence) > 0.02 || hasBound && math.Abs(bound-logEvidence) > 0.02 {
				t.Errorf("%s, %s: mean %g, evidence %g, ELBO %g", c.method, notation, mean, evidence, bound)
			}
		}
		m := element.Normal(0.0, 1.0)
		answer := ask(m, element.Is(element.Normal(m, 1.0), 1), element.Method(c.method))
		check("elements", answer, m.In(answer).Mean())
		for name, text := range texts {
			result := answerText(t, name, text, c.method)
			summary, err := result.Summary("m")
			if err != nil {
				t.Fatal(err)
			}
			check(name, result, summary.Mean)
		}
	}
}

func answerText(t *testing.T, name, text, method string) *hunch.Result {
	t.Helper()
	model, err := hunch.Parse(name, text)
	if err != nil {
		t.Fatal(err)
	}
	prepared, err := model.Prepare(t.Context(), hunch.Data{}, hunch.Options{})
	if err != nil {
		t.Fatal(err)
	}
	result, err := prepared.Query(t.Context(), hunch.Question{Method: method, Variables: []string{"m"}, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	return result
}
