package typed

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/ask"
	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/lang/native"
	"github.com/hunch/hunch/internal/plan"
	"github.com/hunch/hunch/internal/view"
)

// Answer is the joint distribution of some nodes, from which that of others may follow. It is safe for concurrent use.
type Answer struct {
	Method             string
	Exact, Interrupted bool
	LogEvidence        float64  // NaN if the method gives none
	LogProbability     float64  // of the most probable values and the evidence together, or NaN
	Unexplored         float64  // see core.Marginal
	ParetoK, ELBO      *float64 // of an approximation
	Problems, Warnings []string

	found    found
	evidence []elements.Evidence
	seed     uint64
	places   *native.Places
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
	return &Answer{Method: method, LogEvidence: logEvidence, LogProbability: math.NaN(), found: what, evidence: q.Evidence, seed: q.Seed, places: m.places}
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
	values, err := d.run(context.Background(), t, nil)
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
	rows, err := d.run(ctx, t, rand.New(rand.NewPCG(a.seed, forwardStream)))
	t.addAll(d.Results, rows)
	return err
}

// derivation is a program that gives some nodes from known ones.
type derivation struct {
	*program
	evidence []elements.Evidence // that sets the known nodes, and then the observed ones
	causes   []*elements.Node    // the known nodes that it reads
	reads    []int               // and their places in the evidence
}

func (a *Answer) derive(ctx context.Context, known, wanted []*elements.Node, extent elements.Extent) (*derivation, error) {
	d, q, set := &derivation{}, elements.Question{Wanted: wanted}, make(map[*elements.Node]bool, len(known)+len(a.evidence))
	add := func(n *elements.Node, v core.Value) {
		if !set[n] {
			subject := elements.Subject{Node: n, Relation: elements.Set}
			set[n], q.Subjects, d.evidence = true, append(q.Subjects, subject), append(d.evidence, elements.Evidence{Subject: subject, Value: v})
		}
	}
	for _, n := range known {
		add(n, core.Value{})
	}
	for _, e := range a.evidence {
		if e.Relation != elements.Weigh {
			add(e.Node, e.Value)
		}
	}
	g, err := elements.Resolve(ctx, a.places, q)
	if err == nil {
		d.program, err = lower(ctx, g, extent)
	}
	if err != nil {
		return nil, err
	}
	for _, i := range slices.Compact(slices.Sorted(slices.Values(d.Reads))) {
		if i < len(known) {
			d.causes, d.reads = append(d.causes, known[i]), append(d.reads, i)
		}
	}
	return d, nil
}

// run returns the list of results for each row. Without random numbers, a choice is an error.
func (d *derivation) run(ctx context.Context, t *table, random *rand.Rand) (rows []core.Value, failed error) {
	run := d.Start(d.evidence)
	_, err := d.execute(ctx, run, Question{}, func(m core.Machine, model core.Value) {
		for row := 0; row < t.count && failed == nil; row++ {
			for k, i := range d.reads {
				run.Give(m, i, t.columns[d.causes[k]](row))
			}
			x := plan.Execution(m, model)
			x.Restart()
			event, err := x.Simulate(random)
			if failed = withoutCalls(err); err == nil && event != view.Returns {
				failed = x.Errorf("this element is not in the answer, and what was asked depends on it").WithHint("Give the element that you ask about to Prepare or to Query.")
				failed = withoutCalls(failed)
			} else if rows = append(rows, x.Result()); row == 0 && err == nil {
				failed = ask.CheckDrawnValues(t.count, sizeOf(rows[0]))
			}
		}
	})
	if failed = cmp.Or(err, failed); failed != nil {
		return nil, failed
	}
	return rows, nil
}

func sizeOf(v core.Value) int {
	size := 1
	for _, part := range native.Parts(v) {
		size += sizeOf(part)
	}
	return size
}
