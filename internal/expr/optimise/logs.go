package optimise

import (
	"math"

	"github.com/hunch/hunch/internal/expr"
)

// slight reports whether a logarithm may be scaled so without magnifying the rounding of a factor near 1.
func slight(scale float64) bool { return math.Abs(scale) <= 128 }

// product is a running product, kept as mantissa·2^exponent so that it cannot overflow.
type product struct {
	scale              *expr.Node
	mantissa, exponent *expr.Buffer
}

// GatherLogs replaces the logarithms that loops add to the total, and use for nothing else, by one
// logarithm of a product. It comes after differentiation, which has no need of their values.
func GatherLogs(p *expr.Program, total *expr.Buffer) *expr.Program {
	if !OnlyAddedTo(p, total) {
		return p
	}
	uses, products := p.Uses(), []product(nil)
	productFor := func(c *expr.Copier, scale *expr.Node) product {
		for _, known := range products {
			if known.scale == scale {
				return known
			}
		}
		made := product{scale, expr.NewCell("mantissa", expr.Real), expr.NewCell("exponent", expr.Real)}
		c.Within(c.Program().Body, func() {
			c.Set(made.mantissa, c.Real(1))
			c.Set(made.exponent, c.Real(0))
		})
		c.Forget(made.mantissa)
		products = append(products, made)
		return made
	}
	c := expr.NewCopier(p)
	c.Rule = func(n *expr.Node) bool {
		if n.Op != expr.OpAddTo || n.Buffer != total || !n.Block.InLoop() {
			return false
		}
		rest := c.Real(0)
		for _, term := range Summands(n.Args[1], n.Block, uses) {
			outside := c.Value(term.Node)
			if term.Node.Block == n.Block && uses[term.Node.ID] == 1 {
				if left, factor := splitLog(c.Builder, outside); factor != nil && term.times(c, c.Real(1)).Satisfies(slight) {
					outside = left
					into := productFor(c, term.times(c, c.Real(1)))
					grown := c.Get(into.mantissa).Mul(factor)
					c.Set(into.mantissa, c.Apply(expr.OpMantissa, grown))
					c.Accumulate(into.exponent, c.Apply(expr.OpExponent, grown))
				}
			}
			rest = rest.Add(term.times(c, outside))
		}
		c.Accumulate(total, rest)
		return true
	}
	c.Copy(p.Body)
	for _, done := range products {
		c.Accumulate(total, c.Get(done.mantissa).Log().Add(c.Get(done.exponent).Times(math.Ln2)).Mul(done.scale))
	}
	Prune(c.Program(), total)
	return c.Program()
}

// splitLog writes n as outside + log(factor), or returns n and nil.
func splitLog(b *expr.Builder, n *expr.Node) (outside, factor *expr.Node) {
	// log(1 + e^−|x|) is −log inv_logit(|x|), which the derivative needs too.
	softened := func(x *expr.Node) *expr.Node { return x.Abs().Neg().Exp().Plus(1) }
	switch n.Op {
	case expr.OpLog:
		return b.Real(0), n.Args[0]
	case expr.OpLog1p:
		return b.Real(0), n.Args[0].Plus(1)
	case expr.OpLog1pExp:
		return b.Real(0).Max(n.Args[0]), softened(n.Args[0])
	case expr.OpLogAddExp:
		return n.Args[0].Max(n.Args[1]), softened(b.Gap(n.Args[0], n.Args[1]))
	}
	return n, nil
}
