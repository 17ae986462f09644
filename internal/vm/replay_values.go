package vm

import (
	"context"
	"math/rand/v2"

	"github.com/hunch/hunch/internal/view"
)

// valuesOf returns a report of the numbers in some slots of a trace. It is compiled if that is worth while, and can be done.
func (x *execution) valuesOf(t *Trace, slots []int32) view.Report {
	const worthCompiling = 256
	slow := &replayedValues{t, slots, t.needs(slots)}
	if len(slow.steps) < worthCompiling {
		return slow
	}
	values := *t
	values.Terms = make([]Operand, len(slots))
	for i, slot := range slots {
		values.Terms[i].Slot = slot
	}
	return x.instance.options.StageValues(x.ctx, &values, slow)
}

type replayedValues struct {
	trace        *Trace
	slots, steps []int32
}

func (v *replayedValues) Variables() []view.Variable {
	return []view.Variable{{Dims: []int{len(v.slots)}}}
}

func (v *replayedValues) NewReporter() view.Reporter {
	return &valuesReplayer{
		replayedValues: v, position: make([]float64, v.trace.Dimension*view.Lanes), values: make([]float64, len(v.slots)*view.Lanes),
		point: make([]float64, v.trace.Dimension), numbers: make([]float64, len(v.trace.Steps)+1),
	}
}

type valuesReplayer struct {
	*replayedValues
	x                                execution
	position, values, point, numbers []float64
}

func (r *valuesReplayer) Position() []float64 { return r.position }

func (r *valuesReplayer) Values() []float64 { return r.values }

func (r *valuesReplayer) Generate(ctx context.Context, active view.LaneSet, _ *[view.Lanes]rand.PCG) error {
	for lane := range view.Lanes {
		if !active.Has(lane) {
			continue
		}
		view.TakeLane(r.point, r.position, lane)
		r.x.replay(r.trace, r.steps, r.point, r.numbers, nil)
		for i, slot := range r.slots {
			r.values[i*view.Lanes+lane] = r.numbers[slot]
		}
	}
	return ctx.Err()
}
