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
		if _, most := depths(p.Body); most < MaxStack/expr.Lanes {
			l.out.StackSize = int(most+1) * expr.Lanes
		}
		l.stackTop = l.NewVariable(ir.Scalar, 0)
		l.Set(l.stackTop, l.Load(ir.LoadWord, header(ir.StackBottomAt)))
	}
}

// depths returns how many entries a run of a block leaves on the stack, and the most that it has there. That is infinite
// unless it is the same for all inputs.
func depths(block *expr.Block) (left, most float64) {
	if block == nil {
		return 0, 0
	}
	for _, n := range block.Nodes {
		change, peak := depths(n.Body)
		switch {
		case n.Op == expr.OpPush:
			change, peak = 1, 1
		case n.Op == expr.OpPop:
			change = -1
		case n.Op == expr.OpIf: // both arms may run
			otherChange, otherPeak := depths(n.Else)
			change, peak = change+otherChange, peak+otherPeak
		case n.Op != expr.OpLoop || change == 0:
		case n.Buffer == nil && n.Args[0].Op == expr.OpConst:
			change, peak = n.Args[0].Value*change, peak+(n.Args[0].Value-1)*max(change, 0)
		default:
			return 0, math.Inf(1)
		}
		left, most = left+change, max(most, left+peak)
	}
	return left, most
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
