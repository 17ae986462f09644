package mixture

import (
	"cmp"
	"math"
	"slices"

	"github.com/hunch/hunch/internal/fill/schema"
)

// encoding is a table as the model sees it.
type encoding struct {
	rows, own int // the columns after the table's own only inform the others
	measures  []*measure
	nominals  []*nominal
	polls     int
	isLinked  bool
}

func encode(columns []*schema.Column, own int) *encoding {
	e := &encoding{rows: len(columns[0].Values), own: own, isLinked: len(columns) > own}
	for i, c := range columns {
		switch {
		case !c.Kind.IsFilled() || c.IsConstant():
		case !c.Kind.IsNumber():
			e.nominals = append(e.nominals, newNominal(i, c, nil))
		default:
			if levels := levelsOf(c); levels != nil {
				e.nominals = append(e.nominals, newNominal(i, c, levels))
			} else {
				e.measures = append(e.measures, newMeasure(i, c))
			}
		}
	}
	groups := slices.DeleteFunc(slices.Clone(e.nominals), func(n *nominal) bool { return len(n.counts) < fewestGroups })
	slices.SortStableFunc(groups, func(a, b *nominal) int { return cmp.Compare(len(b.counts), len(a.counts)) })
	groups = groups[:min(len(groups), mostGroupings)]
	linked := linkedColumns{
		slices.DeleteFunc(slices.Clone(e.measures), func(m *measure) bool { return m.column < own }),
		slices.DeleteFunc(slices.Clone(e.nominals), func(n *nominal) bool { return n.column < own }),
	}
	for _, m := range e.measures {
		if m.column < own {
			m.findPeers(groups, linked)
		}
	}
	first := 1
	for _, n := range e.nominals {
		n.first, first = first, first+n.buckets()
		if n.column < own && n.Kind != schema.Key {
			n.findPolls(groups)
		}
		for _, p := range n.polls {
			e.polls++
			p.index = e.polls
		}
	}
	return e
}

func (e *encoding) hasPeers() bool {
	return slices.ContainsFunc(e.measures, func(m *measure) bool { return m.peers != nil })
}

// sight is a row as the model is shown it.
type sight struct {
	row    int
	hidden int // a column whose cell is to be predicted although it is given, or -1, or allTargets
}

// allTargets hides all but the context of a row.
const allTargets = -2

// isContext reports whether a column is only evidence: a linked one, or a key that has no cell to fill.
func (e *encoding) isContext(column int, c *schema.Column) bool {
	return column >= e.own || c.Kind == schema.Key && len(c.Empty) == 0
}

func (e *encoding) shows(s sight, column int, c *schema.Column) bool {
	return column != s.hidden && (s.hidden != allTargets || e.isContext(column, c))
}

// inputs is the model's data block.
type inputs struct {
	N           int         `json:"N"`
	Fitted      int         `json:"fitted"`
	D           int         `json:"D"`
	Gaps        int         `json:"gaps"`
	Number      [][]float64 `json:"number,omitempty"`
	Known       [][]float64 `json:"known,omitempty"`
	Gap         [][]float64 `json:"gap,omitempty"`
	Grain       []float64   `json:"grain,omitempty"`
	PeerMean    [][]float64 `json:"peer_mean,omitempty"`
	PeerDoubt   [][]float64 `json:"peer_doubt,omitempty"`
	C           int         `json:"C"`
	L           int         `json:"L"`
	First       []int       `json:"first,omitempty"`
	Frequency   []float64   `json:"frequency,omitempty"`
	Label       [][]float64 `json:"label,omitempty"`
	Offers      int         `json:"offers"`
	OfferRow    []int       `json:"offer_row,omitempty"`
	OfferLabel  []int       `json:"offer_label,omitempty"`
	P           int         `json:"P"`
	Poll        [][]float64 `json:"poll,omitempty"`
	Voters      [][]float64 `json:"voters,omitempty"`
	Votes       [][]float64 `json:"votes,omitempty"`
	OfferColumn []int       `json:"offer_column,omitempty"`
	OfferVotes  []float64   `json:"offer_votes,omitempty"`

	offered []int // the label of each offer, in its own column's numbering
}

// inputs gives the data for some rows, of which the first are fitted. Only if asked are their empty cells predicted.
func (e *encoding) inputs(sights []sight, fitted int, asked bool) *inputs {
	in := &inputs{N: len(sights), Fitted: fitted, D: len(e.measures), C: len(e.nominals), P: e.polls}
	if in.D > 0 {
		e.addNumbers(in, sights, asked)
	}
	if in.C > 0 {
		e.addLabels(in, sights, asked)
	}
	return in
}

func matrix(rows, columns int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, rows*columns), columns))
}

func (e *encoding) addNumbers(in *inputs, sights []sight, asked bool) {
	in.Number, in.Known, in.Gap = matrix(in.N, in.D), matrix(in.N, in.D), matrix(in.N, in.D)
	if e.hasPeers() {
		in.PeerMean, in.PeerDoubt = matrix(in.N, in.D), matrix(in.N, in.D)
	}
	for _, m := range e.measures {
		in.Grain = append(in.Grain, m.grain)
	}
	for i, s := range sights {
		for d, m := range e.measures {
			if x := m.standard[s.row]; !math.IsNaN(x) && e.shows(s, m.column, m.Column) {
				in.Number[i][d], in.Known[i][d] = x, 1
			} else if asked && m.column < e.own {
				in.Gaps++
				in.Gap[i][d] = float64(in.Gaps)
			}
			if m.peers != nil {
				in.PeerMean[i][d], in.PeerDoubt[i][d] = m.peers.of(s.row)
			}
		}
	}
}

func (e *encoding) addLabels(in *inputs, sights []sight, asked bool) {
	for _, n := range e.nominals {
		in.First = append(in.First, n.first)
		for _, label := range n.common {
			in.Frequency = append(in.Frequency, n.frequency(label))
		}
		if n.others > 0 {
			in.Frequency = append(in.Frequency, float64(n.others)/float64(n.given))
		}
	}
	in.L = len(in.Frequency)
	in.First, in.Label = append(in.First, in.L+1), matrix(in.N, in.C)
	if in.P > 0 {
		in.Poll, in.Voters, in.Votes = matrix(in.N, in.C), matrix(in.N, in.C), matrix(in.N, in.C)
	}
	for i, s := range sights {
		for c, n := range e.nominals {
			p, voters := n.pollFor(s.row)
			if p != nil {
				in.Poll[i][c], in.Voters[i][c], in.Votes[i][c] = float64(p.index), float64(voters), p.votes(n, s.row, n.codes[s.row])
			}
			if label := n.codes[s.row]; label >= 0 && e.shows(s, n.column, n.Column) {
				in.Label[i][c] = float64(n.first + n.bucket[label])
			} else if asked && n.column < e.own {
				for _, label := range append(slices.Clip(n.common), p.favourite(n, s.row)) {
					if label >= 0 {
						in.OfferRow, in.OfferColumn = append(in.OfferRow, i+1), append(in.OfferColumn, c+1)
						in.OfferLabel, in.offered = append(in.OfferLabel, n.first+n.bucket[label]), append(in.offered, label)
						in.OfferVotes = append(in.OfferVotes, p.votes(n, s.row, label))
					}
				}
			}
		}
	}
	in.Offers = len(in.offered)
}
