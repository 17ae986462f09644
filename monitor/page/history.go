package page

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/hunch/hunch/monitor"
)

const (
	mostBytes  = 64 << 20
	mostFrames = 600 // of one key

	frameOverhead = 96
	trackOverhead = 256

	// A key's surprise halves in so many reports for each key, which needs no unit of time.
	halfLife = 20
	// mostSurprise lets even a reading that was all but impossible fade.
	mostSurprise = 1000
)

// A key is the zero key for reports that have none.
type key struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// standing is what ranks a key.
type standing struct {
	key
	Surprise float64 `json:"surprise"` // as of its last report
	Left     bool    `json:"left"`
	heard    int     // the serial of that report
}

func (s *standing) fadedSurprise(serial, keys int) float64 {
	return s.Surprise * math.Exp2(float64(s.heard-serial)/float64(halfLife*keys))
}

// A track is the recent reports that name a key.
type track struct {
	standing
	frames []frame // of observations
	answer frame   // to the last question
	bytes  int
}

// history keeps tracks within a budget of bytes.
type history struct {
	tracks        map[key]*track
	watched       key // by a browser, most lately
	serial        int
	observations  int
	forgotten     int // keys
	bytes, budget int
	scratch       []byte
}

func newHistory(budget int) history { return history{tracks: map[key]*track{}, budget: budget} }

func (h *history) add(r *monitor.Report) {
	h.serial++
	if r.LogLikelihood != nil {
		h.observations++
	}
	h.scratch = pack(h.scratch[:0], r)
	f, surprise := frame{h.serial, slices.Clone(h.scratch)}, 0.0
	for _, nats := range r.Surprise {
		if nats > surprise {
			surprise = min(nats, mostSurprise)
		}
	}
	for kind, name := range r.Keys {
		h.extend(key{shorten(kind), shorten(name)}, r, f, surprise)
	}
	if len(r.Keys) == 0 {
		h.extend(key{}, r, f, surprise)
	}
	if h.bytes > h.budget {
		h.shrink()
	}
}

func (h *history) extend(k key, r *monitor.Report, f frame, surprise float64) {
	t := h.tracks[k]
	if t == nil && r.Left {
		return
	} else if t == nil {
		t = &track{standing: standing{key: key{strings.Clone(k.Kind), strings.Clone(k.Name)}}}
		h.tracks[t.key] = t
		h.charge(t, trackOverhead+len(k.Kind)+len(k.Name))
	}
	t.Surprise, t.heard = max(surprise, t.fadedSurprise(h.serial, len(h.tracks))), h.serial
	switch {
	case r.Left:
		t.Left = true
	case r.LogLikelihood == nil:
		h.charge(t, cap(f.packed)-cap(t.answer.packed))
		t.answer = f
	default:
		t.Left, t.frames = false, append(t.frames, f)
		h.charge(t, frameOverhead+cap(f.packed))
		// One key's share also bounds what a browser must load.
		for len(t.frames) > mostFrames || len(t.frames) > 1 && t.bytes > h.budget/32 {
			h.dropOldest(t)
		}
	}
}

func (h *history) charge(t *track, bytes int) {
	t.bytes += bytes
	h.bytes += bytes
}

func (h *history) dropOldest(t *track) {
	h.charge(t, -frameOverhead-cap(t.frames[0].packed))
	t.frames[0] = frame{}
	t.frames = t.frames[1:]
}

// shrink frees a quarter of the budget, so it is seldom needed. It cuts the longest tracks, and then forgets the keys that
// have been silent for longest. It spares those that someone is likely to look at.
func (h *history) shrink() {
	target, others := h.budget/4*3, h.unspared()
	for depth := mostFrames; depth > 0 && h.bytes > target; depth = depth * 3 / 4 {
		for _, t := range others {
			if len(t.frames) > depth {
				for len(t.frames) > depth {
					h.dropOldest(t)
				}
				t.frames = slices.Clone(t.frames)
			}
		}
	}
	if h.bytes <= target {
		return
	}
	slices.SortFunc(others, func(a, b *track) int { return cmp.Compare(a.heard, b.heard) })
	for i := 0; i < len(others) && h.bytes > target; i++ {
		h.bytes -= others[i].bytes
		h.forgotten++
		delete(h.tracks, others[i].key)
	}
}

// unspared leaves out the watched track, and as many of the most surprised as fit an eighth of the budget.
func (h *history) unspared() []*track {
	type ranked struct {
		*track
		surprise float64
	}
	all := make([]ranked, 0, len(h.tracks))
	for _, t := range h.tracks {
		if t.key != h.watched {
			all = append(all, ranked{t, t.fadedSurprise(h.serial, len(h.tracks))})
		}
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Compare(b.surprise, a.surprise) })
	others, room := make([]*track, 0, len(all)), h.budget/8
	for _, r := range all {
		if room -= r.bytes; room < 0 {
			others = append(others, r.track)
		}
	}
	return others
}
