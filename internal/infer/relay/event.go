package relay

import (
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/infer/filter"
	"github.com/hunch/hunch/internal/view"
)

const (
	// A belief keeps so many links that only sensors need, while it has at most so many components.
	maxPassing    = 4
	maxComponents = 256
	// maxRegrids bounds the moves of a grid for one piece of evidence.
	maxRegrids = 24
)

// standing is all that a part's events have made of it. It is a value: what it refers to is replaced, and not changed.
type standing struct {
	belief   *filter.Belief // nil before its first event
	links    []filter.Link  // the last used comes last
	evidence int64          // counts readings and λ messages
	abduced  int64          // that count when it last drew hypotheses
	tunings  []tuning
}

// saved returns a copy that the part's later events leave alone.
func (s standing) saved() standing {
	if s.belief != nil {
		s.belief = s.belief.Clone()
	}
	return s
}

// event is all that a part is told at one time. It holds every decision that depended on other parts, so it can be replayed.
type event struct {
	time      float64
	abduce    []int         // own nodes
	born      int64         // names their hypotheses
	links     []filter.Link // that its sensors need
	revisions []revision
	lesson    *lesson
	gradients []gradient
	readings  []Reading
}

// revision is a π message, and the margin that it replaced.
type revision struct {
	link     filter.Link
	from, to *filter.Belief
}

// lesson is a λ message: the margin before and after some evidence.
type lesson struct{ from, to *filter.Belief }

// Reading is a value of a node.
type Reading struct {
	Node  int
	Value core.Value
}

// effect is what else comes of an event.
type effect struct {
	advanced  *filter.Belief // before any message
	predicted *filter.Belief // before any reading
	fits      []filter.Fit   // of each reading
	gradients []gradient     // for other parts
}

// apply returns what an event makes of a part's standing.
func (r *Relay) apply(p *part, before standing, e *event) (s standing, out effect, err error) {
	if s, out, err = r.evolve(p, before, e, true); err != nil {
		return s, out, err
	}
	if e.lesson != nil || e.readings != nil {
		s.evidence++
		r.filter.Refute(s.belief, s.evidence)
	}
	if e.abduce != nil {
		s.abduced = e.born
	}
	if !p.plain {
		out.gradients = r.tune(p, before, &s, e, out)
	}
	return s, out, nil
}

// evolve is the part of that which concerns the belief.
func (r *Relay) evolve(p *part, before standing, e *event, regrids bool) (s standing, out effect, err error) {
	s = before.saved()
	if err = r.arrive(p, &s, e); err != nil {
		return s, out, err
	}
	b := s.belief
	out.advanced = b.Clone()
	for i := range e.revisions {
		v := &e.revisions[i]
		slots := b.Through(v.link)
		if slots == nil { // late evidence has changed which links it keeps
			continue
		} else if v.from == nil {
			v.from = r.filter.Margin(out.advanced, slots)
		}
		if err = r.filter.Adopt(b, slots, v.from, v.to); err != nil {
			return s, out, err
		}
	}
	for i := 0; before.belief == nil && i < len(p.nodes); i++ {
		if err = r.filter.Start(b, p.nodes[i]); err != nil {
			return s, out, err
		}
	}
	if out.predicted = b.Clone(); e.lesson != nil {
		err = r.learn(b, e.lesson)
	}
	for i := 0; i < len(e.readings) && err == nil; i++ {
		var fit filter.Fit
		fit, err = r.read(b, e.readings[i], e.links, regrids)
		out.fits = append(out.fits, fit)
	}
	return s, out, err
}

// arrive brings a belief to the time of an event, with the hypotheses and the links that the event needs.
func (r *Relay) arrive(p *part, s *standing, e *event) error {
	if s.belief == nil {
		s.belief = filter.Empty(e.time, core.Mix(r.options.Seed, digestOf(p.address()).A))
	} else if e.abduce != nil {
		slots := make([]int, len(e.abduce))
		for i, node := range e.abduce {
			slots[i] = s.belief.Nearest(node)
		}
		if err := r.filter.Abduce(s.belief, slots, filter.Rival{Born: e.born, Since: e.time}); err != nil {
			return err
		}
	}
	if err := r.filter.Advance(s.belief, e.time); err != nil {
		return err
	}
	needed := p.needs(e)
	idle := slices.DeleteFunc(slices.Clone(s.links), func(l filter.Link) bool { return slices.Contains(needed, l) })
	grows := len(idle)+len(needed) > len(s.links)
	for grows && (len(idle) >= maxPassing || len(idle) > 0 && s.belief.Len() > maxComponents) {
		r.filter.Drop(s.belief, idle[0])
		idle = idle[1:]
	}
	for _, to := range needed {
		if !slices.Contains(s.links, to) {
			if err := r.attach(p, s.belief, to); err != nil {
				return err
			}
		}
	}
	s.links = slices.Concat(idle, needed)
	return nil
}

// needs lists the links that an event must have.
func (p *part) needs(e *event) (links []filter.Link) {
	for _, l := range p.links {
		if l.lifelong && l.to.kind < 0 {
			links = append(links, filter.Link{Group: l.to.number})
		} else if l.lifelong {
			links = append(links, filter.Link{Group: l.to.number, Key: p.key})
		}
	}
	return append(links, e.links...)
}

// attach borrows a link's nodes, which begin with their prior.
func (r *Relay) attach(p *part, b *filter.Belief, to filter.Link) error {
	l := p.link(to.Group)
	prior, err := r.prior(l)
	if err != nil {
		return err
	}
	slots := make([]filter.Slot, len(l.nodes))
	for i, node := range l.nodes {
		slots[i] = filter.Slot{Node: node, Link: to, Direct: r.home[node] == l.to}
	}
	r.filter.Join(b, prior, slots)
	return nil
}

// prior starts the ancestors of a link's nodes, and forgets each when the others have no more need of it.
func (r *Relay) prior(l *link) (*filter.Belief, error) {
	if known := r.priors[l]; known != nil {
		return known, nil
	}
	var order []int
	for _, node := range l.nodes {
		order = append(order, r.ancestors[node]...)
	}
	slices.Sort(order)
	order = slices.Compact(order)
	b := filter.Empty(0, r.options.Seed)
	for i, node := range order {
		if err := r.filter.Start(b, node); err != nil {
			return nil, err
		}
		var kept []int
		for slot, s := range b.Slots {
			if slices.Contains(l.nodes, s.Node) || slices.ContainsFunc(order[i+1:], func(later int) bool { return slices.Contains(r.Nodes[later].Parents, s.Node) }) {
				kept = append(kept, slot)
			}
		}
		r.filter.Keep(b, kept)
	}
	r.priors[l] = r.marginOf(b, l.nodes)
	return r.priors[l], nil
}

func slotsOf(b *filter.Belief, nodes []int) []int {
	slots := make([]int, len(nodes))
	for i, node := range nodes {
		slots[i] = b.Nearest(node)
	}
	return slots
}

func nodesOf(margin *filter.Belief) []int {
	nodes := make([]int, len(margin.Slots))
	for i, s := range margin.Slots {
		nodes[i] = s.Node
	}
	return nodes
}

func (r *Relay) marginOf(b *filter.Belief, nodes []int) *filter.Belief {
	return r.filter.Margin(b, slotsOf(b, nodes))
}

// later returns a margin at a later time, or as it is if its steps are random, since two would then share no states.
func (r *Relay) later(margin *filter.Belief, time float64) *filter.Belief {
	if time <= margin.Time {
		return margin
	}
	moved := margin.Clone()
	moved.Exact = true
	if err := r.filter.Advance(moved, time); err != nil || !moved.Exact {
		return margin
	}
	moved.Exact = margin.Exact
	return r.marginOf(moved, nodesOf(margin))
}

// multiply takes a lesson. One from the past fades as both its margins move on.
func (r *Relay) multiply(b *filter.Belief, l *lesson) error {
	from, to := r.later(l.from, b.Time), r.later(l.to, b.Time)
	if from.Time != to.Time {
		from, to = l.from, l.to
	}
	from, to = from.Clone(), to.Clone()
	slots := slotsOf(b, nodesOf(from))
	for i, slot := range slots {
		grid := b.Grid(slot)
		if moved := to.Grid(i); moved != from.Grid(i) && moved.Spacing <= grid.Spacing { // for the sake of this evidence
			grid = moved
		}
		_, first := r.filter.Regrid(b, slot, grid)
		_, second := r.filter.Regrid(from, i, grid)
		if _, third := r.filter.Regrid(to, i, grid); first != nil || second != nil || third != nil {
			return ErrImpossible
		}
	}
	return r.filter.Tell(b, slots, from, to)
}

// refit moves the grids of one belief to where another would have them. It returns the log of the probability that they keep.
func (r *Relay) refit(b, by *filter.Belief) (logShare float64, moved bool, err error) {
	for slot := 0; slot < len(by.Slots) && err == nil; slot++ {
		if grid, better := by.Better(slot); better {
			var kept float64
			kept, err = r.filter.Regrid(b, slot, grid)
			logShare, moved = logShare+kept, true
		}
	}
	return logShare, moved, err
}

// learn is multiply for a part's own belief, whose grids then follow it.
func (r *Relay) learn(b *filter.Belief, l *lesson) error {
	err := r.multiply(b, l)
	if err == nil {
		_, _, err = r.refit(b, b.Clone())
	}
	return err
}

// source finds the slots that a node's reading depends on.
func (r *Relay) source(b *filter.Belief, node int, links []filter.Link) filter.Source {
	if r.Nodes[node].Role != view.Sensor {
		return filter.Source{Node: node, Slots: []int{b.Nearest(node)}}
	}
	slots := slotsOf(b, r.Nodes[node].Parents)
	for i, parent := range r.Nodes[node].Parents {
		for _, l := range links {
			if l.Group == r.home[parent].number {
				slots[i] = b.Find(parent, l)
			}
		}
	}
	return filter.Source{Node: node, Slots: slots}
}

// read conditions a belief on a reading. If that leaves a grid too coarse, it refines the grid and begins again, since the
// prior is smoother than the posterior.
func (r *Relay) read(b *filter.Belief, reading Reading, links []filter.Link, regrids bool) (filter.Fit, error) {
	source := r.source(b, reading.Node, links)
	if role := r.Nodes[reading.Node].Role; role == view.Input || role == view.Tuned {
		r.filter.Set(b, source.Slots[0], reading.Value)
		return filter.Fit{}, nil
	}
	prior, logShare := b.Clone(), 0.0
	for moves := 0; ; moves++ {
		fit, err := r.filter.Observe(b, source, reading.Value)
		if fit.LogLikelihood += logShare; err != nil || !regrids || moves == maxRegrids {
			return fit, err
		}
		kept, moved, err := r.refit(prior, b)
		if err != nil || !moved {
			return fit, err
		}
		*b, logShare = *prior.Clone(), logShare+kept
	}
}
