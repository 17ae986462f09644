package lower

import (
	"math"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/kernel/ir"
)

// entrySize is the bytes in an entry of the stack, whatever it holds.
const entrySize = 8 * expr.Lanes

// MaxStack is the most elements in a stack: 1 GB.
const MaxStack = 1 << 27

func (l *lowerer) openStack(p *expr.Program) {
	if l.usesStack {
		if size := (pushes(p.Body) + 1) * expr.Lanes; size <= MaxStack {
			l.out.StackSize = int(size)
		}
		l.stackTop = l.NewVariable(ir.Scalar, 0)
		l.Set(l.stackTop, l.Load(ir.LoadWord, header(ir.StackBottomAt)))
	}
}

// pushes counts those of one run of a block, which is infinite unless the loops around them have constant counts.
func pushes(block *expr.Block) (count float64) {
	if block == nil {
		return 0
	}
	for _, n := range block.Nodes {
		inside := pushes(n.Body) + pushes(n.Else)
		switch {
		case n.Op == expr.OpPush:
			count++
		case n.Op != expr.OpLoop || inside == 0:
			count += inside
		case n.Buffer == nil && n.Args[0].Op == expr.OpConst:
			count += n.Args[0].Value * inside
		default:
			return math.Inf(1)
		}
	}
	return count
}

// moveStack moves the pointer without a check. It is checked only as an iteration of a loop begins, and
// from one check to the next each move happens at most once, so each needs one entry of margin.
func (l *lowerer) moveStack(entries int64) {
	l.Set(l.stackTop, l.AddInt(l.Get(l.stackTop), l.Int(entries*entrySize)))
	l.out.StackMargin += expr.Lanes
}

func (l *lowerer) topEntry() ir.Address { return l.Pointer(ir.StackRegion, l.Get(l.stackTop)) }

func (l *lowerer) push(n *expr.Node) {
	if name := l.nodes[n.ID].buffer; classOf(name.Type, name.varies) == ir.Scalar {
		l.Store(ir.StoreWord, l.topEntry(), l.scalar(n.Args[0]))
	} else {
		l.Store(ir.Store, l.topEntry(), l.vector(n.Args[0]))
	}
	l.moveStack(1)
	l.nodes[n.ID].buffer.pushed = l.out.StackMargin
}

// latestPush ranks a block by how late in the code so far the values that it pops were pushed.
func (l *lowerer) latestPush(block *expr.Block) (latest int) {
	block.Walk(func(n *expr.Node) {
		if n.Op == expr.OpPop {
			latest = max(latest, l.nodes[n.ID].buffer.pushed)
		}
	})
	return latest
}

func (l *lowerer) pop(n *expr.Node) ir.Value {
	l.moveStack(-1)
	if name := l.nodes[n.ID].buffer; classOf(name.Type, name.varies) == ir.Scalar {
		return l.Load(ir.LoadWord, l.topEntry())
	}
	return l.Load(ir.Load, l.topEntry())
}

// guardStack keeps the pointer in bounds at the start of an iteration.
func (l *lowerer) guardStack(loop *expr.Node, body *survey) {
	top := l.stackTop
	if body.pops {
		bottom := l.Load(ir.LoadWord, header(ir.StackBottomAt))
		l.If(l.CompareInt(l.Get(top), ir.Less, bottom), func() { l.Set(top, bottom) }, nil)
	}
	if body.pushes {
		l.If(l.CompareInt(l.Get(top), ir.NotLess, l.Load(ir.LoadWord, header(ir.StackLimitAt))), func() {
			l.Store(ir.StoreWord, header(ir.StackTopAt), l.Get(top))
			pushing := l.running(l.Int(int64(expr.AllLanes)))
			if loop.Buffer != nil {
				pushing = l.unfinished(loop)
			}
			l.Store(ir.StoreWord, header(ir.PushingAt), pushing)
			l.Emit(l.exit(Exit{Kind: Grow, Uniform: true}, l.Int(1)))
			l.Set(top, l.Load(ir.LoadWord, header(ir.StackTopAt)))
		}, nil)
	}
}
