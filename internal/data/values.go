package data

import (
	"fmt"
	"slices"
)

const valuesOrigin = "the Go values"

// FromValues copies a map of Go values.
func FromValues(values map[string]any) *Set {
	set, _ := FromTree(Snapshot(values)) // a record cannot fail
	return set
}

// FromTree gives a variable for each field of a record. A list of records is a table, and gives one for each column.
func FromTree(tree Tree) (*Set, error) { return fromTree(tree, valuesOrigin) }

func fromTree(tree Tree, origin string) (*Set, error) {
	set := newSet(origin)
	set.hasValues = true
	record, isRecord := tree.(Record)
	if !isRecord && !set.addColumns(tree) {
		return nil, fmt.Errorf("%s should be a struct, a map with string keys, or a slice of those that is not empty", valuesOrigin)
	}
	for i, name := range record.Names {
		if !set.addColumns(record.Values[i]) {
			set.add(name).tree(record.Values[i])
		}
	}
	return set, nil
}

// add starts a variable.
func (s *Set) add(name string) *collector {
	c := newCollector(name, s.origins[0])
	if c.measures = true; s.variables[name] != nil {
		c.fault = fmt.Errorf("%s is given twice in %s; rename one with a tag", name, valuesOrigin)
	}
	s.variables[name] = &c.variable
	return c
}

// addColumns reports whether a tree is a table.
func (s *Set) addColumns(tree Tree) bool {
	rows, _ := tree.([]Tree)
	first := slices.IndexFunc(rows, func(row Tree) bool { _, ok := row.(Record); return ok })
	if first < 0 {
		return false
	}
	for place, name := range rows[first].(Record).Names {
		c := s.add(name)
		c.openList()
		for _, row := range rows {
			record, _ := row.(Record)
			c.tree(record.field(name, place))
		}
		c.closeList()
	}
	return true
}

// field returns nil if there is none of that name. It is likely to be at a place.
func (r Record) field(name string, place int) Tree {
	if place >= len(r.Names) || r.Names[place] != name {
		if place = slices.Index(r.Names, name); place < 0 {
			return nil
		}
	}
	return r.Values[place]
}

func (c *collector) tree(tree Tree) {
	switch tree := tree.(type) {
	case float64:
		c.number(tree)
	case bool:
		if tree {
			c.number(1)
		} else {
			c.number(0)
		}
	case []float64:
		c.openList()
		c.values = slices.Grow(c.values, len(tree))
		for _, x := range tree {
			c.number(x)
		}
		c.closeList()
	case []Tree:
		c.openList()
		for i := 0; i < len(tree) && c.fault == nil; i++ {
			c.tree(tree[i])
		}
		c.closeList()
	case nil:
		c.other("nil")
	case string:
		c.other("a string")
	case Record:
		c.other("a struct or a map")
	case Flaw:
		c.other(string(tree))
	}
}
