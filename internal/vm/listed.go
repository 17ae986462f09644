package vm

import (
	"context"
	"math"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/form"
	"github.com/hunch/hunch/internal/symbol"
	"github.com/hunch/hunch/internal/view"
)

// listedQuery implements view.Listed.
type listedQuery struct {
	*staged
	evaluator *form.Evaluator
	places    map[int32]form.Term // of the value of each symbol in the result, by slot
}

// List implements view.Execution.
func (q *query) List() (view.Listed, error) {
	if q.parent.tape != nil {
		return nil, q.QueryErrorf("this query is inside a gradient")
	}
	s := q.beginStaging(listingBudget)
	q.beginTape()
	defer func() { q.ownTape.trace = nil }()
	l, listed := s.beginListing(), &listedQuery{staged: &staged{stager: s, query: q}, places: map[int32]form.Term{}}
	var note func(core.Value) core.Value
	note = func(v core.Value) core.Value {
		if unknown(&v) && listed.places[v.Slot] == 0 {
			listed.places[v.Slot] = l.place(v)
			for _, value := range s.Values(v) {
				q.export(value, note)
			}
		}
		return v
	}
	err := listed.try(func() {
		if listed.result = s.run(); symbol.IsMissing(listed.result) {
			q.abort(q.QueryErrorf("no run of this query meets its conditions"))
		}
		listed.store = q.store
		q.export(listed.result, note)
	})
	listed.evaluator = l.NewEvaluator()
	return listed, err
}

func (l *listedQuery) Form() *form.Form { return l.evaluator.Form }

func (l *listedQuery) Result(point []float64) core.Value {
	q := l.query
	q.renew()
	q.store, q.finished = l.store, true
	l.evaluator.Move(point)
	var number func(core.Value) core.Value
	number = func(v core.Value) core.Value {
		if unknown(&v) {
			return q.export(l.Values(v)[int(l.evaluator.Number(l.places[v.Slot]))], number)
		}
		return core.Scalar(v.Type, l.evaluator.Number(form.Term(v.Slot)))
	}
	return q.export(l.result, number)
}

// Listed is the form of a program that has core.Choices.
type Listed struct {
	Form *form.Form
	runs []listedRun
}

// listedRun is some elements of a point that lie side by side among the coordinates.
type listedRun struct {
	span
	first int // in a point, or −1 if each is the lowest
}

// Place writes a point to one lane of the program's coordinates.
func (l *Listed) Place(point, position []float64, lane int) {
	for _, run := range l.runs {
		for i := range run.size {
			value := run.lowest
			if run.first >= 0 {
				value += point[run.first+i]
			}
			position[(run.offset+i)*view.Lanes+lane] = value
		}
	}
}

// List returns the form of a program that has core.Choices. A *source.Error says what stops that.
func (in *Instance) List(ctx context.Context) (*Listed, error) {
	x, listed := &execution{instance: in, tape: &tape{}}, &Listed{}
	x.start(ctx, in.model())
	s := newStager(x, listingBudget)
	l, values := s.beginListing(), &core.Storage{Values: make([]float64, in.dimension), Slots: make([]int32, in.dimension)}
	s.continuous = func(instruction *instruction, _ []look) core.Value {
		span := in.spans[instruction.node.(*core.Parameter).Of]
		return core.Of(new(header).init(expr.Real, []int{span.size}, values, span.offset))
	}
	ended := attempt(func() {
		for _, chosen := range in.program.Choices.Parameters {
			listed.runs = append(listed.runs, l.parameter(chosen, values)...)
		}
		if symbol.IsMissing(s.run()) {
			x.fail("no values of the parameters get past this statement")
		}
	})
	listed.Form = l.Form
	return listed, ended.err
}

// parameter adds the variables of a parameter. One whose structure no variable has is left free, as Reals.
func (l *lister) parameter(c *core.Chosen, values *core.Storage) []listedRun {
	x, in := l.s.x, l.s.x.instance
	l.Pos = c.Held.Position()
	runs := []listedRun{{in.spans[c.Held], l.Size}}
	run, v := &runs[0], form.Variable{Kind: c.Domain, Size: 1}
	switch {
	case c.Lowest != nil:
		lowest, _ := in.Evaluator(Snippet{in.part(c.Lowest)})(x.ctx, nil)
		highest, _ := in.Evaluator(Snippet{in.part(c.Highest)})(x.ctx, nil)
		run.lowest = math.Ceil(lowest.Number)
		if v.Hi = math.Floor(highest.Number) - run.lowest; !(v.Hi >= 0 && v.Hi < symbol.MaxEntries) && run.size > 0 {
			x.abort(in.program.File.Errorf(l.Pos, "%s must have from 1 to %d values, but its bounds are %s and %s",
				c.Variable.Name, symbol.MaxEntries, Format(lowest), Format(highest)))
		}
		l.Variables = slices.Grow(l.Variables, run.size)
		for i := run.offset; i < run.offset+run.size; i++ {
			values.Values[i], values.Slots[i] = run.lowest, int32(l.Apply(expr.OpAdd, l.Add(v), l.Const(run.lowest)))
		}
		return runs
	case c.Domain != form.Real:
		v.Size = int32(view.Variable{Dims: in.outputs[c.Variable].dims[c.Axes:]}.Size())
	case c.Free != c.Held:
		freed := listedRun{in.spans[c.Freed], -1}
		freed.lowest, run.span = 1, in.spans[c.Free]
		copy(values.Values[freed.offset:], slices.Repeat([]float64{1}, freed.size))
		runs = append(runs, freed)
	}
	for i := run.offset; i < run.offset+run.size; {
		for _, element := range l.add(v) {
			values.Values[i], values.Slots[i] = element.Number, element.Slot
			i++
		}
	}
	return runs
}
