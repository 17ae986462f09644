package em

import (
	"encoding/binary"
	"slices"

	"github.com/hunch/hunch/internal/view"
)

// Missing is the state of a variable that a case does not give.
const Missing = -1

const (
	maxSettings = 1 << 10 // of a piece that is summed one setting at a time
	maxOffsets  = 1 << 25 // in all shapes
)

// Cases are observations of a Bayesian network, taken apart. A family that a case gives whole is only counted. The
// other variables fall into pieces that are independent given the case, and equal pieces are worked out once.
type Cases struct {
	sizes    []int
	tables   []view.Table // by their last variables
	first    []int        // of each table among all entries, and then their number
	children [][]int

	count   int
	counted []float64 // for each entry
	witness []int32   // a case that has counted each entry
	seen    []bool    // for each variable
	pieces  []piece
	wholes  []whole
	places  map[string]int // among those, by their keys
	shapes  map[string]*shape
	offsets int

	needed, met []bool
	key         []byte
}

// shape is some missing variables, and the tables that they are in.
type shape struct {
	number  int
	tables  []int
	offsets []int32 // for each setting and table: what the setting adds to the entry
}

type piece struct {
	*shape
	bases []int32 // for each table: the entry with the missing variables at 0
	tally
}

// whole is a case with a piece that is too large, so that exact inference takes all of it.
type whole struct {
	observed []view.Observation
	tables   []int // that it tells of
	tally
}

type tally struct {
	times   float64
	witness int // the first case
}

// NewCases returns no cases of a network, whose tables must each define their last variable.
func NewCases(f *view.Factors) *Cases {
	n := len(f.Sizes)
	c := &Cases{
		sizes: f.Sizes, tables: make([]view.Table, n), first: make([]int, n+1), children: make([][]int, n),
		seen: make([]bool, n), needed: make([]bool, n), met: make([]bool, n), places: map[string]int{}, shapes: map[string]*shape{},
	}
	for _, t := range f.Tables {
		c.tables[t.Last()] = t
		for _, parent := range t.Parents() {
			c.children[parent] = append(c.children[parent], t.Last())
		}
	}
	for v, t := range c.tables {
		c.first[v+1] = c.first[v] + int(view.Count(f.Sizes, t.Scope))
	}
	c.counted, c.witness = make([]float64, c.first[n]), make([]int32, c.first[n])
	return c
}

// Add takes a state, or Missing, for each variable.
func (c *Cases) Add(states []int32) {
	clear(c.needed)
	clear(c.met)
	for v, state := range states {
		if state != Missing {
			c.seen[v] = true
			c.need(v)
		}
	}
	if shapes := c.shapesOf(states); slices.Contains(shapes, nil) {
		c.addWhole(states)
	} else {
		c.addPieces(states, shapes)
	}
	c.count++
}

// need marks a variable and its causes. A case tells nothing of any other's table.
func (c *Cases) need(v int) {
	if !c.needed[v] {
		c.needed[v] = true
		for _, parent := range c.tables[v].Parents() {
			c.need(parent)
		}
	}
}

// shapesOf finds the pieces of a case. One that is too large has no shape.
func (c *Cases) shapesOf(states []int32) (shapes []*shape) {
	for start, state := range states {
		if state != Missing || !c.needed[start] || c.met[start] {
			continue
		}
		missing, tables := []int{start}, []int(nil)
		c.met[start] = true
		for i := 0; i < len(missing); i++ {
			for _, table := range slices.Concat(missing[i:i+1], c.children[missing[i]]) {
				if !c.needed[table] {
					continue
				}
				tables = append(tables, table)
				for _, v := range c.tables[table].Scope {
					if states[v] == Missing && !c.met[v] {
						c.met[v], missing = true, append(missing, v)
					}
				}
			}
		}
		slices.Sort(tables)
		shapes = append(shapes, c.shape(missing, slices.Compact(tables)))
	}
	return shapes
}

func appendNumbers[N int | int32](key []byte, numbers []N) []byte {
	key = binary.AppendUvarint(key, uint64(len(numbers)))
	for _, n := range numbers {
		key = binary.AppendVarint(key, int64(n))
	}
	return key
}

func (c *Cases) shape(missing, tables []int) *shape {
	c.key = appendNumbers(appendNumbers(c.key[:0], missing), tables)
	settings := view.Count(c.sizes, missing)
	if s := c.shapes[string(c.key)]; s != nil || settings > maxSettings || c.offsets+int(settings)*len(tables) > maxOffsets {
		return s
	}
	s, states := &shape{number: len(c.shapes), tables: tables}, make([]int32, len(c.sizes))
	for setting := range int(settings) {
		for _, v := range missing {
			states[v], setting = int32(setting%c.sizes[v]), setting/c.sizes[v]
		}
		for _, table := range tables {
			s.offsets = append(s.offsets, int32(c.entry(table, states)-c.first[table]))
		}
	}
	c.shapes[string(c.key)], c.offsets = s, c.offsets+len(s.offsets)
	return s
}

// entry is that of a table for some states, with 0 for those that are missing.
func (c *Cases) entry(table int, states []int32) int {
	entry := 0
	for _, v := range c.tables[table].Scope {
		entry = entry*c.sizes[v] + int(max(states[v], 0))
	}
	return c.first[table] + entry
}

func (c *Cases) addPieces(states []int32, shapes []*shape) {
	var bases []int32
	for _, s := range shapes {
		bases = bases[:0]
		for _, table := range s.tables {
			bases, c.needed[table] = append(bases, int32(c.entry(table, states))), false
		}
		c.key = binary.AppendUvarint(appendNumbers(c.key[:0], bases), uint64(s.number))
		place, known := c.places[string(c.key)]
		if !known {
			place, c.places[string(c.key)] = len(c.pieces), len(c.pieces)
			c.pieces = append(c.pieces, piece{s, slices.Clone(bases), tally{witness: c.count}})
		}
		c.pieces[place].times++
	}
	for table, needed := range c.needed {
		if needed {
			entry := c.entry(table, states)
			if c.counted[entry]++; c.counted[entry] == 1 {
				c.witness[entry] = int32(c.count)
			}
		}
	}
}

func (c *Cases) addWhole(states []int32) {
	c.key = appendNumbers(append(c.key[:0], 0), states) // no piece's key begins with 0
	place, known := c.places[string(c.key)]
	if !known {
		w := whole{tally: tally{witness: c.count}}
		for v, state := range states {
			if state != Missing {
				w.observed = append(w.observed, view.Observation{Variable: v, State: int(state)})
			}
			if c.needed[v] {
				w.tables = append(w.tables, v)
			}
		}
		place, c.places[string(c.key)], c.wholes = len(c.wholes), len(c.wholes), append(c.wholes, w)
	}
	c.wholes[place].times++
}
