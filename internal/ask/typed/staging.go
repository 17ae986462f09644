package typed

import (
	"context"
	"errors"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/plan"
	"github.com/hunch/hunch/internal/view"
)

// stage returns nil unless a variant's choices are finite, and its factors can be listed.
func (v *variant) stage(ctx context.Context, evidence []elements.Evidence) (n *network, endless bool, _ error) {
	if g, err := v.graph(ctx); err != nil || !g.MayBeFinite() {
		return nil, false, err
	}
	p, err := v.program(ctx, v.whole)
	if err != nil {
		return nil, false, err
	}
	for run := p.Start(evidence); run != nil && err == nil; run = run.Again() {
		_, err = p.execute(view.Unhurried(ctx), run, Question{}, func(m core.Machine, model core.Value) {
			factors, parts, refusal := plan.Parts(ctx, m, model, !p.open)
			if n, endless = nil, errors.Is(refusal, view.ErrLong); refusal == nil {
				n = newNetwork(factors, p.Results, parts, evidence)
			}
		})
	}
	return n, endless, err
}

// staging is what came of staging a question.
type staging struct {
	network  *network // or nil
	endless  bool     // it has a recursion that was too long to stage
	question Question // which keeps alive the addresses in its key
}

// byNetwork returns nil unless a network answers a query. It takes one that serves for any values of what the query
// observes, or else one for just these.
func (m *Model) byNetwork(ctx context.Context, v *variant, q Question, method core.Method) (*Answer, error) {
	early := view.Early(ctx, 0.5)
	sets, rest := q, q
	sets.Evidence, rest.Evidence, sets.Wanted = nil, nil, slices.Clone(q.Wanted)
	for _, e := range q.Evidence {
		if e.Relation == elements.Set {
			sets.Evidence = append(sets.Evidence, e)
		} else {
			sets.Wanted, rest.Evidence = append(sets.Wanted, e.Node), append(rest.Evidence, e)
		}
	}
	general, err := m.stageOnce(early, v, sets)
	if err != nil || general.endless {
		return nil, nil //nolint:nilerr // any fault will be met again
	}
	if rest.Only = q.Only || m.Only; !q.Only && m.Only {
		rest.Wanted = slices.Concat(m.Wanted, q.Wanted)
	}
	if f := general.network.findings(rest); f != nil {
		return general.network.answer(ctx, m, f, rest, method)
	} else if len(rest.Evidence) == 0 {
		return nil, nil
	}
	rest.Evidence = nil
	own, _, _ := v.stage(early, m.with(q).Evidence)
	if f := own.findings(rest); f != nil {
		return own.answer(ctx, m, f, rest, method)
	}
	return nil, nil
}

// stageOnce stages a query of a variant, with the nodes that it observes as wanted ones. The only error is the context's.
func (m *Model) stageOnce(ctx context.Context, v *variant, q Question) (staging, error) {
	key, whole := q.key(), m.with(q)
	for _, e := range q.Evidence {
		key = appendDigest(key, e.Key())
	}
	return m.networks.Get(ctx, string(key), func() (staging, error) {
		unobserved, err := v.unobserved.Get(ctx, "", func() (*variant, error) {
			if len(whole.Evidence) == len(v.Subjects) {
				return v, nil
			}
			return m.blankVariant(whole), nil
		})
		if err != nil {
			return staging{}, err
		}
		s := staging{question: whole}
		if s.network, s.endless, _ = unobserved.stage(ctx, whole.Evidence); s.endless { // a finite one may be shorter when observed
			g, err := unobserved.graph(ctx)
			s.endless = err == nil && g.Open()
		}
		return s, ctx.Err()
	})
}
