package plan

import (
	"context"

	"github.com/hunch/hunch/internal/graph"
	"github.com/hunch/hunch/internal/graph/conjugate"
	"github.com/hunch/hunch/internal/graph/reparam"
	"github.com/hunch/hunch/internal/graph/unroll"
	"github.com/hunch/hunch/internal/view"
)

// rewriting is what a model's graph shows before any sampling.
type rewriting struct {
	space                // without the conjugate parts, and within the bounds
	flow     *graph.Flow // nil if the model has no graph
	compiled *graph.Density
	mixtures *graph.Mixtures // nil if there are none

	parts   []conjugate.Part
	rest    *conjugate.Rest // nil if there are no parts
	bounds  reparam.Bounds
	funnels reparam.Funnels
}

// compiledOf finds the graph's density behind a model's or a query's, unless that is on the tape.
func compiledOf(density view.Density) (*graph.Density, bool) {
	if query, ok := density.(interface{ Staged() view.Density }); ok {
		density = query.Staged()
	}
	compiled, ok := density.(*graph.Density)
	return compiled, ok
}

func rewrite(ctx context.Context, density view.Density, conjugacy bool) (*rewriting, error) {
	w := &rewriting{space: space{model: density}}
	compiled, ok := compiledOf(density)
	if !ok || compiled.Dimension() == 0 {
		return w, nil
	}
	w.flow = compiled.Graph().Flow()
	w.compiled, w.mixtures = compiled, w.flow.Mixtures()
	if conjugacy {
		w.parts = conjugate.Find(w.flow)
	}
	if w.parts != nil {
		w.rest = conjugate.Without(compiled, w.parts)
		w.space = w.under(w.rest)
	}
	// The coordinates of the parts stay unknown, which leaves their factors out of what follows.
	leaves := make([]*unroll.Term, compiled.Dimension())
	for i := range w.density().Dimension() {
		leaves[w.original(i)] = unroll.Coordinate(i)
	}
	if w.density().Dimension() == 0 {
		return w, nil
	}
	position := func(i int) *unroll.Term { return leaves[i] }
	if w.bounds = reparam.FindBounds(w.flow, position); w.bounds != nil {
		chart, err := w.bounds.Chart(ctx, w.density(), compiled.Compiler())
		if err != nil {
			return nil, err
		}
		w.space, position = w.under(chart), w.bounds.Position(position)
	}
	w.funnels = reparam.FindFunnels(ctx, w.flow, position)
	return w, ctx.Err()
}

// original returns the model's own number for one of the sampler's coordinates.
func (w *rewriting) original(coordinate int) int {
	if w.rest == nil {
		return coordinate
	}
	return w.rest.Coordinates[coordinate]
}
