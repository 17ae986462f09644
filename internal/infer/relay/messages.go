package relay

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hunch/hunch/internal/infer/filter"
)

// maxQueued is how many lessons wait for a parent's reply, before they are sent all the same.
const maxQueued = 64

// request is what a child tells a parent.
type request struct {
	time      float64
	lessons   []lesson
	gradients []gradient
	abduce    []int
}

// outbox holds what a child has yet to tell a parent in another shard. One request at a time asks for a reply, so the
// child knows which of its own lessons a reply lacks.
type outbox struct {
	request
	waiting bool
}

func (p *part) correspondents() []filter.Link {
	return slices.SortedFunc(maps.Keys(p.outboxes), func(a, b filter.Link) int { return cmp.Or(a.Group-b.Group, cmp.Compare(a.Key, b.Key)) })
}

// pull gives an event the π of each parent in this shard, by a function that brings one up to a time.
func (r *Relay) pull(p *part, e *event, at func(parent *part, time float64) (*filter.Belief, error)) error {
	e.revisions = nil
	for _, to := range p.needs(e) {
		if !r.holds(to) {
			continue
		}
		b, err := at(r.part(to), e.time)
		if err != nil {
			return err
		}
		e.revisions = append(e.revisions, revision{link: to, to: r.marginOf(b, p.link(to.Group).nodes)})
	}
	return nil
}

// refresh brings a part up to a time, unless it is past that, and gives it its parents' π.
func (r *Relay) refresh(p *part, time float64) (*filter.Belief, error) {
	if p.born() && len(p.links) == 0 && (!p.moves || time <= p.now.belief.Time) {
		return p.now.belief, nil
	}
	e := &event{time: p.timeOf(time)}
	err := r.pull(p, e, r.refresh)
	if err == nil {
		err = r.happen(p, e)
	}
	return p.now.belief, err
}

// timeOf is when a part takes what is meant for some time.
func (p *part) timeOf(time float64) float64 {
	if p.born() {
		return max(time, p.now.belief.Time)
	}
	return time
}

func (r *Relay) happen(p *part, e *event) error {
	if !p.born() {
		if err := r.checkRoom(p); err != nil {
			return err
		}
	}
	s, out, err := r.apply(p, p.now, e)
	if err == nil {
		r.commit(p, e, s, out)
	}
	return err
}

// inform tells each parent what an event has taught of it, apart from what that parent itself said.
func (r *Relay) inform(p *part, e *event, out effect) {
	var news []filter.Link
	for _, v := range e.revisions {
		if v.from != nil && filter.Differs(v.from, v.to) {
			news, r.changes = append(news, v.link), r.changes+1
		}
	}
	for _, to := range p.now.links {
		q, others := request{time: e.time}, slices.ContainsFunc(news, func(l filter.Link) bool { return l != to })
		if others || e.readings != nil || e.lesson != nil {
			from, now := r.agreed(p, to, e, out, others), r.filter.Margin(p.now.belief, p.now.belief.Through(to))
			if filter.Differs(from, now) {
				from.Time, q.lessons = now.Time, []lesson{{from, now}}
			}
		}
		for _, g := range out.gradients {
			if g.link == to {
				q.gradients = append(q.gradients, g)
			}
		}
		if q.lessons != nil || q.gradients != nil || e.readings != nil && !r.holds(to) {
			r.tell(p, to, q)
		}
	}
}

// agreed is the margin that a part had on a link during an event, with that parent's π but no other news.
func (r *Relay) agreed(p *part, to filter.Link, e *event, out effect, othersHadNews bool) *filter.Belief {
	b := out.predicted
	if othersHadNews {
		b = out.advanced.Clone()
		for _, v := range e.revisions {
			if v.link == to {
				_ = r.filter.Adopt(b, b.Through(to), v.from, v.to) // as it has just done
			}
		}
	}
	if slots := b.Through(to); slots != nil {
		return r.filter.Margin(b, slots)
	}
	return r.priors[p.link(to.Group)].Clone() // late evidence has brought the link
}

// tell delivers a request at once within the shard, and otherwise as soon as no reply is awaited.
func (r *Relay) tell(p *part, to filter.Link, q request) {
	if r.holds(to) {
		r.serve(r.part(to), q)
		return
	}
	box := p.outboxes[to]
	if box == nil {
		if box = (&outbox{}); p.outboxes == nil {
			p.outboxes = map[filter.Link]*outbox{}
		}
		p.outboxes[to] = box
	}
	box.time, box.lessons, box.gradients = q.time, append(box.lessons, q.lessons...), append(box.gradients, q.gradients...)
	if q.abduce != nil {
		box.abduce = q.abduce
	}
	if !box.waiting || len(box.lessons)+len(box.gradients) >= maxQueued {
		r.flush(p, to, !box.waiting)
	}
}

func (r *Relay) flush(p *part, to filter.Link, asks bool) {
	box := p.outboxes[to]
	if asks || !box.empty() {
		r.send(&message{child: p.address(), parent: to, request: box.request, asks: asks})
	}
	box.request, box.waiting = request{time: box.time}, box.waiting || asks
}

func (q *request) empty() bool { return q.lessons == nil && q.gradients == nil && q.abduce == nil }

// serve does what a child asks. A lesson that contradicts all that the parent believes is dropped: the next π will
// overrule the child.
func (r *Relay) serve(p *part, q request) {
	try := func(e *event) {
		if r.happen(p, e) != nil {
			r.Counts.Dropped++
		}
	}
	for i := range q.lessons {
		try(&event{time: p.timeOf(q.lessons[i].to.Time), lesson: &q.lessons[i]})
	}
	if q.gradients != nil {
		try(&event{time: p.timeOf(q.time), gradients: q.gradients})
	}
	if e := (&event{time: p.timeOf(q.time)}); q.abduce != nil && r.abduce(p, e, q.abduce, false) && e.abduce != nil {
		try(e)
	}
}

// answer serves a request from another shard.
func (r *Relay) answer(m *message) {
	r.serve(r.part(m.parent), m.request)
	if !m.asks {
		return
	}
	reply := &message{child: m.child, parent: m.parent, replies: true}
	p := r.part(m.parent)
	if b, err := r.refresh(p, m.time); err == nil {
		reply.margin = r.marginOf(b, r.groups[m.child.Group-1].link(m.parent.Group).nodes)
		r.poll(p)
	}
	r.send(reply)
}

// poll asks each parent in another shard for its π, unless a reply is on its way.
func (r *Relay) poll(p *part) {
	for _, to := range p.now.links {
		if !r.holds(to) {
			r.tell(p, to, request{time: p.now.belief.Time})
		}
	}
}

// hear takes a parent's π, to which it adds the lessons that the parent has not had.
func (r *Relay) hear(m *message) {
	p := r.part(m.child)
	box := p.outboxes[m.parent]
	if box == nil {
		return
	}
	if margin := m.margin; margin != nil && slices.Contains(p.now.links, m.parent) {
		var err error
		for i := 0; i < len(box.lessons) && err == nil; i++ {
			margin = r.later(margin, box.lessons[i].to.Time)
			err = r.multiply(margin, &box.lessons[i])
		}
		now := p.now.belief.Time
		if err != nil || r.happen(p, &event{time: now, revisions: []revision{{link: m.parent, to: r.later(margin, now)}}}) != nil {
			r.Counts.Dropped++
		}
	}
	if box.waiting = false; box.empty() {
		delete(p.outboxes, m.parent)
	} else {
		r.flush(p, m.parent, true)
	}
}

// Settle gives every part its parents' π once, or asks for it. It reports whether any π has told something new since it
// was last called.
func (r *Relay) Settle() (changed bool, err error) {
	for _, p := range r.all() {
		e := &event{time: p.now.belief.Time, links: p.passingLinks()}
		if err = r.pull(p, e, r.refreshBorn); err == nil && e.revisions != nil {
			err = r.happen(p, e)
		}
		if err != nil {
			return false, err
		}
		r.poll(p)
	}
	changed, r.changes = r.changes > 0, 0
	return changed, nil
}

// refreshBorn is refresh for a part whose own parents have just been heard.
func (r *Relay) refreshBorn(p *part, time float64) (*filter.Belief, error) {
	if p.born() && time <= p.now.belief.Time {
		return p.now.belief, nil
	}
	return r.refresh(p, time)
}

// passingLinks lists those that only sensors have needed.
func (p *part) passingLinks() []filter.Link {
	return slices.DeleteFunc(slices.Clone(p.now.links), func(l filter.Link) bool { return p.link(l.Group).lifelong })
}
