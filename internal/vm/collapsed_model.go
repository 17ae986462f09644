package vm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/symbol"
	"github.com/hunch/hunch/internal/view"
)

// Collapsed is a model whose integer parameters are summed out.
type Collapsed struct {
	*collapsed
	Trace    *Trace
	Traced   *view.Traced
	Density  view.Density // of the real parameters, on the tape
	integers []integer
}

// integer is an element of an integer parameter.
type integer struct {
	variable int // −1 if it has only one value
	lowest   float64
}

// Collapse stages a model that has integer parameters. A *source.Error says what stops that.
func (in *Instance) Collapse(ctx context.Context, summer view.Summer, budget int64) (*Collapsed, error) {
	x, c := &execution{instance: in, tape: &tape{}}, &Collapsed{integers: make([]integer, in.dimension-in.reals)}
	x.start(ctx, in.hoistedModel())
	x.beginSharedTrace()
	point := &core.Storage{Values: make([]float64, in.dimension), Slots: make([]int32, in.dimension)}
	for i := range in.reals {
		coordinate, _ := x.coordinate(nil)
		point.Slots[i] = coordinate.Slot
	}
	for of, span := range in.spans {
		for i := span.offset; i < min(span.offset+span.size, in.reals); i++ {
			x.tape.trace.Steps[i].Pos = of.Position()
		}
	}
	s, drawn := newStager(x, budget), map[span]bool{}
	s.continuous = func(instruction *instruction, _ []look) core.Value {
		span := in.spans[instruction.node.(*core.Parameter).Of]
		for i := span.offset; i >= in.reals && i < span.offset+span.size && !drawn[span]; i++ {
			v := s.drawInteger(span)
			point.Values[i], point.Slots[i], c.integers[i-in.reals] = v.Number, v.Slot, integer{-1, span.lowest}
			if unknown(&v) {
				c.integers[i-in.reals].variable, _ = s.Variable(v)
			}
		}
		drawn[span] = true
		return core.Of(new(header).init(expr.Real, []int{span.size}, point, span.offset))
	}
	ended := attempt(func() {
		if symbol.IsMissing(s.run()) {
			x.fail("no values of the parameters get past this statement")
		}
		c.collapsed = s.collapse(summer, nil)
	})
	if ended.err != nil {
		return nil, ended.err
	}
	c.Traced = &s.Traced
	c.Trace, c.Density = c.trace, newReplayed(c.trace, func(ctx context.Context, reals []float64) error {
		whole := slices.Clone(reals)
		for _, element := range c.integers {
			whole = append(whole, element.lowest)
		}
		impossible := errors.New("no values of the integer parameters give a finite density and gradient here")
		if cause := in.explain(ctx, whole); cause != nil {
			return fmt.Errorf("%w; with each at its lowest:\n%w", impossible, cause)
		}
		return impossible
	})
	return c, nil
}

// drawInteger returns a symbol that weighs each value in a span's range by 1.
func (s *stager) drawInteger(span span) core.Value {
	size := span.highest - span.lowest + 1
	if size > symbol.MaxEntries {
		s.Refuse("this parameter has %.0f values, and at most %d can be summed over", size, symbol.MaxEntries)
	}
	s.LogScale += math.Log(size)
	return s.Draw(nil, func([]core.Value) []symbol.Outcome {
		outcomes := make([]symbol.Outcome, int(size))
		for k := range outcomes {
			outcomes[k] = symbol.Outcome{Value: core.Int(int(span.lowest) + k), Score: core.Real(-math.Log(size))}
		}
		return outcomes
	})
}

// Report returns a report on the real parameters, which draws the integers and hands all to the model's own.
func (c *Collapsed) Report(whole view.Report) view.Report { return collapsedReport{whole, c} }

type collapsedReport struct {
	view.Report
	of *Collapsed
}

func (r collapsedReport) NewReporter() view.Reporter {
	return &collapsedReporter{r.Report.NewReporter(), r.of, r.of.newDrawer()}
}

type collapsedReporter struct {
	view.Reporter
	of     *Collapsed
	drawer *drawer
}

func (r *collapsedReporter) Position() []float64 {
	return r.Reporter.Position()[:r.of.trace.Dimension*view.Lanes]
}

func (r *collapsedReporter) Generate(ctx context.Context, active view.LaneSet, streams *[view.Lanes]rand.PCG) error {
	rest, position := *streams, r.Reporter.Position()
	copy(r.drawer.reporter.Position(), r.Position())
	if err := r.drawer.reporter.Generate(ctx, active, streams); err != nil {
		return err
	}
	for lane := range view.Lanes {
		if !active.Has(lane) {
			continue
		}
		r.drawer.draw(lane, rand.New(&rest[lane]))
		for i, element := range r.of.integers {
			value := element.lowest
			if element.variable >= 0 {
				value += float64(r.drawer.states[element.variable])
			}
			position[(r.of.trace.Dimension+i)*view.Lanes+lane] = value
		}
	}
	return r.Reporter.Generate(ctx, active, &rest)
}
