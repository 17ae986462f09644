package vm

import (
	"math"
	"slices"
	"strconv"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
)

// route is how an instruction's value comes to be named. No code is emitted for it: its keys are read from the frame.
type route struct {
	ways      []*step // one for each call that was compiled in place, and then its own
	keyed     []*step // those of their steps whose keys vary
	readers   []keyReader
	registers []operand // that those read
}

// keyReader gives Nil if there is no such value.
type keyReader func(x *execution, a activation) core.Value

// route returns that of a call or a draw, or nil.
func (c *compiler) route(node core.Expr) *route {
	way, found := c.ways[node]
	if !found {
		return nil
	}
	r := &route{ways: []*step{way}}
	for open := c.inlined; open != nil; open = open.outer {
		r.ways = append([]*step{c.ways[open.call]}, r.ways...)
	}
	for _, way := range r.ways {
		c.findKeys(r, way)
	}
	return r
}

func (c *compiler) findKeys(r *route, way *step) {
	for s := way; s != nil; s = s.from {
		c.findKeys(r, s.instead)
		if _, constant := s.key.(*core.Const); constant || s.key == nil && s.turns == noTurns || slices.Contains(r.keyed, s) {
			continue
		}
		read := c.keyReader(r, s.key)
		r.keyed, r.readers = append(r.keyed, s), append(r.readers, func(x *execution, a activation) core.Value {
			key := read(x, a)
			_, isText := key.Object.(core.String)
			switch {
			case isText || key.IsNumber() && key.Number == math.Trunc(key.Number):
				return key
			case s.turns == laps:
				return core.Int(int(a.laps))
			case s.turns == recursions:
				return core.Int(int(a.elided))
			}
			return core.Value{}
		})
	}
}

func (c *compiler) keyReader(r *route, key core.Expr) keyReader {
	switch e := key.(type) {
	case *core.Const:
		return func(*execution, activation) core.Value { return e.Value }
	case *core.Use:
		if p, local := c.places[e.Var]; local && p.kind == inClosure {
			return func(x *execution, a activation) core.Value { return *x.follow(&a.closure.Captured[p.index]) }
		} else if local {
			r.registers = append(r.registers, p.index)
			return func(x *execution, a activation) core.Value { return *x.follow(&a.window[p.index]) }
		} else if global := c.bytecode.constants[e.Var]; global != nil {
			return func(*execution, activation) core.Value { return *global }
		}
	case *core.Length:
		return c.combined(r, e.Of, nil, func(x *execution, of, _ core.Value) core.Value { return core.Int(len(core.Elements(x, of))) })
	case *core.Member:
		return c.combined(r, e.Of, e.Key, partOf)
	case *core.Arith:
		return c.combined(r, e.Args[0], e.Args[len(e.Args)-1], func(_ *execution, a, b core.Value) core.Value {
			if !a.Scalar || !b.Scalar {
				return core.Value{}
			}
			return core.Real(expr.Eval(e.Op, a.Number, b.Number, 0))
		})
	}
	return func(*execution, activation) core.Value { return core.Value{} }
}

func (c *compiler) combined(r *route, first, second core.Expr, combine func(x *execution, a, b core.Value) core.Value) keyReader {
	left, right := c.keyReader(r, first), c.keyReader(r, second)
	return func(x *execution, a activation) core.Value { return combine(x, left(x, a), right(x, a)) }
}

func partOf(x *execution, of, key core.Value) core.Value {
	switch container := of.Object.(type) {
	case *core.Record:
		return x.Fields(container).Get(keyText(key))
	case *core.List:
		if items := x.Items(container); key.IsNumber() && key.Number >= 0 && key.Number < float64(len(items)) {
			return items[int(key.Number)]
		}
	}
	return core.Value{}
}

func keyText(key core.Value) string {
	if text, ok := key.Object.(core.String); ok {
		return string(text)
	} else if key.IsNumber() && math.Abs(key.Number) < 1e15 {
		return strconv.FormatFloat(key.Number+0, 'f', -1, 64)
	}
	return core.Describe(key)
}
