package exact_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hunch/hunch/internal/infer/exact"
	"github.com/hunch/hunch/internal/view"
	"github.com/hunch/hunch/internal/view/viewtest"
)

var methods = []exact.Method{exact.Auto, exact.Elimination, exact.JunctionTree}

func answer(t testing.TB, f *view.Factors, q view.Question, o exact.Options) (*view.Answer, error) {
	plan, err := exact.Prepare(t.Context(), f, q, o)
	if err != nil {
		return nil, err
	}
	return plan.Run(t.Context())
}

func near(t testing.TB, what string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(x, y float64) bool { return x == y || math.Abs(x-y) <= 1e-9+1e-13*math.Abs(x) && !math.IsInf(x, 0) }) {
		t.Fatalf("%s is %v, not %v", what, got, want)
	}
}

// randomCases gives models with evidence. In a third of them the weights are too far apart for float64.
func randomCases(t *testing.T, count int, check func(t *testing.T, r *rand.Rand, f *view.Factors, observed []view.Observation)) {
	for seed := range uint64(count) {
		r := rand.New(rand.NewPCG(seed, 7))
		f := viewtest.RandomFactors(r, 2<<r.IntN(14), []float64{1, 5, 1, 5, 200, 2000}[seed%6])
		if seed%7 == 0 {
			f = &sharedArguments(r).Factors
		}
		var observed []view.Observation
		for range r.IntN(4) {
			v := r.IntN(len(f.Sizes))
			observed = append(observed, view.Observation{Variable: v, State: r.IntN(f.Sizes[v])})
		}
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { check(t, r, f, observed) }) {
			return
		}
	}
}

func someOf(r *rand.Rand, f *view.Factors, most int) []int {
	return r.Perm(len(f.Sizes))[:min(len(f.Sizes), r.IntN(most+1))]
}

func indexOf[T int | int32](f *view.Factors, variables []int, states []T) (index int) {
	for i, v := range variables {
		index = index*f.Sizes[v] + int(states[i])
	}
	return index
}

func agree(t *testing.T, f *view.Factors, q view.Question, got *view.Answer, truth *viewtest.Enumeration) {
	t.Helper()
	near(t, "the evidence", []float64{got.LogEvidence}, truth.LogWeights())
	for i, v := range q.Marginals {
		near(t, fmt.Sprint("the marginal of ", v), got.Marginals[i], truth.Posterior(v))
	}
	if len(q.Joint) > 0 {
		near(t, "the joint distribution", got.Joint, truth.Posterior(q.Joint...))
	}
	weights := truth.LogWeights(q.Best...)
	near(t, "the best weight, and that of the best states", []float64{got.LogBest, weights[indexOf(f, q.Best, got.Best)]},
		slices.Repeat([]float64{slices.Max(weights)}, 2))
}

func TestAnswersAgreeWithEnumeration(t *testing.T) {
	possible := 0
	randomCases(t, 1500, func(t *testing.T, r *rand.Rand, f *view.Factors, observed []view.Observation) {
		truth := viewtest.Enumerate(f, observed)
		evidence := truth.LogWeights()
		for _, method := range methods {
			q := view.Question{Observed: observed, Marginals: someOf(r, f, 20), Joint: someOf(r, f, 3*r.IntN(2)), Best: someOf(r, f, 20*r.IntN(2))}
			if len(q.Joint) == 2 && r.IntN(4) == 0 {
				q.Joint, q.Marginals = append(q.Joint, q.Joint[0]), append(q.Marginals, q.Marginals...)
			}
			got, err := answer(t, f, q, exact.Options{Method: method})
			if math.IsInf(evidence[0], -1) && errors.Is(err, view.ErrImpossible) {
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			possible++
			agree(t, f, q, got, truth)
		}
	})
	if possible < 2000 {
		t.Errorf("only %d questions had possible evidence", possible)
	}
}

func TestJointDistributionsKeepTheirSmallestWeights(t *testing.T) {
	randomCases(t, 600, func(t *testing.T, r *rand.Rand, f *view.Factors, observed []view.Observation) {
		truth, kept := viewtest.Enumerate(f, observed), someOf(r, f, 4)
		evidence := truth.LogWeights()[0]
		if math.IsInf(evidence, -1) || len(kept) == 0 {
			return
		}
		got, err := answer(t, f, view.Question{Observed: observed, Joint: kept}, exact.Options{})
		if err != nil {
			t.Fatal(err)
		}
		logWeights := make([]float64, len(got.Joint))
		for i := range logWeights {
			logWeights[i] = got.LogJointAt(i) + evidence
		}
		near(t, "the log weights", logWeights, truth.LogWeights(kept...))
	})
}

func TestDrawsFollowThePosterior(t *testing.T) {
	const draws = 3000
	randomCases(t, 400, func(t *testing.T, r *rand.Rand, f *view.Factors, observed []view.Observation) {
		truth := viewtest.Enumerate(f, observed)
		if math.IsInf(truth.LogWeights()[0], -1) {
			return
		}
		q := view.Question{
			Observed: observed, Drawn: someOf(r, f, 4), Draws: draws, Seed: r.Uint64(), Marginals: someOf(r, f, 3), Joint: someOf(r, f, 1),
		}
		got, err := answer(t, f, q, exact.Options{Method: methods[r.IntN(3)]})
		if err != nil || len(got.Draws) != draws {
			t.Fatal(err)
		}
		follow(t, f, q, got, truth)
	})
}

func follow(t *testing.T, f *view.Factors, q view.Question, got *view.Answer, truth *viewtest.Enumeration) {
	t.Helper()
	want, draws := truth.Posterior(q.Drawn...), float64(q.Draws)
	counts := make([]float64, len(want))
	for _, states := range got.Draws {
		counts[indexOf(f, q.Drawn, states)]++
	}
	for i, p := range want {
		// By Bernstein's inequality a count is further off than this less than once in ten million.
		if limit := 12 + 6*math.Sqrt(draws*p*max(1-p, 0)); math.Abs(counts[i]-draws*p) > limit || p == 0 && counts[i] > 0 {
			t.Fatalf("setting %d has probability %g, and was drawn %g times in %g", i, p, counts[i], draws)
		}
	}
}
