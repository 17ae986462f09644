package optimise

import (
	"slices"

	"github.com/hunch/hunch/internal/expr"
)

// Summand is a multiple of a value.
type Summand struct {
	Node  *expr.Node
	Scale float64
	Datum *expr.Node // a further factor, or nil
}

// times multiplies a value of a copy by the term's factors.
func (s Summand) times(c *expr.Copier, value *expr.Node) *expr.Node {
	if s.Datum == nil {
		return value.Times(s.Scale)
	}
	return value.Mul(c.Load(s.Datum.Buffer, c.Value(s.Datum.Args[0])).Times(s.Scale))
}

// Summands takes a real apart into the terms that it adds up, stopping at any sum that has another use
// or that lies outside the block.
func Summands(n *expr.Node, within *expr.Block, uses []int32) []Summand {
	var terms []Summand
	var add func(n *expr.Node, scale float64, datum *expr.Node)
	add = func(n *expr.Node, scale float64, datum *expr.Node) {
		open := n.Block == within && uses[n.ID] == 1 && !n.Fixed
		switch {
		case open && n.Op == expr.OpAdd:
			add(n.Args[0], scale, datum)
			add(n.Args[1], scale, datum)
		case open && n.Op == expr.OpSub:
			add(n.Args[0], scale, datum)
			add(n.Args[1], -scale, datum)
		case open && n.Op == expr.OpNeg:
			add(n.Args[0], -scale, datum)
		case open && n.Op == expr.OpMul && n.Args[1].Op == expr.OpConst:
			add(n.Args[0], scale*n.Args[1].Value, datum)
		case open && n.Op == expr.OpMul && n.Args[1].IsDatum() && datum == nil:
			add(n.Args[0], scale, n.Args[1])
		default:
			terms = append(terms, Summand{n, scale, datum})
		}
	}
	add(n, 1, nil)
	return terms
}

// increment returns the other terms of a store of the form x = x + ..., where nothing else wants x.
// As an addition it no longer ties the iterations of a loop to one another.
func (p *plan) increment(store *expr.Node) []Summand {
	if store.Buffer.Role != expr.Cell || store.Buffer.Type != expr.Real {
		return nil
	}
	terms := Summands(store.Args[1], store.Block, p.uses)
	at := slices.IndexFunc(terms, func(t Summand) bool {
		return t.Scale == 1 && t.Datum == nil && t.Node.Op == expr.OpLoad && t.Node.Buffer == store.Buffer && t.Node.Block == store.Block && p.uses[t.Node.ID] == 1
	})
	if at < 0 || len(terms) == 1 || writtenBetween(terms[at].Node, store) {
		return nil
	}
	return slices.Delete(terms, at, at+1)
}

// writtenBetween reports whether the buffer of a load changes before a later statement of its block.
func writtenBetween(load, until *expr.Node) (written bool) {
	nodes := load.Block.Nodes
	for _, statement := range nodes[slices.Index(nodes, load):slices.Index(nodes, until)] {
		statement.Walk(func(n *expr.Node) { written = written || n.Writes() == load.Buffer })
	}
	return written
}

// planSums finds the cells that only collect terms on their way to the total, which can go there
// directly, and the terms that a loop adds unchanged each time.
func (p *plan) planSums(addition *expr.Node, accesses map[*expr.Buffer][]*expr.Node) {
	if addition.Buffer != p.total {
		return
	}
	for _, term := range Summands(addition.Args[1], addition.Block, p.uses) {
		load := term.Node
		if repeated(term, addition.Block) {
			p.worthwhile = true
		}
		if load.Op != expr.OpLoad || load.Buffer.Role != expr.Cell || load.Block != addition.Block || p.uses[load.ID] != 1 {
			continue
		}
		nodes := accesses[load.Buffer]
		start, middle := nodes[0], nodes[1:max(len(nodes)-1, 1)]
		if start.Op == expr.OpStore && start.Block == load.Block && nodes[len(nodes)-1] == load && allAre(expr.OpAddTo, middle) {
			p.summing[load.Buffer], p.worthwhile = term, true
		}
	}
}

// repeated reports whether a term is the same in every iteration of a loop that is sure to run.
func repeated(term Summand, in *expr.Block) bool {
	return in.Owner != nil && countable(in.Owner) && in.Owner.Args[0].Range.Lo >= 1 && term.Node.Depth() < in.Depth
}

func (p *plan) applySum(c *expr.Copier, n *expr.Node) bool {
	if term, found := p.summing[n.Buffer]; found {
		if n.Op == expr.OpLoad {
			c.Bind(n, c.Real(0))
		} else {
			c.Accumulate(p.total, term.times(c, c.Value(n.Args[1])))
		}
		return true
	}
	var terms []Summand
	if n.Op == expr.OpStore {
		terms = p.increment(n)
	} else if n.Buffer == p.total {
		terms = Summands(n.Args[1], n.Block, p.uses)
	}
	sum := c.Real(0)
	for _, term := range terms {
		term.Node = c.Value(term.Node)
		if block := c.Block(); n.Buffer == p.total && !c.IsGuarded() && repeated(term, block) {
			c.Within(block.Parent, func() { c.Accumulate(p.total, term.times(c, term.Node).Mul(block.Owner.Args[0])) })
		} else {
			sum = sum.Add(term.times(c, term.Node))
		}
	}
	if terms != nil {
		c.Accumulate(n.Buffer, sum)
	}
	return terms != nil
}
