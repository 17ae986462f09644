package vmp

import (
	"context"
	"math"
	"slices"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families"
	"github.com/hunch/hunch/internal/form"
	"github.com/hunch/hunch/internal/source"
)

// compiler turns a form into a network.
type compiler struct {
	expander
	*network
	weights   []float64    // of each product in the expected log density
	positions []source.Pos // where each first came

	needs      []need  // by variable
	nodeOf     []*node // by variable
	indexOf    []int32 // in its node
	slots      []int32 // by statistic, for a grid's
	owners     []*node // by moment, but for the integrals
	integrated map[form.Term]int32
	rules      [maxInputs + 1]*rule
}

func compile(ctx context.Context, f *form.Form) (_ *network, err error) {
	defer func() {
		switch stopped := recover().(type) {
		case nil:
		case refusal:
			err = stopped.error
		default:
			panic(stopped)
		}
	}()
	c := &compiler{network: &network{shown: len(f.Variables)}, integrated: map[form.Term]int32{}}
	c.algebra = algebra{ctx: ctx, Builder: f.Unmixed().Extend(), numbers: map[statistic]int32{}, links: make([]link, 1), products: map[link]product{}, places: make([]int32, 1)}
	c.expanded, c.form = map[form.Term]polynomial{}, c.Form
	c.narrow()
	var factors []form.Factor
	c.tokens, factors = findTokens(c.Form)
	for i, factor := range factors {
		if i%1024 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		c.addFactor(factor)
	}
	c.layOut()
	return c.network, ctx.Err()
}

// narrow gives each Real the bounds of the densities that it has, and ungates what only continuous values gate.
func (c *compiler) narrow() {
	c.Variables = slices.Clone(c.Variables)
	own := false
	for i := range c.Variables {
		if v := &c.Variables[i]; v.Gate != form.True && c.reads(v.Gate).continuous != none {
			if !own {
				c.Factors, own = slices.Clone(c.Factors), true
			}
			v.Gate, c.Factors[v.Prior].Gate = form.True, form.True
		}
	}
	for _, factor := range c.Factors {
		law, args := c.Law(factor.Term), c.Args(factor.Term)
		if law.Family == nil || law.Measure != families.LogDensity || factor.Gate != form.True || c.Kind(args[0]) != form.Element {
			continue
		}
		v, lo, hi := &c.Variables[c.Owner(args[0])], math.Inf(-1), math.Inf(1)
		switch law.Family.Name {
		case "lognormal", "gamma", "gamma_by_scale", "exponential", "inv_gamma":
			lo = 0
		case "beta":
			lo, hi = 0, 1
		case "uniform":
			if c.Kind(args[1]) == form.Constant && c.Kind(args[2]) == form.Constant {
				lo, hi = c.Value(args[1]), c.Value(args[2])
			}
		}
		if v.Kind == form.Real {
			v.Lo, v.Hi = max(v.Lo, lo), min(v.Hi, hi)
		}
	}
}

func (c *compiler) addFactor(factor form.Factor) {
	c.Pos = factor.Pos
	if c.Kind(factor.Term) == form.Require {
		whole := c.Apply(expr.OpOr, c.Apply(expr.OpNot, factor.Gate), c.Args(factor.Term)[0])
		if r := c.reads(whole); r.finite == several || r.continuous == several || r.continuous >= 0 && (r.finite >= 0 || c.Variables[r.continuous].Kind >= form.Simplex) {
			c.ties = append(c.ties, factor)
			return
		}
		factor.Term, factor.Gate = c.With(factor.Term, whole), form.True
	}
	p := c.expand(factor.Term)
	if factor.Gate != form.True {
		p = c.times(c.expand(factor.Gate), p)
	}
	c.add(factor.Weight, p)
}

// add adds to the expected log density.
func (c *compiler) add(times float64, p polynomial) {
	for len(c.weights) < len(c.links) {
		c.weights, c.positions = append(c.weights, 0), append(c.positions, c.Pos)
	}
	for _, m := range p {
		if math.IsNaN(m.times) || len(p) == 1 && m == (monomial{logOfZero, 0}) || math.IsInf(m.times, 0) {
			c.refuse("a value or a parameter here is impossible")
		}
		c.weights[m.of] += times * m.times
	}
}
