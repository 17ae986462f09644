package hunch_test

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"github.com/hunch/hunch"
)

// evaluate runs a WebPPL program, and decodes its last value.
func evaluate[T any](t *testing.T, text string, question hunch.Question, options ...hunch.Options) (value T, _ *hunch.Result) {
	t.Helper()
	model, err := hunch.Parse("m.wppl", text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	result, err := query(t, model, hunch.Data{}, question, options...)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if err := json.Unmarshal([]byte(result.Value()), &value); err != nil {
		t.Fatalf("%v in %s\n%s", err, result.Value(), text)
	}
	return value, result
}

// estimator makes some independent replicates of a list of estimates, each with some multiple of its usual effort.
type estimator func(seed uint64, replicates, effort int) [][]float64

// bias describes an estimate whose replicates are too far from the truth, or returns "" if there is none.
// A first look that finds one is repeated on new seeds with twelve times the work, so that chance alone
// fails about one estimate in ten million. leastSD, if given, bounds the spread of a replicate at effort 1 from
// below, for estimates of events so rare that the replicates may all miss them.
func bias(estimate estimator, want, leastSD []float64) (found string) {
	for look, plan := range []struct {
		replicates, effort int
		limit              float64
	}{{16, 1, 3.5}, {48, 4, 5}} {
		replicates, n := estimate(uint64(look+1), plan.replicates, plan.effort), float64(plan.replicates)
		found = ""
		for k, truth := range want {
			mean, squares := 0.0, 0.0
			for _, replicate := range replicates {
				mean += replicate[k] / n
			}
			for _, replicate := range replicates {
				squares += (replicate[k] - mean) * (replicate[k] - mean)
			}
			sd := math.Sqrt(squares / (n - 1))
			if leastSD != nil {
				sd = max(sd, leastSD[k]/math.Sqrt(float64(plan.effort)))
			}
			if mcse := sd / math.Sqrt(n); !(math.Abs(mean-truth) <= plan.limit*mcse+1e-9*math.Abs(truth)) {
				found += fmt.Sprintf("estimate %d is %.5g ± %.2g, and should be %.5g\n", k, mean, mcse, truth)
			}
		}
		if found == "" {
			break
		}
	}
	return found
}
