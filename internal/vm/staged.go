package vm

import (
	"errors"
	"slices"
	"strconv"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/source"
	"github.com/hunch/hunch/internal/symbol"
	"github.com/hunch/hunch/internal/view"
)

// staged is a query that has been staged.
type staged struct {
	*stager
	query   *query
	store   *storeNode
	result  core.Value
	shown   []int
	derived []int                 // the variables that are computed from those, for the result
	states  []int32               // of all variables
	sights  map[int32]shownSymbol // by slot
}

type shownSymbol struct {
	variable int
	which    []int32
	values   []core.Value
}

// Stage implements view.Execution.
func (q *query) Stage(budget int64, mode view.Laziness) (view.Staged, error) {
	if q.parent.tape != nil {
		return nil, q.QueryErrorf("this query is inside a gradient")
	}
	s := q.beginStaging(budget)
	s.delayCalls(mode)
	return q.stage(s)
}

func (q *query) beginStaging(budget int64) *stager {
	q.renew()
	s := newStager(&q.execution, budget)
	s.fixed = q.fixed
	q.beginAfresh()
	return s
}

func (q *query) stage(s *stager) (*staged, error) {
	result := &staged{stager: s, query: q}
	return result, result.try(func() {
		if result.result = s.run(); symbol.IsMissing(result.result) {
			result.result = core.Value{}
		} else if s.taken != len(s.fixed) {
			s.Refuse("%v", view.ErrStrayed)
		}
		result.store = q.store
		result.show()
	})
}

// try runs some code with the stager in place. Any error in the program is a refusal, since the run that has it may
// not be possible.
func (s *staged) try(code func()) error {
	q, exposed := s.query, s.query.exposed
	q.stager = s.stager
	ended := attempt(code)
	q.stager, q.exposed = nil, exposed
	if _, placed := errors.AsType[*source.Error](ended.err); errors.Is(ended.err, errUnreachable) && !placed {
		return q.Errorf("%v", ended.err)
	}
	return ended.err
}

// show finds the variables that the result depends on.
func (s *staged) show() {
	x, g := s.x, s.sight([]look{{&s.result, core.Whole}})
	search := searcher{x: x, scope: s.oldest(), found: func(core.Value) []core.Value { return nil }, entered: func(o core.Object) {
		if _, is := o.(*memo); is && len(s.remembered) > 0 {
			s.Refuse("the query gives a memoised function")
		}
	}}
	users, placed, first := map[int]int{}, map[int]bool{}, make([]core.Value, len(g.symbols))
	for i, v := range g.symbols {
		variable, _ := s.Variable(v)
		users[variable]++
		first[i] = s.Values(v)[0]
		search.all(s.Values(v), core.Whole)
	}
	search.search(s.result, core.Whole)
	s.set(g, first) // which refuses what cannot be substituted
	g.unset()
	s.sights = map[int32]shownSymbol{}
	for _, v := range g.symbols {
		shown := v
		if variable, _ := s.Variable(v); users[variable] == 1 {
			shown = s.Compact(v)
		}
		variable, which := s.Variable(shown)
		if !placed[variable] {
			placed[variable], s.shown = true, append(s.shown, variable)
		}
		s.sights[v.Slot] = shownSymbol{variable, which, s.Values(shown)}
	}
	if drawn, derived := s.Causes(s.shown); view.Count(s.Sizes, drawn) < view.Count(s.Sizes, s.shown) {
		s.shown, s.derived = drawn, derived
	}
	s.states = make([]int32, len(s.Sizes))
}

// Traced implements view.Staged.
func (s *staged) Traced() *view.Traced { return &s.Builder.Traced }

// Shown implements view.Staged.
func (s *staged) Shown() []int { return s.shown }

// Result implements view.Staged.
func (s *staged) Result(states []int32) core.Value {
	q := s.query
	q.renew()
	q.store, q.finished = s.store, true
	for i, variable := range s.shown {
		s.states[variable] = states[i]
	}
	s.Derive(s.derived, s.states)
	replacer := q.newSubstituter(func(v core.Value) core.Value {
		shown := s.sights[v.Slot]
		return shown.values[max(shown.which[s.states[shown.variable]], 0)]
	})
	replacer.copied = nil // the run is over
	return replacer.substitute(s.result, core.Whole)
}

// Parts implements view.Staged.
func (s *staged) Parts() (parts []view.Part, _ error) {
	s.x.store = s.store
	return parts, s.try(func() { parts = s.appendParts(nil, "", s.result, nil) })
}

func (s *staged) appendParts(parts []view.Part, name string, v core.Value, path []int) []view.Part {
	const maxDepth = 16
	x, depth, path := s.x, len(path), slices.Clip(path)
	if record, ok := v.Object.(*core.Record); ok && depth < maxDepth && (depth == 0 || s.holdsSymbols(v)) {
		for i, key := range x.Fields(record).Keys.Names {
			if name != "" {
				key = name + "." + key
			}
			parts = s.appendParts(parts, key, x.Fields(record).Items[i], append(path, i))
		}
		return parts
	}
	if elements := core.Elements(x, v); depth < maxDepth && !x.holdsUnknowns(v, core.Spine, 0) && slices.ContainsFunc(elements, s.holdsSymbols) {
		for i, element := range elements {
			parts = s.appendParts(parts, name+"["+strconv.Itoa(i)+"]", element, append(path, i))
		}
		return parts
	}
	if v.Object != nil && (v.Object.Kind() == "function" || v.Object.Kind() == "distribution") {
		return parts
	}
	g := s.sight([]look{{&v, core.Whole}})
	whole := s.Map(g.symbols, func(values []core.Value) core.Value {
		defer g.unset()
		if !s.set(g, values) {
			return symbol.Missing()
		}
		return v
	})
	part := view.Part{Name: name, Path: path, Variable: -1, Values: s.alternatives(whole)}
	if unknown(&whole) {
		part.Variable, part.Which = s.Variable(whole)
	}
	return append(parts, part)
}
