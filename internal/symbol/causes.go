package symbol

import (
	"slices"

	"github.com/hunch/hunch/internal/view"
)

// Causes returns the drawn variables that some variables are functions of, and in order all those on the way.
func (b *Builder) Causes(variables []int) (drawn, derived []int) {
	met := map[int]bool{}
	for pending := slices.Clone(variables); len(pending) > 0; pending = pending[1:] {
		v := pending[0]
		switch table := &b.Tables[b.definitions[v]]; {
		case met[v]:
		case table.Function == nil:
			drawn = append(drawn, v)
		default:
			derived, pending = append(derived, v), append(pending, table.Parents()...)
		}
		met[v] = true
	}
	slices.Sort(drawn)
	slices.Sort(derived)
	return drawn, derived
}

// Derive sets the states of some variables, in order, from those of their parents.
func (b *Builder) Derive(derived []int, states []int32) {
	for _, v := range derived {
		table, row := &b.Tables[b.definitions[v]], 0
		for _, parent := range table.Parents() {
			row = row*b.Sizes[parent] + int(states[parent])
		}
		states[v] = table.Function[row]
	}
}

// Definition returns the table of a variable.
func (b *Builder) Definition(variable int) *view.Table { return &b.Tables[b.definitions[variable]] }
