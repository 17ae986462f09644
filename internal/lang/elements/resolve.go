package elements

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/native"
)

// The limits on what the functions of Chains may add to a graph that is to be straight code.
const (
	maxExpansion = 200_000
	maxNesting   = 100
)

// errOpen says that a graph cannot all be known beforehand.
var errOpen = errors.New("the graph is open")

// term is a node of a graph that has no Chain, and in which a Repeat has its body as a second argument.
type term struct {
	*Node
	args  []*term
	birth int   // how many terms were resolved before it
	index *term // of a Repeat; the terms that each row has for itself are born after it
	set   int   // of an Input: the number of its evidence

	evidence []int // the numbers of those subjects that it is
	support  []core.Value
	placement
}

// resolver turns nodes into terms.
type resolver struct {
	patience
	places    *native.Places
	terms     map[*Node]*term // nil while it is being resolved
	set       map[*Node]int
	rolled    *rolled // or nil
	converter native.Converter
	lenient   bool // an input need not be set
	born      int
	nesting   int // of the Chains in progress
	expansion int
}

func newResolver(ctx context.Context, places *native.Places) *resolver {
	return &resolver{patience: patience{ctx: ctx}, places: places, terms: map[*Node]*term{}, set: map[*Node]int{}}
}

func (r *resolver) newTerm(n *Node, args ...*term) *term {
	r.born++
	return &term{Node: n, args: args, birth: r.born}
}

func (r *resolver) resolve(n *Node) (t *term, err error) {
	set, isSet := r.set[n]
	if n.Operation == Constant && n.Value().Scalar && !isSet {
		return r.newTerm(n), nil
	} else if t, met := r.terms[n]; met && t == nil {
		return nil, errOpen // a cycle, which no run need follow
	} else if met {
		return t, nil
	} else if err := r.spent(); err != nil {
		return nil, err
	}
	if r.nesting > 0 {
		if r.expansion++; r.expansion > maxExpansion {
			return nil, errOpen
		}
	}
	switch {
	case isSet:
		t = r.input(n, set)
	case n.Operation == Draw && r.rolled != nil:
		t, err = r.rolled.resolve(r, n)
	case n.Operation == Input && r.lenient:
		t = r.newTerm(n)
	case n.Operation == Input:
		return nil, fmt.Errorf("%s: %w", r.places.File.Where(r.places.Pos(n.Site())), ErrNotSet)
	case n.Operation == Fault && r.nesting == 0:
		return nil, r.places.Errorf(n.Site(), "%s", n.complaint())
	default:
		t, err = r.operation(n)
	}
	r.terms[n] = t
	return t, err
}

// ErrNotSet is the error of an Input that no evidence sets.
var ErrNotSet = errors.New("this input has no value; give it one with Set")

// input is the term of a node that has the value of some evidence.
func (r *resolver) input(n *Node, set int) *term {
	input := Spec{Operation: Input, Type: n.Type()}
	if n.Parameter { // whose length no value may change
		input.Value = n.Value()
	}
	t := r.newTerm(input.Node())
	t.set = set
	return t
}

func (r *resolver) operation(n *Node) (_ *term, err error) {
	if n.Operation == Chain || n.Operation == Repeat { // only a function can close a cycle
		r.terms[n] = nil
	}
	args := make([]*term, len(n.Args()))
	for i, arg := range n.Args() {
		if args[i], err = r.resolve(arg); err != nil {
			return nil, err
		}
	}
	switch n.Operation {
	case Chain:
		return r.chain(n, args[0])
	case Repeat:
		return r.repeat(n, args[0])
	case Builtin:
		return r.builtin(n, args), nil
	}
	return r.newTerm(n, args...), nil
}

// chain makes a branch for each value that the parent may have.
func (r *resolver) chain(n *Node, parent *term) (*term, error) {
	values := r.supportOf(parent)
	if r.nesting++; len(values) == 0 || len(values) > maxCases || r.nesting > maxNesting {
		return nil, errOpen
	} else if slices.ContainsFunc(values, native.HoldsNaN) { // which no test of equality would find
		return nil, errOpen
	}
	defer func() { r.nesting-- }()
	var branches *term
	for _, value := range values {
		var result, again *Node
		if err := r.spentNow(); err != nil {
			return nil, err
		} else if Guard(func() {
			result, again = n.Function().Expand(&r.converter, value), n.Function().Expand(&r.converter, value)
		}) != nil {
			return nil, errOpen // no run may give it that value
		} else if !newTwins().match(result, again) {
			return nil, r.places.Errorf(n.Site(), notDeterministic)
		}
		arm, err := r.resolve(result)
		if err != nil {
			return nil, err
		}
		if branches != nil {
			constant := Spec{Type: parent.Type(), Value: value}.Node()
			test := r.newTerm(Spec{Operation: Equal, Type: reflect.TypeFor[bool](), Args: []*Node{constant}}.Node(), parent, r.newTerm(constant))
			arm = r.newTerm(Spec{Operation: If, Type: n.Type()}.Node(), test, arm, branches)
		}
		branches = arm
	}
	own := n.Spec()
	own.Operation = alias
	return r.newTerm(own.Node(), branches), nil
}

// repeat builds the body twice. What the first has brought to light, the second shares with the world outside.
func (r *resolver) repeat(n *Node, count *term) (*term, error) {
	if size := count.Value().Number; count.Operation == Constant && size > maxItems {
		return nil, r.places.Errorf(n.Site(), "%s%.0f", badSize, size)
	}
	var rows [2]*Node
	index := Spec{Operation: counter, Type: reflect.TypeFor[int]()}.Node()
	indexes := [2]*Node{new(*index), index} // two, since the function may remember its results
	if err := r.spentNow(); err != nil {
		return nil, err
	} else if err := Guard(func() { rows[0], rows[1] = n.Function().Row(indexes[0]), n.Function().Row(indexes[1]) }); err != nil {
		return nil, r.places.Errorf(n.Site(), "%v", err)
	} else if !newTwins().match(rows[0], rows[1]) {
		return nil, r.places.Errorf(n.Site(), notDeterministic)
	}
	var body *term
	for i, row := range rows {
		var err error
		r.terms[indexes[i]] = r.newTerm(indexes[i])
		if body, err = r.resolve(row); err != nil {
			return nil, err
		}
	}
	t := r.newTerm(n, count, body)
	t.index = r.terms[index]
	return t, nil
}
