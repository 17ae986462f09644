package function

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/view"
)

const surveyRuns = 1000

// prior answers each choice with a draw.
type prior struct{ r *rand.Rand }

func (p prior) Choose(_ string, law view.Law) (core.Value, bool) { return law.Draw(p.r), true }
func (prior) Weigh(float64) bool                                 { return true }

// Names lists those that some runs from the prior come to, in the order in which they are first met.
func (b *Bound) Names(ctx context.Context) (names []string, _ error) {
	d, h := newDirect(b.newSession(), b.f), prior{rand.New(rand.NewPCG(0, 0))}
	for range surveyRuns {
		if err := d.Run(ctx, h); err != nil {
			return nil, err
		}
	}
	for _, s := range slices.SortedFunc(maps.Values(d.table.byName), func(a, b *site) int { return a.number - b.number }) {
		if s.leaf != "" {
			names = append(names, s.name)
		}
	}
	return names, nil
}
