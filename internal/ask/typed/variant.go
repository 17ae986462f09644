package typed

import (
	"context"
	"strconv"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/lang/native"
	"github.com/hunch/hunch/internal/plan"
	"github.com/hunch/hunch/internal/shelf"
)

// variant is a model with some subjects and wanted nodes added, and the forms of it that have been needed so far.
type variant struct {
	elements.Question
	places  *native.Places
	sources elements.Extent
	whole   elements.Extent // which gives every node that it can, for staging
	density *density        // nil if it has none

	graphs     shelf.Shelf[*elements.Graph]
	programs   shelf.Shelf[*program]
	densities  shelf.Shelf[*density]
	unobserved shelf.Shelf[*variant] // in which what a query observes is only wanted
}

func (m *Model) blankVariant(q Question) *variant {
	v := &variant{Question: q.question(), places: m.places, sources: elements.Sources, whole: elements.Everything}
	if q.Only {
		v.sources, v.whole = elements.OnlyWanted, elements.OnlyWanted
	}
	return v
}

// tryDensity returns a variant, with its density if it has one.
func (m *Model) tryDensity(ctx context.Context, q Question) (_ *variant, err error) {
	v := m.blankVariant(q)
	v.density, err = v.densityWithout(ctx, core.OmitNothing)
	return v, err
}

// check lowers a variant that has no density, to find its mistakes.
func (v *variant) check(ctx context.Context) (err error) {
	if v.density == nil {
		_, err = v.program(ctx, v.sources)
	}
	return err
}

// variantOf returns the variant for a query.
func (m *Model) variantOf(ctx context.Context, q, whole Question) (*variant, error) {
	if m.base != nil && len(q.Wanted)+len(q.Evidence) == 0 && !q.Only {
		return m.base, nil
	}
	return m.variants.Get(ctx, string(q.key()), func() (*variant, error) {
		v, err := m.tryDensity(ctx, whole)
		if err != nil {
			return nil, err
		}
		return v, v.check(ctx)
	})
}

func (v *variant) graph(ctx context.Context) (*elements.Graph, error) {
	return v.graphs.Get(ctx, "", func() (*elements.Graph, error) { return elements.Resolve(ctx, v.places, v.Question) })
}

func (v *variant) program(ctx context.Context, extent elements.Extent) (*program, error) {
	return v.programs.Get(ctx, strconv.Itoa(int(extent)), func() (*program, error) {
		g, err := v.graph(ctx)
		if err != nil {
			return nil, err
		}
		return lower(ctx, g, extent)
	})
}

// densityWithout returns nil if the variant has no density.
func (v *variant) densityWithout(ctx context.Context, omitted core.Omission) (*density, error) {
	return v.densities.Get(ctx, strconv.Itoa(int(omitted)), func() (*density, error) {
		lowered, err := elements.LowerDensity(ctx, v.places, v.Question, omitted)
		if lowered == nil || err != nil {
			return nil, err
		}
		return &density{lowered, plan.Compile(lowered.Program)}, nil
	})
}
