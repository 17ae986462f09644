package stage

import (
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families"
)

// value is a staged value: a scalar, *tensor, *closure, *distribution or known. Nil is nil.
type value interface{ staged() }

type scalar struct{ *expr.Node }

// tensor is a view of a buffer, as core.Tensor is of its storage.
type tensor struct {
	buffer        *expr.Buffer
	offset        *expr.Node
	dims, strides []*expr.Node
}

type closure struct {
	lambda *core.Lambda
	outer  *environment
}

type distribution struct {
	family *families.Family
	params []*expr.Node
}

// known is an object of the machine that has no symbolic form.
type known struct{ core.Object }

func (scalar) staged()        {}
func (*tensor) staged()       {}
func (*closure) staged()      {}
func (*distribution) staged() {}
func (known) staged()         {}

// lift returns a value of the machine as a staged one.
func (s *stager) lift(v core.Value) value {
	if v.Scalar {
		return scalar{s.Const(v.Type, v.Number)}
	}
	switch object := v.Object.(type) {
	case nil:
		return nil
	case *core.Tensor:
		buffer := s.data[object.Storage]
		if buffer == nil {
			buffer = expr.NewData("data", object.Elem, object.Storage.Values)
			s.data[object.Storage], s.storage[buffer] = buffer, object.Storage
		}
		return &tensor{buffer, s.Int(object.Offset), s.ints(object.Dims), s.ints(object.Strides)}
	case *core.Dist:
		d := &distribution{family: object.Family}
		for _, param := range object.Params {
			d.params = append(d.params, s.Real(param.Number))
		}
		return d
	}
	return known{v.Object}
}

// lower returns a staged value as one of the machine, if it is known.
func (s *stager) lower(v value) (core.Value, bool) {
	return s.lowerBy(v, func(n *expr.Node) (float64, bool) { return n.Value, n.Op == expr.OpConst })
}

// lowerBy is lower, given the numbers that are known.
func (s *stager) lowerBy(v value, number func(*expr.Node) (float64, bool)) (core.Value, bool) {
	switch v := v.(type) {
	case scalar:
		x, ok := number(v.Node)
		return core.Scalar(v.Type, x), ok
	case known:
		return core.Of(v.Object), true
	case *tensor:
		storage, rank := s.storage[v.buffer], len(v.dims)
		if storage == nil {
			break
		}
		layout := make([]int, 2*rank+1)
		for i, n := range v.layout() {
			x, ok := number(n)
			if !ok {
				return core.Value{}, false
			}
			layout[i] = int(x)
		}
		t := &core.Tensor{Elem: v.buffer.Type, Dims: layout[:rank:rank], Strides: layout[rank : 2*rank : 2*rank], Offset: layout[2*rank], Storage: storage}
		return core.Of(t), inside(t)
	}
	return core.Value{}, false
}

// layout lists the dimensions, the strides and the offset.
func (t *tensor) layout() []*expr.Node {
	return slices.Concat(t.dims, t.strides, []*expr.Node{t.offset})
}

// inside reports whether a view lies in its storage, as one made by a failing subscript may not.
func inside(t *core.Tensor) bool {
	last := t.Offset
	for k, n := range t.Dims {
		last += (n - 1) * t.Strides[k]
	}
	return t.Offset >= 0 && last < len(t.Storage.Values)
}

func (s *stager) ints(values []int) []*expr.Node {
	nodes := make([]*expr.Node, len(values))
	for i, v := range values {
		nodes[i] = s.Int(v)
	}
	return nodes
}

// expect stages e, whose value must be a T.
func expect[T value](s *stager, e core.Expr, what string) T {
	v, ok := s.eval(e).(T)
	if !ok {
		s.refuse("this does not always give %s", what)
	}
	return v
}

func (s *stager) number(e core.Expr) *expr.Node { return expect[scalar](s, e, "a number").Node }

func (s *stager) integer(e core.Expr) *expr.Node { return s.Convert(s.number(e), expr.Int) }

func (s *stager) real(e core.Expr) *expr.Node { return s.Convert(s.number(e), expr.Real) }

func (s *stager) tensor(e core.Expr) *tensor { return expect[*tensor](s, e, "a container") }

func (s *stager) numbers(list []core.Expr) []*expr.Node {
	nodes := make([]*expr.Node, len(list))
	for i, e := range list {
		nodes[i] = s.number(e)
	}
	return nodes
}
