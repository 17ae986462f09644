package exact

import (
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hunch/hunch/internal/view"
)

const (
	// A circuit is made for a question if that takes little time, or as long as a few plans for that question would.
	briefWiring, wiringPlans = 5e6, 20
	// wiringCost is about the nanoseconds that one table or variable adds to making a circuit.
	wiringCost = 2 * planningCost
	// The search for a circuit's tree counts on so many reruns, and has so much Effort.
	expectedReruns, circuitEffort = 100, 1e7
	// A circuit keeps all its tables, and so may each question. Where they are larger, planning is a small part of the work.
	circuitEntries, entriesPerTable = 1 << 22, 64
	// When there are more circuits, or more entries in them, they are all forgotten.
	mostCircuits, mostKeptEntries = 64, 4 * circuitEntries
	// patience is how many times as long as planning afresh a circuit may take, before that is worth trying.
	patience = 2
	// scanCost is about the nanoseconds that a fresh plan spends on each variable, even one that it prunes.
	scanCost = 30
)

// Prepared plans for some factors without regard to the evidence, when a question first needs that. It is safe for
// many goroutines, and what it gives for a question does not depend on those that came before.
type Prepared struct {
	plain    func() (*model, error) // with no evidence
	turn     chan struct{}          // is held while a circuit is made
	open     *model                 // with a leaf of ones for each variable
	circuits atomic.Pointer[map[string]*program]
	runners  sync.Pool
}

// NewPrepared does no work.
func NewPrepared(f *view.Factors) *Prepared {
	p := &Prepared{plain: sync.OnceValues(func() (*model, error) { return newModel(f, nil) }), turn: make(chan struct{}, 1)}
	p.circuits.Store(&map[string]*program{})
	return p
}

// Plan gives a way to answer a checked question with no search, or nil if there is none worth having. It is sure
// if Prepare could not do much better, with its own time counted.
func (p *Prepared) Plan(ctx context.Context, q view.Question, o Options) (_ *Plan, sure bool, _ error) {
	plain, err := p.plain()
	if err != nil {
		return nil, false, err
	}
	if q.Draws == 0 {
		q.Drawn = nil
	}
	afresh := freshCost{model: plain, question: &q}
	if !afresh.reaches((wiringCost*float64(len(plain.Tables)+len(plain.Sizes)) - briefWiring) / wiringPlans) {
		return nil, false, nil
	}
	plan := &Plan{Method: Elimination, question: q, threads: o.Threads, prepared: p}
	if o.Method == JunctionTree || len(q.Marginals) > 1 {
		plan.Method = JunctionTree
	}
	programs, err := p.programsFor(ctx, &q)
	if programs == nil {
		return nil, false, err
	}
	if plan.model, plan.sums, plan.Variables = p.open, programs, len(programs[0].sizes); len(q.Best) > 0 {
		plan.sums, plan.best = programs[:len(programs)-1], programs[len(programs)-1]
	}
	if plan.estimate(programs, func(c *circuit) labour { return c.whole }); patience*afresh.least() < plan.Operations {
		r := p.acquire(plan.model, &q)
		plan.estimate(programs, r.trace)
		p.release(r, &q)
	}
	return plan, afresh.reaches(plan.Operations / patience), ctx.Err()
}

func (p *Plan) estimate(programs []*program, count func(*circuit) labour) {
	p.Estimate = Estimate{}
	for _, program := range programs {
		l, draws := count(program.circuit), float64(p.question.Draws)
		if program == p.best {
			draws = 1
		}
		p.then(Estimate{l.operations + draws*l.perDraw, 8*float64(l.entries) + (program.Bytes + 4*draws*float64(len(program.sizes))), program.Largest, program.Width})
	}
	p.addAnswer()
}

// freshCost is about the nanoseconds that Prepare would take for a question, if the model is easy.
type freshCost struct {
	model    *model
	question *view.Question
}

func (c freshCost) of(tables int) float64 {
	return float64(planningCost*(tables+5) + scanCost*len(c.model.Sizes))
}

// least is found in no time.
func (c freshCost) least() float64 {
	q := c.question
	return c.of(max(len(c.model.base.tables), len(q.Observed), len(q.Marginals), len(q.Best), len(q.Drawn)))
}

func (c freshCost) reaches(cost float64) bool {
	if c.least() >= cost {
		return true
	}
	q := c.question
	known := make([]int, 0, len(q.Observed)+len(q.Likelihoods))
	for _, o := range q.Observed {
		known = append(known, o.Variable)
	}
	for _, l := range q.Likelihoods {
		known = append(known, l.Variable)
	}
	return c.of(len(c.model.fork().ancestors(known, q.Marginals, q.Joint, q.Best, q.Drawn).tables)) >= cost
}

// programsFor lists the circuits of a question in the order of a Plan. It gives nil if one would be too large.
func (p *Prepared) programsFor(ctx context.Context, q *view.Question) (programs []*program, _ error) {
	shapes := make([]view.Question, 0, 3)
	if len(q.Joint)+len(q.Drawn) > 0 {
		shapes = append(shapes, view.Question{Joint: q.Joint, Drawn: q.Drawn})
	}
	if len(shapes) == 0 || len(q.Marginals) > 0 {
		shapes = append(shapes, view.Question{}) // which has all the marginals
	}
	if len(q.Best) > 0 {
		shapes = append(shapes, view.Question{Best: q.Best})
	}
	for i := range shapes {
		program, err := p.circuit(ctx, &shapes[i])
		if program == nil {
			return nil, err
		}
		programs = append(programs, program)
	}
	return programs, nil
}

// circuit finds or makes the circuit for the Joint, Drawn and Best variables of a shape.
func (p *Prepared) circuit(ctx context.Context, shape *view.Question) (*program, error) {
	key := make([]byte, 0, 128)
	for _, variables := range [...][]int{shape.Joint, shape.Drawn, shape.Best} {
		for _, v := range variables {
			key = binary.AppendUvarint(key, uint64(v)+1)
		}
		key = append(key, 0)
	}
	if made, known := (*p.circuits.Load())[string(key)]; known {
		return made, nil
	}
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	circuits := maps.Clone(*p.circuits.Load())
	if made, known := circuits[string(key)]; known {
		return made, nil
	}
	made, err := p.make(ctx, *shape)
	if err != nil && !errors.Is(err, view.ErrImpossible) { // which a fresh plan will find too
		return nil, err
	}
	entries := 0
	for _, kept := range circuits {
		if kept != nil {
			entries += kept.arena + entriesPerTable*len(kept.steps)
		}
	}
	if len(circuits) >= mostCircuits || len(circuits) > 2 && entries > mostKeptEntries {
		clear(circuits)
	}
	circuits[string(key)] = made
	p.circuits.Store(&circuits)
	return made, nil
}

// make gives nil if the circuit would be too large.
func (p *Prepared) make(ctx context.Context, shape view.Question) (*program, error) {
	plain, err := p.plain()
	if err == nil && p.open == nil {
		p.open, err = openModel(ctx, plain.Factors)
	}
	if err != nil {
		return nil, err
	}
	if shape.Draws = min(len(shape.Drawn), 1); len(shape.Joint)+len(shape.Drawn)+len(shape.Best) == 0 {
		for v := range plain.Sizes {
			shape.Marginals = append(shape.Marginals, v)
		}
	}
	part := p.open.fork().newPart(shape)
	part.reruns = expectedReruns
	made, err := part.plan(ctx, circuitEffort)
	if err != nil || made.steps == nil {
		return nil, err
	}
	room := float64(circuitEntries + entriesPerTable*len(part.leaves))
	for _, s := range made.steps {
		room -= float64(s.entries)
	}
	if room < 0 {
		return nil, nil
	}
	if err := made.wire(ctx, p.open, len(plain.base.tables)+len(plain.base.variables)+len(shape.Best) == 0); err != nil {
		return nil, err
	}
	return made, nil
}

// openModel gives each variable a table of ones, after the others, and removes the states that no evidence could allow.
func openModel(ctx context.Context, f *view.Factors) (*model, error) {
	var q view.Question
	var ones []float64
	for v, size := range f.Sizes {
		if size > len(ones) {
			ones = slices.Repeat([]float64{1}, size)
		}
		q.Likelihoods = append(q.Likelihoods, view.Likelihood{Variable: v, Weights: ones[:size]})
	}
	f, _ = f.Absorb(q)
	m, err := newModel(f, nil)
	if err == nil {
		err = m.propagateZeros(ctx, m.base)
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// acquire gives a runner that knows the findings of a question.
func (p *Prepared) acquire(m *model, q *view.Question) *runner {
	r, ok := p.runners.Get().(*runner)
	if !ok {
		r = newRunner(m, 0, 0, 1)
		r.findings, r.marginals = make([]finding, len(m.Sizes)), make([][]float64, len(m.Sizes))
	}
	for _, o := range q.Observed {
		if f := &r.findings[o.Variable]; !f.observed {
			f.observed, f.state = true, int32(o.State)
		} else if f.state != int32(o.State) {
			f.state = none
		}
	}
	for _, l := range q.Likelihoods {
		f := &r.findings[l.Variable]
		f.likelihoods = append(f.likelihoods, l.Weights)
	}
	for _, v := range q.Marginals {
		r.findings[v].wanted = true
	}
	return r
}

// release keeps a runner's memory for another question.
func (p *Prepared) release(r *runner, q *view.Question) {
	for _, o := range q.Observed {
		r.findings[o.Variable].observed = false
	}
	for _, l := range q.Likelihoods {
		f := &r.findings[l.Variable]
		f.likelihoods = slices.Delete(f.likelihoods, 0, len(f.likelihoods))
	}
	for _, v := range q.Marginals {
		r.findings[v].wanted, r.marginals[v] = false, nil
	}
	r.chooser.States = nil
	p.runners.Put(r)
}
