package lower

import (
	"slices"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/kernel/elementary"
)

// analyse finds the buffers of a program, and which nodes and buffers differ between lanes. It
// returns a guess at the number of instructions.
func (l *lowerer) analyse(p *expr.Program) (size int) {
	scopes := p.Scopes()
	find := func(b *expr.Buffer) *buffer {
		found := l.buffers[b]
		if found == nil && b != nil {
			found = &buffer{Buffer: b, scope: scopes[b].Depth, inMemory: b.Role != expr.Cell && b.Role != expr.Saved}
			found.varies = b.Role == expr.Input || b.Role == expr.Output || b.Role == expr.Dealt
			l.buffers[b] = found
			l.mentioned = append(l.mentioned, found)
		}
		return found
	}
	p.Body.Walk(func(n *expr.Node) {
		size += (1 + elementary.Size(n.Op)) * (1 + min(n.Block.Depth, 1))
		if n.IsDatum() {
			l.out.Datums = append(l.out.Datums, Datum{Node: n})
		} else if n.Buffer != nil {
			l.nodes[n.ID].buffer = find(n.Buffer)
		}
		switch n.Op {
		case expr.OpPush, expr.OpPop:
			l.usesStack = true
		case expr.OpHost:
			l.operands = max(l.operands, len(n.Args))
			if in := find(n.Host.In); in != nil {
				in.inMemory = true
			}
			if out := find(n.Host.Out); out != nil {
				out.inMemory, out.varies = true, true
			}
		}
	})
	for again := true; again; {
		again = l.spread(p.Body, 0)
	}
	return size + 64
}

// spread marks what depends on something that varies, and reports whether a buffer was marked after it
// had been read. The innermost arm of a varying branch around the block is at maskDepth.
func (l *lowerer) spread(block *expr.Block, maskDepth int) (again bool) {
	if block == nil {
		return false
	}
	for _, n := range block.Nodes {
		info := &l.nodes[n.ID]
		for _, arg := range n.Args {
			info.varies = info.varies || l.nodes[arg.ID].varies
		}
		switch b := info.buffer; n.Op {
		case expr.OpHost:
			info.varies = true
		case expr.OpLoad, expr.OpPop:
			if b != nil {
				info.varies, b.read = info.varies || b.varies, true
			}
		case expr.OpStore, expr.OpAddTo, expr.OpPush:
			if !b.varies && (info.varies || b.obeys(maskDepth)) {
				b.varies, again = true, again || b.read
			}
		case expr.OpIf, expr.OpLoop:
			inner := maskDepth
			if info.varies {
				inner = block.Depth + 1
			}
			again = l.spread(n.Body, inner) || again
			again = l.spread(n.Else, inner) || again
		}
	}
	return again
}

// exact reports whether the Range of a uniform Int can be relied on to keep an access in bounds.
func (l *lowerer) exact(n *expr.Node) bool {
	return !l.nodes[n.ID].doubtful && n.Range.Within(-expr.MaxInt, expr.MaxInt)
}

// doubtful reports whether a node's value may leave its Range here, though it cannot by expr.Eval: an
// int64 wraps around, a fused product rounds differently, and the stack or a cell may be misused.
func (l *lowerer) doubtful(n *expr.Node) bool {
	switch {
	case n.Op == expr.OpLoad:
		return n.Buffer.Writable()
	case n.Op == expr.OpPop, n.Op == expr.OpToInt && n.Args[0].Type == expr.Real:
		return true
	case n.Op >= expr.OpLess && n.Op <= expr.OpNotEq:
		return false
	}
	return slices.ContainsFunc(n.Args, func(arg *expr.Node) bool { return !l.exact(arg) })
}
