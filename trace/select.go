package trace

import (
	"slices"
	"strconv"
	"strings"
)

// Selection is a set of choices, by name. The zero Selection is empty.
type Selection struct {
	text  string
	names []string // all that it mentions, each of which should match some choice
	has   func(name string) bool
}

// Select returns the named choices and their parts: "z" selects "z", "z[3]", "z.left", "z(3)" and "z#2", but not "zs".
func Select(names ...string) Selection {
	set, words := make(map[string]bool, len(names)), make([]string, len(names))
	for i, name := range names {
		if set[name], words[i] = true, name; name == "all" || name == "" || strings.ContainsAny(name, " ()") || strconv.Quote(name) != `"`+name+`"` {
			words[i] = strconv.Quote(name)
		}
	}
	return Selection{strings.Join(words, ", "), slices.Clone(names), func(name string) bool {
		for whole := range wholes(name) {
			if set[whole] {
				return true
			}
		}
		return false
	}}
}

// wholes yields what a name is part of, and then the name.
func wholes(name string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for end := 1; end < len(name); end++ {
			if strings.IndexByte("[.(#", name[end]) >= 0 && !yield(name[:end]) {
				return
			}
		}
		yield(name)
	}
}

// All returns every choice.
func All() Selection { return Selection{text: "all", has: func(string) bool { return true }} }

// Has reports whether a choice is selected.
func (s Selection) Has(name string) bool { return s.has != nil && s.has(name) }

// Complement returns the choices that are not in s.
func (s Selection) Complement() Selection {
	return Selection{"all but (" + s.text + ")", s.names, func(name string) bool { return !s.Has(name) }}
}

// Union returns the choices that are in s or in other.
func (s Selection) Union(other Selection) Selection {
	return Selection{s.text + ", " + other.text, slices.Concat(s.names, other.names), func(name string) bool { return s.Has(name) || other.Has(name) }}
}

// String describes the selection.
func (s Selection) String() string { return s.text }

// places lists the selected choices of a run.
func (s Selection) places(l *layout) (places []int) {
	for place, name := range l.names {
		if s.Has(name) {
			places = append(places, place)
		}
	}
	return places
}
