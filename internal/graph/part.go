package graph

import (
	"slices"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/expr/optimise"
)

// maxPartings is how many times a plate may be parted in two.
const maxPartings = 3

// partPlates parts each plate that passes over some rows into one for the rows that meet its condition and one for the rest.
// Neither has the branch, so each may be condensed.
func partPlates(p *expr.Program, total *expr.Buffer) *expr.Program {
	for range maxPartings {
		scopes, parted := p.Scopes(), map[*expr.Node]*plate{}
		scopes[total] = p.Body
		for _, n := range p.Body.Nodes {
			if plate := asPlate(n, scopes); plate != nil && plate.guard() != nil {
				parted[n] = plate
			}
		}
		if len(parted) == 0 {
			break
		}
		p = optimise.Loops(expr.Rewrite(p, func(c *expr.Copier, n *expr.Node) bool {
			if plate := parted[n]; plate != nil {
				plate.writeRows(c, true)
				plate.writeRows(c, false)
			}
			return parted[n] != nil
		}), total)
	}
	return p
}

// guard returns the last condition on a row's data that decides whether it adds something, or nil.
func (p *plate) guard() *expr.Node {
	simple := true
	p.loop.Walk(func(n *expr.Node) {
		simple = simple && n.Op != expr.OpPush && (n.Op != expr.OpLoop || n.Buffer == nil)
	})
	for _, n := range slices.Backward(p.loop.Body.Nodes) {
		if simple && (n.Op == expr.OpIf || n.Op == expr.OpSelect && (n.Args[1].Is(0) || n.Args[2].Is(0))) && p.isRow(n.Args[0]) {
			return n.Args[0]
		}
	}
	return nil
}

// writeRows writes the plate for the rows in which its guard has a value, with working buffers of their own.
func (p *plate) writeRows(c *expr.Copier, value bool) {
	guard := p.guard()
	rowsOf := func(data *expr.Tables) (rows []float64) {
		for row, condition := range data.Column(guard, []*expr.Node{p.loop.Index}) {
			if (condition != 0) == value {
				rows = append(rows, float64(row))
			}
		}
		return rows
	}
	prelude := expr.PreludeOf(guard)
	count := expr.Ask(prelude, func(data *expr.Tables) int { return len(rowsOf(data)) })
	if count == 0 {
		return
	}
	own := map[*expr.Buffer]*expr.Buffer{}
	p.loop.Walk(func(n *expr.Node) {
		if b := n.Writes(); b != nil && !p.outer(b) && own[b] == nil {
			own[b] = expr.NewBuffer(b.Name, b.Role, b.Type, b.Size)
			c.StandIn(own[b], b)
		}
	})
	outerRule := c.Rule
	c.Rule = func(n *expr.Node) bool {
		if n == guard {
			c.Bind(n, c.Bool(value))
		} else if own[n.Buffer] != nil {
			c.Access(n, own[n.Buffer], c.Value(n.Args[0]))
		}
		return n == guard || own[n.Buffer] != nil
	}
	rows, loop := prelude.Derive(expr.Int, expr.Between(0, float64(p.rows-1)), rowsOf), c.Like(p.loop)
	loop.Count = c.Int(count)
	c.Loop(loop, func(i *expr.Node) { c.Iteration(p.loop, c.Load(rows, i)) })
	c.Rule = outerRule
}
