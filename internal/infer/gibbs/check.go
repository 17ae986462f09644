package gibbs

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hunch/hunch/internal/infer/factor"
	"github.com/hunch/hunch/internal/posterior"
)

// Every variable is checked by how far its marginal differs between the halves of the chains. The worst maxWatched of
// one round are recorded in the next, and the worst maxDiagnosed of those have the full diagnostics.
const maxWatched, maxDiagnosed = 256, 16

// Fault is a reason not to trust an answer.
type Fault uint8

// The faults, from the mildest.
const (
	Unproven   Fault = iota + 1 // better states than the best that were found may exist
	Scarce                      // there are too few effective samples
	Disagreed                   // the chains disagree
	Unfinished                  // the chains were stopped too soon to be checked
)

// Verdict is what the checks found.
type Verdict struct {
	Sweeps      int     // that were kept, in all chains
	Error       float64 // the largest standard error of any variable's probabilities
	Fault       Fault   // zero if there is none
	Variable    int     // the worst, or −1 for the log weight
	ESS         float64 // of that
	Interrupted bool
}

// estimates describes each variable after a round.
type estimates struct {
	marginals [][]float64
	// shortfalls are the reciprocals of the number of independent draws that would give each marginal so closely.
	shortfalls []float64
	urgency    []float64 // of sharing a block with other urgent variables
	largest    float64   // standard error
}

// doubt is the chance that two draws from a distribution differ.
func doubt(distribution []float64) float64 { return max(1-floats.Dot(distribution, distribution), 0) }

// estimate averages the tallies of the halves of the chains, and takes their spread as the error.
func estimate(halves [][][]float64) (e estimates) {
	n := float64(len(halves))
	for v := range halves[0] {
		mean := make([]float64, len(halves[0][v]))
		for _, half := range halves {
			floats.AddScaled(mean, 1/n, factor.Normalise(half[v]))
		}
		shortfall := 0.0
		for state, p := range mean {
			variance := 0.0
			for _, half := range halves {
				variance += (half[v][state] - p) * (half[v][state] - p) / (n * (n - 1))
			}
			shortfall, e.largest = max(shortfall, variance/max(p*(1-p), 1e-12)), max(e.largest, math.Sqrt(variance))
		}
		e.marginals, e.shortfalls = append(e.marginals, mean), append(e.shortfalls, shortfall)
		e.urgency = append(e.urgency, math.Pow(doubt(mean), 2))
	}
	return e
}

// worst returns up to count of some variables, those with the greatest shortfalls.
func (e *estimates) worst(variables []int, count int) []int {
	sorted := slices.SortedStableFunc(slices.Values(variables), func(u, v int) int { return cmp.Compare(e.shortfalls[v], e.shortfalls[u]) })
	return sorted[:min(count, len(sorted))]
}

// judge checks the last round.
func (r *run) judge() Verdict {
	worst := floats.MaxIdx(r.estimates.shortfalls)
	verdict := Verdict{Sweeps: chains * r.chains[0].sweeps, Error: r.estimates.largest, Variable: worst}
	if verdict.ESS = min(1/r.estimates.shortfalls[worst], float64(verdict.Sweeps)); verdict.ESS < posterior.MinESS {
		verdict.Fault = Scarce
	}
	variables := r.estimates.worst(r.watched, maxDiagnosed)
	columns := make([]posterior.Column, len(variables)+1)
	for i := range r.chains {
		c := &r.chains[i]
		for k, v := range variables {
			place := slices.Index(r.watched, v)
			for _, states := range c.watched {
				columns[k].Values = append(columns[k].Values, float64(states[place]))
			}
		}
		columns[len(variables)].Values = append(columns[len(variables)].Values, c.logWeights...)
	}
	variables = append(variables, -1)
	for k, e := range posterior.Summarise(posterior.DrawsOf(columns, chains), 1).Elements {
		fault := Fault(0)
		if e.Faults > posterior.LowESS {
			fault = Disagreed
		} else if e.Faults != 0 {
			fault = Scarce
		}
		ess := e.ESS()
		if e.Faults&posterior.Stuck != 0 {
			ess = chains
		}
		if fault > verdict.Fault || fault == verdict.Fault && ess < verdict.ESS {
			verdict.Fault, verdict.Variable, verdict.ESS = fault, variables[k], ess
		}
	}
	return verdict
}
