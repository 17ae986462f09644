package script

import (
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/source"
)

// Search notes whether runs have the part of a variable that some evidence is about. One run that lacks it proves
// nothing, since a list's length or a record's fields may vary.
type Search struct {
	name  string
	value string // that a likelihood lists, if the search is for that instead
	found atomic.Bool
	hint  atomic.Pointer[string] // once a run has lacked it
}

// Parts are the searches of one reading.
type Parts []*Search

// Absent returns an error if runs have looked for a part, and none has had it.
func (p Parts) Absent() error {
	for _, s := range p {
		if hint := s.hint.Load(); hint != nil && !s.found.Load() {
			return badName("there is no variable %q; %s", s.name, *hint)
		}
	}
	return nil
}

// Unmet warns of each value that a likelihood lists, and that no run has had.
func (p Parts) Unmet() (warnings []string) {
	for _, s := range p {
		if s.value != "" && !s.found.Load() {
			warnings = append(warnings, fmt.Sprintf("No run gave %s the value %q, so its weight had no effect. Check its spelling.", s.name, s.value))
		}
	}
	return warnings
}

func (p Parts) forget() {
	for _, s := range p {
		s.found.Store(false)
		s.hint.Store(nil)
	}
}

// Seek begins a search for a name or, unless that is empty, for a value of it.
func (r *Reading) Seek(name, value string) *Search {
	s := &Search{name: name, value: value}
	if r.Parts != nil {
		*r.Parts = append(*r.Parts, s)
	}
	return s
}

// Meet notes that a run has had what is sought.
func (s *Search) Meet() { s.found.Store(true) }

// Miss notes that a run has lacked it.
func (s *Search) Miss(hint string) { s.hint.Store(&hint) }

func (s *Search) meet(core.Machine, core.Args) core.Value {
	s.found.Store(true)
	return core.Value{}
}

// step returns a host that takes a field or an element, or gives no value if there is none.
func (s *Search) step(key string, last bool) Func {
	return func(m core.Machine, args core.Args) core.Value {
		part, ok := partOf(m, args[0], key)
		if ok && last {
			s.found.Store(true)
		} else if !ok && s.hint.Load() == nil {
			s.hint.CompareAndSwap(nil, new(describeParts(m, args[0], key)))
		}
		return part
	}
}

func partOf(m core.Machine, v core.Value, key string) (_ core.Value, ok bool) {
	switch whole := v.Object.(type) {
	case *core.Record:
		fields := m.Fields(whole)
		return fields.Get(key), slices.Contains(fields.Keys.Names, key)
	case *core.List, *core.Pair, core.Empty, *core.Tensor:
		elements := core.Elements(m, v)
		if key == "length" {
			return core.Real(float64(len(elements))), true
		}
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(elements) {
			return elements[i], true
		}
	}
	return core.Value{}, false
}

func describeParts(m core.Machine, v core.Value, key string) string {
	switch whole := v.Object.(type) {
	case *core.Record:
		return source.Suggest(key, m.Fields(whole).Keys.Names)
	case *core.List, *core.Pair, core.Empty, *core.Tensor:
		return fmt.Sprintf("indexes count from 0, and the length is %d", len(core.Elements(m, v)))
	}
	return "only lists and records have parts"
}
