package plan

import (
	"slices"

	"github.com/hunch/hunch/internal/view"
)

// ForBest prepares a search for the likeliest states of some variables, and adds to them others that they determine.
//
// A program's named variable is often a function of an auxiliary one, which the later tables read in its place.
// Auxiliary variables are summed out first, and a chain of them would tie all the named ones together. So each gets a
// variable for what the named ones tell of it, and the tables that need no more than that read the new one.
func ForBest(n *view.Factors, best []int) (*view.Factors, []int) {
	network := *n
	network.Sizes, network.Tables = slices.Clone(n.Sizes), slices.Clone(n.Tables)
	wanted, classes := make([]bool, len(n.Sizes)), make([]partition, len(n.Sizes))
	for _, v := range best {
		wanted[v] = true
	}
	for _, t := range n.Tables {
		if t.Function != nil && len(t.Scope) == 2 && !wanted[t.Scope[0]] && wanted[t.Scope[1]] {
			classes[t.Scope[0]].refine(t.Function)
		}
	}
	standIn := make([]int, len(n.Sizes)) // 0 if there is none
	for v, c := range classes {
		if len(c.first) == n.Sizes[v] {
			best = append(best, v)
		} else if c.of != nil {
			standIn[v], network.Sizes = len(network.Sizes), append(network.Sizes, len(c.first))
			network.Tables = append(network.Tables, view.Table{Scope: []int{v, standIn[v]}, Function: c.of, Conditional: true})
			best = append(best, standIn[v])
		}
	}
	if len(network.Sizes) == len(n.Sizes) {
		return n, best
	}
	for i, old := range n.Tables {
		for place, v := range old.Scope {
			if own := (old.Conditional || old.Function != nil) && place == len(old.Scope)-1; standIn[v] != 0 && !own {
				network.Tables[i] = classes[v].reread(network.Tables[i], place, standIn[v], network.Sizes)
			}
		}
	}
	return &network, best
}

// partition puts a variable's states in classes.
type partition struct {
	of    []int32 // the class of each state
	first []int   // state of each class
}

// refine splits the classes until a function of the states is constant on each.
func (p *partition) refine(function []int32) {
	if p.of == nil {
		p.of = make([]int32, len(function))
	}
	numbers := map[[2]int32]int32{}
	p.first = p.first[:0]
	for state, value := range function {
		key := [2]int32{p.of[state], value}
		if _, known := numbers[key]; !known {
			numbers[key], p.first = int32(len(p.first)), append(p.first, state)
		}
		p.of[state] = numbers[key]
	}
}

// reread puts the variable of the classes at a place in a table's scope, unless the table tells their members apart.
func (p *partition) reread(t view.Table, place, variable int, sizes []int) view.Table {
	stride, merged := 1, t
	for _, v := range t.Scope[place+1:] {
		stride *= sizes[v]
	}
	if t.Function != nil {
		merged.Function = mergeRows(p, t.Function, stride/sizes[t.Last()])
	} else {
		merged.Values = mergeRows(p, t.Values, stride)
	}
	if merged.Function == nil && merged.Values == nil {
		return t
	}
	merged.Scope = slices.Clone(t.Scope)
	merged.Scope[place] = variable
	return merged
}

// mergeRows keeps one run of stride entries for each class, or returns nil if those of a class differ.
func mergeRows[T comparable](p *partition, entries []T, stride int) (merged []T) {
	for block := range slices.Chunk(entries, len(p.of)*stride) {
		row := func(state int) []T { return block[state*stride:][:stride] }
		for state, class := range p.of {
			if !slices.Equal(row(state), row(p.first[class])) {
				return nil
			}
		}
		for _, state := range p.first {
			merged = append(merged, row(state)...)
		}
	}
	return merged
}
