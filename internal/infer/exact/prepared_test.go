package exact_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"sync"
	"testing"

	"github.com/hunch/hunch/internal/infer/exact"
	"github.com/hunch/hunch/internal/view"
	"github.com/hunch/hunch/internal/view/viewtest"
)

// fromCircuit says that the evidence is impossible if there is no circuit, which is so for a small model.
func fromCircuit(ctx context.Context, p *exact.Prepared, q view.Question) (*view.Answer, error) {
	plan, _, err := p.Plan(ctx, q, exact.Options{})
	if err != nil {
		return nil, err
	} else if plan == nil {
		return nil, view.ErrImpossible
	}
	return plan.Run(ctx)
}

// randomQuestion may name a variable twice, and may have weights whose product is not a float64.
func randomQuestion(r *rand.Rand, f *view.Factors) view.Question {
	q := view.Question{Marginals: someOf(r, f, 20), Joint: someOf(r, f, 3*r.IntN(2)), Best: someOf(r, f, 20*r.IntN(2)), Seed: r.Uint64()}
	if r.IntN(6) == 0 {
		q.Drawn, q.Draws = someOf(r, f, 4), 1000
	}
	for range r.IntN(4) {
		v := r.IntN(len(f.Sizes))
		q.Observed = append(q.Observed, view.Observation{Variable: v, State: r.IntN(f.Sizes[v])})
	}
	for range r.IntN(4) {
		l, spread := view.Likelihood{Variable: r.IntN(len(f.Sizes))}, []float64{1, 1, 700}[r.IntN(3)]
		for range f.Sizes[l.Variable] {
			l.Weights = append(l.Weights, float64(min(r.IntN(8), 1))*math.Exp(spread*(2*r.Float64()-1)))
		}
		q.Likelihoods = append(q.Likelihoods, l)
	}
	return q
}

func TestCircuitsAgreeWithEnumeration(t *testing.T) {
	possible := 0
	randomCases(t, 500, func(t *testing.T, r *rand.Rand, f *view.Factors, _ []view.Observation) {
		p := exact.NewPrepared(f)
		for range 5 {
			q := randomQuestion(r, f)
			weighed, _ := f.Absorb(q)
			truth := viewtest.Enumerate(weighed, q.Observed)
			got, err := fromCircuit(t.Context(), p, q)
			if math.IsInf(truth.LogWeights()[0], -1) && errors.Is(err, view.ErrImpossible) {
				continue
			} else if err != nil || len(got.Draws) != q.Draws {
				t.Fatal(err)
			}
			possible++
			agree(t, f, q, got, truth)
			follow(t, f, q, got, truth)
			if first, _ := fromCircuit(t.Context(), exact.NewPrepared(f), q); !reflect.DeepEqual(first, got) {
				t.Fatalf("the answer is %v, but as a first question it is %v", got, first)
			}
		}
	})
	if possible < 1000 {
		t.Errorf("only %d questions had possible evidence", possible)
	}
}

func TestCircuitsAgreeWithFreshPlansOnLargerModels(t *testing.T) {
	for name, n := range map[string]*network{
		"tangle": tangle(80, 12, 4), "lattice": lattice(8), "dice": dice(25), "noisy-ors": noisyOrs(8, 20, 4),
		"chain": hiddenMarkov(0.8, opposed(3000)), "star": star(opposed(3000)),
	} {
		t.Run(name, func(t *testing.T) {
			q := view.Question{Observed: n.Observed, Marginals: rand.New(rand.NewPCG(1, 2)).Perm(len(n.Sizes))}
			want, err := answer(t, &n.Factors, q, exact.Options{})
			if err != nil {
				t.Fatal(err)
			}
			got, err := fromCircuit(t.Context(), exact.NewPrepared(&n.Factors), q)
			if err != nil {
				t.Fatal(err)
			}
			near(t, "the evidence", []float64{got.LogEvidence}, []float64{want.LogEvidence})
			for i := range q.Marginals {
				near(t, "a marginal", got.Marginals[i], want.Marginals[i])
			}
		})
	}
}

// The questions have more shapes than there is room for, so circuits are made and forgotten while others run.
func TestGoroutinesShareCircuits(t *testing.T) {
	f, r := &tangle(14, 4, 3).Factors, rand.New(rand.NewPCG(3, 4))
	questions, wanted := make([]view.Question, 120), make([]*view.Answer, 120)
	for i := range questions {
		questions[i] = randomQuestion(r, f)
		wanted[i], _ = fromCircuit(t.Context(), exact.NewPrepared(f), questions[i])
	}
	p := exact.NewPrepared(f)
	p.SetRoom(1 << 20)
	var group sync.WaitGroup
	for seed := range uint64(4) {
		group.Go(func() {
			for _, i := range rand.New(rand.NewPCG(seed, 5)).Perm(len(questions)) {
				if got, _ := fromCircuit(t.Context(), p, questions[i]); !reflect.DeepEqual(got, wanted[i]) {
					t.Errorf("question %d has the answer %v, not %v", i, got, wanted[i])
				}
			}
		})
	}
	group.Wait()
}

func TestACancelledQuestionLeavesNoMark(t *testing.T) {
	p := exact.NewPrepared(&tangle(40, 10, 4).Factors)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for range 20 {
		if _, err := fromCircuit(cancelled, p, view.Question{}); !errors.Is(err, context.Canceled) {
			t.Fatalf("the error is %v", err)
		}
	}
	if got, err := fromCircuit(t.Context(), p, view.Question{}); err != nil || got.LogEvidence != 0 {
		t.Fatalf("with no evidence the answer is %v, and the error %v", got, err)
	}
}
