package posterior

// minLength is the shortest chain whose halves can be diagnosed.
const minLength = 8

// layout arranges one element's draws in a buffer. Moments and quantiles use them all. Diagnostics need
// chains of one length: those that are long enough come first, each cut to the shortest of them, and
// the remaining draws follow. All elements and threads share one layout.
type layout struct {
	draws  *Draws
	size   int
	length int   // of the chains that are diagnosed
	whole  []int // where each of them starts
	halves []int // where each half starts; an odd chain's middle draw is in neither
	// slots holds each draw's bit in an indicator, or -1 for a draw that is in no half.
	slots  []int32
	scores normalScores // for the draws in the halves
}

func newLayout(d *Draws) *layout {
	l := &layout{draws: d, size: d.Len()}
	chains := 0
	for _, c := range d.Chains {
		if l.diagnoses(c) {
			if chains++; chains == 1 || c.length < l.length {
				l.length = c.length
			}
		}
	}
	half := l.length / 2
	for c := range chains {
		l.whole = append(l.whole, c*l.length)
		l.halves = append(l.halves, c*l.length, (c+1)*l.length-half)
	}
	l.slots = make([]int32, l.size)
	for i := range l.slots {
		l.slots[i] = -1
	}
	for h, start := range l.halves {
		first := h * indicatorStride(half) * 64
		for i := range half {
			l.slots[start+i] = int32(first + i)
		}
	}
	l.scores = newNormalScores(len(l.halves) * half)
	return l
}

func (l *layout) diagnoses(c *Chain) bool { return c.length >= minLength && l.draws.Worth == 0 }

// gather copies an element's draws to a buffer.
func (l *layout) gather(element int, buffer []float64) {
	diagnosed, rest := buffer, buffer[len(l.whole)*l.length:]
	for _, c := range l.draws.Chains {
		column := c.Column(element)
		if l.diagnoses(c) {
			diagnosed = diagnosed[copy(diagnosed, column[:l.length]):]
			column = column[l.length:]
		}
		rest = rest[copy(rest, column):]
	}
}

// inHalves drops from r the draws that are in no half.
func (l *layout) inHalves(r ranking) ranking {
	if len(l.scores) == l.size {
		return r
	}
	kept := 0
	for i, origin := range r.origins {
		if l.slots[uint32(origin)] >= 0 {
			r.values[kept], r.origins[kept] = r.values[i], origin
			kept++
		}
	}
	return r.slice(0, kept)
}
