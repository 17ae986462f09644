package typed

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/lang/native"
)

// Answer is the joint distribution of some nodes, from which that of others may follow. It is safe for concurrent use.
type Answer struct {
	Method             string
	Exact, Interrupted bool
	LogEvidence        float64  // NaN if the method gives none
	LogProbability     float64  // of the most probable values and the evidence together, or NaN
	Unexplored         float64  // see core.Marginal
	ParetoK, ELBO      *float64 // of an approximation
	EvidenceError      *float64 // see plan.Remarks
	Problems, Warnings []string

	found    found
	evidence []elements.Evidence
	seed     uint64
	model    *Model
	unseen   float64 // the log of the number of labellings, for each that the draws had before they were aligned
}

// found is what an Answer has found.
type found interface {
	known() []*elements.Node
	has(*elements.Node) bool
	// joint returns a table that has some known nodes, and draws one that has them all, and is the same each time.
	joint([]*elements.Node) (*table, error)
	draws() (*table, error)
}

func (m *Model) newAnswer(q Question, method string, logEvidence float64, what found) *Answer {
	return &Answer{Method: method, LogEvidence: logEvidence, LogProbability: math.NaN(), found: what, evidence: q.Evidence, seed: q.Seed, model: m}
}

// Values returns a node's values, which need not all differ, and their probabilities unless they are draws.
func (a *Answer) Values(n *elements.Node) ([]core.Value, []float64, error) {
	return a.values(n, a.found.joint)
}

// Draws returns a node's value in each of some draws, which are the same for every node.
func (a *Answer) Draws(n *elements.Node) ([]core.Value, error) {
	values, _, err := a.values(n, func([]*elements.Node) (*table, error) { return a.found.draws() })
	return values, err
}

func (a *Answer) values(n *elements.Node, rowsOf func([]*elements.Node) (*table, error)) ([]core.Value, []float64, error) {
	if a.found.has(n) {
		t, err := rowsOf([]*elements.Node{n})
		if err != nil {
			return nil, nil, err
		}
		values, of := make([]core.Value, t.count), t.columns[n]
		for row := range values {
			values[row] = of(row)
		}
		return values, t.weights, nil
	}
	d, err := a.derive(context.Background(), a.found.known(), []*elements.Node{n}, elements.OnlyWanted)
	if err != nil {
		return nil, nil, err
	}
	t, err := rowsOf(d.causes)
	if err != nil {
		return nil, nil, err
	}
	values, err := d.run(context.Background(), a.evidence, t, nil)
	for row := range values {
		values[row] = native.Parts(values[row])[0]
	}
	return values, t.weights, err
}

// extend draws the wanted nodes that a table lacks, given each of its rows. No evidence may depend on them.
func (a *Answer) extend(ctx context.Context, t *table, wanted []*elements.Node, extent elements.Extent) error {
	const forwardStream = 0x666f7277617264
	if wanted = slices.DeleteFunc(slices.Clone(wanted), t.has); len(wanted) == 0 {
		return nil
	}
	d, err := a.derive(ctx, t.nodes, wanted, extent)
	if err != nil {
		return err
	}
	rows, err := d.run(ctx, a.evidence, t, rand.New(rand.NewPCG(a.seed, forwardStream)))
	t.addAll(d.Results, rows)
	return err
}
