package kernel

import (
	"math/bits"
	"slices"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/kernel/lower"
)

// serve does what the code returned to Go for.
func (f *Frame) serve(e *lower.Exit) error {
	h := f.header
	if e.Kind == lower.Grow {
		return f.growStack()
	}
	if e.Uniform {
		result := f.evaluate(e, bits.TrailingZeros8(uint8(h.Lanes)))
		for lane := range h.Result {
			h.Result[lane] = result
		}
		return nil
	}
	for lanes := uint8(h.Lanes & h.Alive); lanes != 0; lanes &= lanes - 1 {
		switch lane := bits.TrailingZeros8(lanes); e.Kind {
		case lower.Fail:
			f.fail(lane, e.Node.Site)
		case lower.Call:
			f.callRoutine(e, lane)
		default:
			h.Result[lane] = f.evaluate(e, lane)
		}
	}
	return nil
}

func (f *Frame) fail(lane, site int) {
	f.failures[lane] = site
	f.header.Alive &^= 1 << lane
}

func (f *Frame) operand(i, lane int) float64 {
	return f.memory[f.kernel.layout.Operands+i*expr.Lanes+lane]
}

func (f *Frame) evaluate(e *lower.Exit, lane int) float64 {
	if e.Kind == lower.Mend {
		return expr.Eval(e.Node.Op, f.header.Operand[lane], 0, 0)
	}
	return expr.Eval(e.Node.Op, f.operand(0, lane), f.operand(1, lane), f.operand(2, lane))
}

func (f *Frame) callRoutine(e *lower.Exit, lane int) {
	call, host := &f.call, e.Node.Host
	scalars, operands := slices.Grow(call.Scalars[:0], len(e.Node.Args))[:len(e.Node.Args)], f.memory[f.kernel.layout.Operands+lane:]
	for i := range scalars {
		scalars[i] = operands[i*expr.Lanes]
	}
	call.Scalars, call.In, call.Out = scalars, call.In[:0], call.Out[:0]
	if host.In != nil {
		call.In = f.laneCopy(call.In, host.In, e.In, lane)
	}
	if host.Out != nil {
		call.Out = f.laneCopy(call.Out, host.Out, e.Out, lane)
	}
	call.Result, call.Rand = 0, f.Rand[lane]
	if host.Routine.Run(call) != nil {
		f.fail(lane, e.Node.Site)
	}
	f.header.Result[lane] = call.Result
	if host.Out != nil {
		for i, value := range call.Out[:host.Out.Size] {
			f.memory[e.Out.Start+i*expr.Lanes+lane] = value
		}
	}
}

// laneCopy returns one lane's elements of a buffer, in the room of an earlier copy.
func (f *Frame) laneCopy(room []float64, b *expr.Buffer, place lower.Place, lane int) []float64 {
	if b.Role == expr.Data {
		return append(room, f.kernel.tables.Of(b)...)
	}
	room = slices.Grow(room, b.Size)[:b.Size]
	elements := f.memory[place.Start+lane%place.Stride:]
	for i := range room {
		room[i] = elements[i*place.Stride]
	}
	return room
}
