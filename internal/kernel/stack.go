package kernel

import (
	"errors"

	"github.com/hunch/hunch/internal/expr"
)

// firstStack is how many elements a stack begins with, if it must grow as it is needed.
const firstStack = 1 << 9

// OverRation is the site at which a lane fails for passing Frame.Ration.
const OverRation = -1

var errStackFull = errors.New("the values saved for one gradient need more than 1 GB of stack; " +
	"look for a loop that does not end, or give an ODE looser tolerances or a lower limit on its steps")

// growStack makes more room, and first stops the lanes that have had their ration.
func (f *Frame) growStack() error {
	h := f.header
	used := int(h.StackTop-h.StackBottom) / 8
	if used >= f.maxStack {
		return errStackFull
	}
	if used >= f.allowance() {
		for lane := range expr.Lanes {
			if expr.LaneSet(h.Pushing & h.Alive).Has(lane) {
				f.fail(lane, OverRation)
			}
		}
		f.rations++
	}
	if used >= f.capacity() {
		f.resizeStack(max(min(2*used, f.allowance()), used))
		h.StackTop = h.StackBottom + 8*int64(used)
	}
	f.limitStack()
	return nil
}

// allowance is how many elements the run may use for now.
func (f *Frame) allowance() int {
	if f.Ration == 0 || f.kernel.layout.StackSize > 0 {
		return f.maxStack
	}
	return min(f.rations*f.Ration/8, f.maxStack)
}

func (f *Frame) capacity() int { return len(f.stack) - 2*f.kernel.layout.StackMargin }

func (f *Frame) limitStack() {
	f.header.StackLimit = f.header.StackBottom + 8*int64(min(f.capacity(), f.allowance()))
}

func (f *Frame) resizeStack(size int) {
	margin := f.kernel.layout.StackMargin
	stack := aligned(margin + size + margin)
	copy(stack, f.stack)
	f.stack = stack
	f.header.StackBottom = f.machine.UseStack(stack) + 8*int64(margin)
}
