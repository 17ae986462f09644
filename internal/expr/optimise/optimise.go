// Package optimise rewrites an expr.Program into a faster one that gives the same results, up to
// rounding and the order in which checks fail.
//
// It relies on two promises of the program's author. Every element of a Local buffer is written before
// it is read, by code that runs each time the buffer comes into use. A total, where one is named, is
// a cell that is read after the program ends.
package optimise

import "github.com/hunch/hunch/internal/expr"

// maxRounds bounds the work on a program. Each round reaches one loop deeper.
const maxRounds = 12

// Loops fuses loops, shrinks the buffers between them, unrolls the small ones and turns small buffers
// into variables. total may be nil.
func Loops(p *expr.Program, total *expr.Buffer) *expr.Program {
	Prune(p, total)
	// Fusion comes first, since an unrolled loop no longer fuses.
	for _, unroll := range []bool{false, true} {
		for range maxRounds {
			plan := newPlan(p, total, unroll)
			if !plan.worthwhile {
				break
			}
			p = expr.Rewrite(p, plan.apply)
			Prune(p, total)
		}
	}
	return p
}

// Tidy copies a program, which shares, lifts and forwards what an earlier rewrite exposed.
func Tidy(p *expr.Program, total *expr.Buffer) *expr.Program {
	Prune(p, total)
	p = expr.Rewrite(p, nil)
	Prune(p, total)
	return p
}

// plan is a set of rewrites that one copy of the program makes together.
type plan struct {
	worthwhile bool
	unroll     bool
	uses       []int32
	total      *expr.Buffer // nil unless the program only adds to it

	sunk    map[*expr.Node]bool         // loops that a later one takes in
	fused   map[*expr.Node][]*expr.Node // the loops that run in place of the last of them
	shrunk  map[*expr.Buffer]*shrinking
	split   map[*expr.Buffer][]*expr.Buffer // a cell for each element
	summing map[*expr.Buffer]Summand        // cells that end up in the total, and their multiples
}

func newPlan(p *expr.Program, total *expr.Buffer, unroll bool) *plan {
	plan := &plan{
		unroll: unroll, uses: p.Uses(),
		sunk: map[*expr.Node]bool{}, fused: map[*expr.Node][]*expr.Node{}, shrunk: map[*expr.Buffer]*shrinking{},
		split: map[*expr.Buffer][]*expr.Buffer{}, summing: map[*expr.Buffer]Summand{},
	}
	accesses := accessesOf(p.Body.Nodes...)
	if OnlyAddedTo(p, total) {
		plan.total = total
	}
	plan.planBuffers(accesses)
	plan.planFusion(p.Body)
	p.Body.Walk(func(n *expr.Node) {
		switch n.Op {
		case expr.OpLoop:
			plan.planFusion(n.Body)
			plan.worthwhile = plan.worthwhile || unroll && unrolls(n, n.Args[0])
		case expr.OpIf:
			plan.planFusion(n.Body)
			plan.planFusion(n.Else)
			plan.worthwhile = plan.worthwhile || flattens(n)
		case expr.OpStore:
			plan.worthwhile = plan.worthwhile || plan.increment(n) != nil
		case expr.OpAddTo:
			plan.planSums(n, accesses)
		}
	})
	return plan
}

func (p *plan) apply(c *expr.Copier, n *expr.Node) bool {
	switch n.Op {
	case expr.OpLoop:
		return p.applyLoop(c, n)
	case expr.OpIf:
		return flatten(c, n)
	case expr.OpLoad, expr.OpStore, expr.OpAddTo:
		return p.applyBuffer(c, n) || p.applySum(c, n)
	}
	return false
}

func (p *plan) applyLoop(c *expr.Copier, n *expr.Node) bool {
	if loops := p.fused[n]; loops != nil && !p.sunk[n] {
		c.Loop(c.Like(loops...), func(index *expr.Node) {
			for _, loop := range loops {
				c.Iteration(loop, index)
			}
		})
		return true
	}
	if count := c.Value(n.Args[0]); !p.sunk[n] && p.unroll && unrolls(n, count) {
		for i := range int(count.Value) {
			c.Iteration(n, c.Int(i))
		}
		return true
	}
	return p.sunk[n]
}

// accessesOf lists, for each writable buffer, the nodes that read or write it, in order.
func accessesOf(nodes ...*expr.Node) map[*expr.Buffer][]*expr.Node {
	accesses := map[*expr.Buffer][]*expr.Node{}
	for _, root := range nodes {
		root.Walk(func(n *expr.Node) {
			for _, buffer := range [...]*expr.Buffer{n.Reads(), n.Writes()} {
				if buffer != nil && buffer.Writable() {
					accesses[buffer] = append(accesses[buffer], n)
				}
			}
		})
	}
	return accesses
}

// OnlyAddedTo reports whether there is a cell, and the program does nothing but add to it.
func OnlyAddedTo(p *expr.Program, cell *expr.Buffer) bool {
	only := cell != nil
	p.Body.Walk(func(n *expr.Node) { only = only && (n.Buffer != cell || n.Op == expr.OpAddTo) })
	return only
}
