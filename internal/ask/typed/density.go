package typed

import (
	"cmp"
	"context"
	"math"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/plan"
	"github.com/hunch/hunch/internal/posterior"
	"github.com/hunch/hunch/internal/view"
)

// density is a model with parameters, and its code.
type density struct {
	*elements.Density
	compiled *plan.Program
}

// fit treats what the evidence depends on as Stan's models are treated, and then draws the rest forwards. It returns
// nil if the data do not suit a density.
func (m *Model) fit(ctx context.Context, v *variant, q Question, method core.Method) (*Answer, error) {
	omitted := core.OmitNothing
	if q.MostProbable {
		if method != core.MLE {
			method = core.MAP
		}
		omitted = method.Omits()
	}
	d, err := v.densityWithout(ctx, omitted)
	if err != nil {
		return nil, err
	}
	data := d.Data(q.Evidence)
	if data == nil {
		return nil, nil
	}
	bound, err := d.compiled.Bind(ctx, data, plan.Options{})
	if err != nil {
		return nil, err
	}
	bound.Report = q.captioned(bound.Report, d.Results)
	options := plan.SampleOptions{Seed: q.Seed, Threads: q.Threads, Relabelled: q.Alike != nil, Flagless: true}
	if q.MostProbable {
		return m.climb(ctx, d, bound, q, method, options)
	}
	options.LogEvidence, options.Draws = q.LogEvidence, (q.Draws+view.Lanes-1)/view.Lanes
	sampled, err := bound.Fit(ctx, method, options)
	if err != nil {
		return nil, err
	}
	rows := d.tableOf(sampled.Draws, q)
	a := m.summarised(q, sampled.Summary, rows)
	return a, a.extend(view.Respite(ctx, forwardRespite), rows, q.Wanted, v.sources)
}

func (m *Model) summarised(q Question, s *posterior.Summary, rows *table) *Answer {
	a := m.newAnswer(q, s.Method, *cmp.Or(s.LogEvidence, new(math.NaN())), rows)
	a.Interrupted, a.Problems, a.Warnings = s.Interrupted, s.Problems, s.Warnings
	a.ParetoK, a.ELBO = s.ParetoK, s.ELBO
	return a
}

// climb finds the mode of the draws that the evidence depends on.
func (m *Model) climb(ctx context.Context, d *density, bound *plan.Model, q Question, method core.Method, options plan.SampleOptions) (*Answer, error) {
	s, values, err := plan.Mode(ctx, bound.Density, bound.Report, method, options)
	if err != nil {
		return nil, err
	}
	top := newTable(1, nil, q)
	d.addResults(top, bound.Report.Variables(), func(_, place int) float64 { return values[place] })
	a := m.summarised(q, s, top)
	a.LogProbability = s.Best.LogProbability
	return a, nil
}

// forwardRespite is the work that drawing forwards may do after a context has ended.
const forwardRespite = 1 << 14

// tableOf gives each variable's draws to its node, chain after chain.
func (d *density) tableOf(draws *posterior.Draws, q Question) *table {
	t := newTable(draws.Len(), nil, q)
	d.addResults(t, draws.Variables, func(row, place int) float64 {
		chain := 0
		for ; row >= draws.Chains[chain].Len(); chain++ {
			row -= draws.Chains[chain].Len()
		}
		return draws.Chains[chain].Column(place)[row]
	})
	return t
}

// addResults gives a table the nodes of some variables, whose numbers follow one another in each row.
func (d *density) addResults(t *table, variables []view.Variable, at func(row, place int) float64) {
	add := func(n *elements.Node, dims []int, first int) {
		t.add(n, func(row int) core.Value {
			next := first
			return nest(dims, func() float64 { next++; return at(row, next-1) })
		})
	}
	first := 0
	for i, variable := range variables {
		items, rolled := d.Items[d.Results[i]]
		if !rolled {
			add(d.Results[i], variable.Dims, first)
		}
		for k, item := range items {
			add(item, nil, first+k)
		}
		first += variable.Size()
	}
}

// nest makes lists of some numbers, in row-major order.
func nest(dims []int, next func() float64) core.Value {
	if len(dims) == 0 {
		return core.Real(next())
	}
	list := core.NewList(dims[0], 0)
	for i := range list.Items {
		list.Items[i] = nest(dims[1:], next)
	}
	return core.Of(list)
}
