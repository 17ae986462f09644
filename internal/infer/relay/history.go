package relay

import (
	"slices"
	"sort"
)

// maxEvents bounds each half of a history. A part that has more within the lag remembers less than the lag.
const maxEvents = 1 << 13

// history is a part's recent past: a standing from before the lag began, and the events since. A later standing waits to
// take its place, so that no event is applied twice unless evidence comes late.
type history struct {
	base   standing
	events []*event
	middle standing // after the first `half` events
	half   int
}

// record adds an event that has led to a standing.
func (h *history) record(e *event, after *standing, lag float64) {
	h.events = append(h.events, e)
	if h.middle.belief == nil || h.middle.belief.Time < e.time-lag || len(h.events)-h.half > maxEvents {
		if h.middle.belief != nil {
			h.base, h.events = h.middle, slices.Clone(h.events[h.half:])
		}
		h.middle, h.half = after.saved(), len(h.events)
	}
}

// reaches reports whether the history goes back to a time.
func (h *history) reaches(time float64) bool {
	return h.base.belief == nil || h.base.belief.Time <= time
}

// upTo counts the events up to a time.
func (h *history) upTo(time float64) int {
	return sort.Search(len(h.events), func(i int) bool { return h.events[i].time > time })
}

// rewind returns a part's standing after some of its history's events.
func (r *Relay) rewind(p *part, count int) (standing, error) {
	h := &p.history
	if count >= h.half {
		return r.replay(p, h.middle, h.events[h.half:count])
	}
	return r.replay(p, h.base, h.events[:count])
}

func (r *Relay) replay(p *part, s standing, events []*event) (_ standing, err error) {
	s = s.saved()
	for i := 0; i < len(events) && err == nil; i++ {
		s, _, err = r.apply(p, s, events[i])
	}
	return s, err
}
