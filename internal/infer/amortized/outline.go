package amortized

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/posterior"
	"github.com/hunch/hunch/internal/view"
)

// Outline describes a model that has no text, by one run whose choices are fixed where they can be. It lists the
// variables that are chosen and, if it is asked to, the scores of the first values.
func Outline(ctx context.Context, model view.Generative, scored bool) (string, error) {
	o := &outliner{random: newRandom(0, 0), scored: scored, variables: map[string]bool{}}
	err := model.NewRunner().Run(ctx, o)
	return fmt.Sprintf("%q %.6g", slices.Sorted(maps.Keys(o.variables)), o.scores), err
}

type outliner struct {
	random    *rand.Rand
	scored    bool
	variables map[string]bool
	scores    []float64
	choices   int
}

func (o *outliner) Choose(name string, law view.Law) (core.Value, bool) {
	const maxScores, maxChoices = 1 << 10, 1 << 19
	o.variables[posterior.VariableOf(name)], o.choices = true, o.choices+1
	c := drawChoice(name, law, o.random)
	drawn := c.value
	switch c.form {
	case classes:
		c.choose(o.choices % len(c.options))
	case whole, continuous:
		c.point = slices.Repeat([]float64{1}, len(c.point))
		c.value, _ = c.atPoint(law)
	}
	v, score := law.Adopt(c.value)
	if c.form == "" || math.IsInf(score, -1) { // what follows may depend on the sampler's algorithm
		v, o.scored = drawn, false
	}
	if o.scored && o.choices <= maxScores {
		o.scores = append(o.scores, score)
	}
	return v, o.choices < maxChoices
}

func (*outliner) Weigh(logWeight float64) bool { return logWeight > math.Inf(-1) }

func (*outliner) Watch(core.Value, func(*rand.Rand) core.Value) {}
