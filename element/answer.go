package element

import (
	"math"
	"slices"

	"github.com/hunch/hunch/internal/ask"
	"github.com/hunch/hunch/internal/ask/typed"
)

// Answer is what a query has found. Read it with [Element.In]. It is immutable, and safe for concurrent use.
type Answer struct{ inner typed.Answer }

func (a *Answer) found() *typed.Answer {
	if a == nil {
		return &typed.Answer{LogEvidence: math.NaN(), LogProbability: math.NaN(), Problems: []string{"There is no answer."}}
	}
	return &a.inner
}

// Method names the inference that gave the answer.
func (a *Answer) Method() string { return a.found().Method }

// Exact reports whether the answer is free of Monte Carlo error and of approximation.
func (a *Answer) Exact() bool { return a.found().Exact }

// Trusted is the verdict of the diagnostics: there are no [Answer.Problems].
func (a *Answer) Trusted() bool { return len(a.found().Problems) == 0 }

// Interrupted reports whether the context ended, so that this is the best answer that there was time for.
func (a *Answer) Interrupted() bool { return a.found().Interrupted }

// Problems say why the answer is not to be trusted, and what to try.
func (a *Answer) Problems() []string { return slices.Clone(a.found().Problems) }

// Warnings are lesser matters.
func (a *Answer) Warnings() []string { return slices.Clone(a.found().Warnings) }

// LogEvidence is the log probability of all the evidence, or an estimate of it, if the method gives one.
func (a *Answer) LogEvidence() (_ float64, known bool) {
	return a.found().LogEvidence, !math.IsNaN(a.found().LogEvidence)
}

// EvidenceError is the standard error of the log evidence that comes with Prefer("vmp").
func (a *Answer) EvidenceError() (_ float64, known bool) { return ask.Known(a.found().EvidenceError) }

// LogProbability is that of the values which [Model.MostProbable] found and the evidence together, if the method gives it.
func (a *Answer) LogProbability() (_ float64, known bool) {
	return a.found().LogProbability, !math.IsNaN(a.found().LogProbability)
}

// ParetoK is the shape of the tail of an approximation's importance weights. Above 0.7 the approximation is poor.
func (a *Answer) ParetoK() (_ float64, known bool) { return ask.Known(a.found().ParetoK) }

// ELBO is the lower bound on the log evidence that an approximation gives.
func (a *Answer) ELBO() (_ float64, known bool) { return ask.Known(a.found().ELBO) }
