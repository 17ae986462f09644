package plan_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/hunch/hunch/internal/plan"
	"github.com/hunch/hunch/internal/view"
)

func TestPreparedFactorsAgreeWithChooseUnderEachMethod(t *testing.T) {
	for seed := range uint64(40) {
		b, q := randomModel(seed, 9, false)
		p := plan.PrepareFactors(&b.Factors)
		for _, v := range b.some(2) {
			q.Likelihoods = append(q.Likelihoods, view.Likelihood{Variable: v, Weights: []float64{0.2, 3, 1, 0.5, 2, 1}[:b.Sizes[v]]})
		}
		for _, o := range []plan.FactorOptions{{}, exactly, byBP, {MaxOperations: 1, Samples: 10, Method: exactly.Method}} {
			want, refusal := try(t.Context(), b, q, o)
			got, err := p.Answer(t.Context(), q, o)
			switch {
			case !reflect.DeepEqual(err, refusal):
				t.Fatalf("seed %d: the error is %v, not %v", seed, err, refusal)
			case err == nil && want.Exact:
				requireEqual(t, got, want)
			case err == nil:
				requireClose(t, got, want, 0)
			}
		}
	}
}

// All but two of the variables are observed, which leaves little of any of these cliques.
func TestPreparedFactorsPlanAfreshWhereTheEvidenceMakesThatQuicker(t *testing.T) {
	for size, afresh := range map[int]bool{5: false, 19: true, 60: true} {
		b := newBuilder(1)
		b.clique(size, 0.1)
		q := view.Question{Marginals: []int{0, 1}}
		for v := 2; v < size; v++ {
			q.Observed = append(q.Observed, view.Observation{Variable: v, State: v % 2})
		}
		prepared, err := plan.PrepareFactors(&b.Factors).Choose(t.Context(), q, plan.FactorOptions{})
		fresh, freshErr := plan.Choose(t.Context(), &b.Factors, q, plan.FactorOptions{})
		if err := errors.Join(err, freshErr); err != nil {
			t.Fatal(err)
		}
		if reflect.DeepEqual(prepared.Parts(), fresh.Parts()) != afresh {
			t.Errorf("for %d variables the plan is %v, and a fresh one is %v", size, prepared.Parts(), fresh.Parts())
		}
	}
}

func TestPreparedFactorsRefuseBadLikelihoods(t *testing.T) {
	b := newBuilder(1)
	b.flip(0.3)
	p := plan.PrepareFactors(&b.Factors)
	for i, weights := range [][]float64{{0, 0}, {1}, {1, -1}, {1, math.NaN()}, {math.Inf(1), 1}} {
		_, err := p.Answer(t.Context(), view.Question{Likelihoods: []view.Likelihood{{Weights: weights}}}, plan.FactorOptions{})
		if err == nil || errors.Is(err, view.ErrImpossible) != (i == 0) {
			t.Errorf("the weights %v gave the error %v", weights, err)
		}
	}
}

func TestAPreparedQuestionAllocatesLittleButItsAnswer(t *testing.T) {
	b := newBuilder(1)
	b.lattice(5, 0.5)
	p, q := plan.PrepareFactors(&b.Factors), view.Question{Observed: []view.Observation{{Variable: 3}}, Marginals: b.all()}
	counts := make([]float64, 20) // the least is taken, since a pool may lose its memory at any time
	for i := range counts {
		counts[i] = testing.AllocsPerRun(1, func() {
			if _, err := p.Answer(t.Context(), q, plan.FactorOptions{}); err != nil {
				t.Fatal(err)
			}
		})
	}
	if slices.Min(counts) > 12 {
		t.Errorf("a question made %v allocations", slices.Min(counts))
	}
}

func TestWarmingLeavesLittleForTheFirstQuestion(t *testing.T) {
	b := newBuilder(1)
	b.lattice(5, 0.5)
	allocations := func(unasked ...*plan.PreparedFactors) float64 {
		return testing.AllocsPerRun(len(unasked)-1, func() {
			if _, err := unasked[0].Answer(t.Context(), view.Question{Marginals: []int{3}}, plan.FactorOptions{}); err != nil {
				t.Fatal(err)
			}
			unasked = unasked[1:]
		})
	}
	x, y := plan.PrepareFactors(&b.Factors), plan.PrepareFactors(&b.Factors)
	if err := errors.Join(x.Warm(t.Context()), y.Warm(t.Context())); err != nil {
		t.Fatal(err)
	}
	if warm, cold := allocations(x, y), allocations(plan.PrepareFactors(&b.Factors), plan.PrepareFactors(&b.Factors)); warm > cold/10 {
		t.Errorf("the first question made %v allocations after warming, and %v without", warm, cold)
	}
}
