package relay

import (
	"errors"
	"slices"

	"github.com/hunch/hunch/internal/infer/filter"
	"github.com/hunch/hunch/internal/view"
)

const (
	defaultChance = 1e-3
	// patience is how much evidence a part waits for between two abductions.
	patience = 3
)

// Observation is some readings of one group, at one time. Inputs come first.
type Observation struct {
	Time     float64
	ID       string
	Keys     Keys
	Readings []Reading
}

// latest is what a report needs of the last observation.
type latest struct {
	part             *part
	predicted, after *filter.Belief // nil if it glided
	nodes            []int
	fits             []filter.Fit
}

// Observe uses an observation, and returns how well its readings were predicted, together. If it fails, the observation
// has taught nothing.
func (r *Relay) Observe(o *Observation) (logLikelihood, surprise float64, err error) {
	g := r.home[o.Readings[0].Node]
	p, identity := r.part(g.address(o.Keys)), o.identity(g)
	r.latest.part = nil
	if err = r.admit(p, o, identity); err == nil && !r.glide(p, o) {
		err = r.observe(p, o)
	}
	if err != nil {
		r.count(err)
		return 0, 0, err
	}
	r.latest.part = p
	r.remember(p, o, identity)
	for i := range r.latest.fits {
		logLikelihood, surprise = logLikelihood+r.latest.fits[i].LogLikelihood, surprise+r.latest.fits[i].Surprise
	}
	return logLikelihood, surprise, nil
}

// glide is observe where that is one step of a Kalman filter.
func (r *Relay) glide(p *part, o *Observation) bool {
	if !p.plain || !p.born() || len(o.Readings) > 1 || o.Time < p.now.belief.Time {
		return false
	}
	reading := &o.Readings[0]
	if r.Nodes[reading.Node].Role == view.Input {
		return false
	}
	source := &r.sources[reading.Node]
	if source.Slots == nil {
		*source = r.source(p.now.belief, reading.Node, nil)
	}
	l := &r.latest
	if len(l.fits) != 1 || l.after != nil {
		*l = latest{nodes: make([]int, 1), fits: make([]filter.Fit, 1)}
	}
	if l.nodes[0] = reading.Node; !r.filter.Glide(p.now.belief, o.Time, source, &reading.Value, &l.fits[0]) {
		return false
	}
	if p.now.evidence++; r.options.Lag > 0 {
		p.history.record(&event{time: o.Time, readings: []Reading{*reading}}, &p.now, r.options.Lag)
	}
	return true
}

func (r *Relay) observe(p *part, o *Observation) (err error) {
	e := &event{time: o.Time, readings: slices.Clone(o.Readings)}
	r.latest = latest{}
	for _, reading := range o.Readings {
		r.latest.nodes, e.links = append(r.latest.nodes, reading.Node), r.passing(e.links, reading.Node, o.Keys)
	}
	var s standing
	var out effect
	if p.born() && o.Time < p.now.belief.Time {
		s, out, err = r.observeLate(p, e)
	} else if s, out, err = r.explain(p, e); err == nil {
		if r.Nodes[o.Readings[0].Node].Role == view.Input { // one that no step can use could never be taken back
			err = r.tryStep(p.group, s.belief)
		}
		if err == nil {
			r.commit(p, e, s, out)
		}
	}
	if err == nil {
		r.latest.predicted, r.latest.after, r.latest.fits = out.predicted, s.belief, out.fits
	}
	return err
}

// passing appends the links that only a sensor needs.
func (r *Relay) passing(links []filter.Link, node int, keys Keys) []filter.Link {
	for _, parent := range r.Nodes[node].Parents {
		if l := r.home[node].link(r.home[parent].number); l != nil && !l.lifelong && !slices.Contains(links, l.to.address(keys)) {
			links = append(links, l.to.address(keys))
		}
	}
	return links
}

// explain applies an observation. If that surprises, it draws hypotheses about the causes, and applies it again.
func (r *Relay) explain(p *part, e *event) (standing, effect, error) {
	attempt := func() (standing, effect, error) {
		if err := r.pull(p, e, r.refresh); err != nil {
			return standing{}, effect{}, err
		}
		return r.apply(p, p.now, e)
	}
	s, first, err := attempt()
	var causes []int
	for i, fit := range first.fits {
		if errors.Is(err, ErrImpossible) || err == nil && fit.Surprise > r.options.Threshold+float64(fit.Numbers-1) {
			causes = append(causes, r.ancestors[e.readings[i].Node]...)
		}
	}
	slices.Sort(causes)
	causes = slices.DeleteFunc(slices.Compact(causes), func(node int) bool { return r.Nodes[node].Abduce == nil })
	if len(causes) == 0 || !r.abduce(p, e, causes, err != nil) {
		return s, first, err
	}
	s, out, again := attempt()
	for i := 0; again == nil && err == nil && i < len(out.fits); i++ {
		out.fits[i].Surprise = first.fits[i].Surprise
	}
	return s, out, again
}

// abduce adds a part's own causes to an event, and asks its parents to see to theirs. It reports whether either may
// already have changed anything.
func (r *Relay) abduce(p *part, e *event, causes []int, urgent bool) (changed bool) {
	if p.born() && (urgent || p.now.abduced == 0 || p.now.evidence+1-p.now.abduced >= patience) {
		for _, node := range causes {
			if r.home[node] == p.group {
				e.abduce, e.born, changed = append(e.abduce, node), max(p.now.evidence, p.now.abduced)+1, true
			}
		}
	}
	for _, to := range p.needs(e) {
		l := p.link(to.Group)
		theirs := slices.DeleteFunc(slices.Clone(causes), func(cause int) bool {
			return !slices.ContainsFunc(l.nodes, func(node int) bool { return slices.Contains(r.ancestors[node], cause) })
		})
		if len(theirs) > 0 {
			r.tell(p, to, request{time: e.time, abduce: theirs})
			changed = changed || r.holds(to)
		}
	}
	return changed
}

// observeLate applies an observation in the past, and tells the parents what that changes in the present.
func (r *Relay) observeLate(p *part, e *event) (standing, effect, error) {
	before := p.now.belief.Clone()
	s, out, err := r.insert(p, e)
	if err == nil {
		r.Counts.Reordered++
		r.inform(p, &event{time: before.Time, readings: e.readings}, effect{predicted: before, gradients: out.gradients})
	}
	return s, out, err
}

// commit makes an event part of the past.
func (r *Relay) commit(p *part, e *event, s standing, out effect) {
	if !p.born() {
		r.hold(p)
	}
	if p.now = s; r.options.Lag > 0 {
		p.history.record(e, &p.now, r.options.Lag)
	}
	r.inform(p, e, out)
}

// Surprise is a node's, at the last observation.
type Surprise struct {
	Node int
	Nats float64
}

// Surprises gives that of each node that was read, and then how far the observation moved each of the others.
func (r *Relay) Surprises() (all []Surprise) {
	l := &r.latest
	before, after := l.predicted, l.after
	if after == nil {
		after = l.part.now.belief
		before = r.filter.Predicted(after)
	}
	for i, node := range l.nodes {
		if r.Nodes[node].Role != view.Input {
			all = append(all, Surprise{node, l.fits[i].Surprise})
		}
	}
	for _, slot := range r.shown(after, l.part.now.links) {
		node := after.Slots[slot].Node
		if role := r.Nodes[node].Role; role != view.Input && role != view.Tuned && !slices.Contains(l.nodes, node) {
			all = append(all, Surprise{node, filter.Divergence(r.filter.Summarise(before, slot, false), r.filter.Summarise(after, slot, false))})
		}
	}
	return all
}
