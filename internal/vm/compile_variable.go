package vm

import "github.com/hunch/hunch/internal/core"

// place is where a local variable lives.
type place struct {
	kind  placeKind
	index operand
}

type placeKind uint8

const (
	inRegister placeKind = iota
	inCell               // the register holds a cell, because the variable is both captured and changed
	inClosure            // the closure holds the value or a cell
)

// binding records what a variable meant before it was bound.
type binding struct {
	variable *core.Var
	shadowed place
	shadows  bool
}

// scope is the compiler's state on entering a scope.
type scope struct {
	free     operand
	bindings int
}

func (c *compiler) enter() scope { return scope{c.free, len(c.bindings)} }

func (c *compiler) leave(s scope) {
	for i := len(c.bindings) - 1; i >= s.bindings; i-- {
		if b := c.bindings[i]; b.shadows {
			c.places[b.variable] = b.shadowed
		} else {
			delete(c.places, b.variable)
		}
	}
	c.free, c.bindings = s.free, c.bindings[:s.bindings]
}

// survey finds the variables that body captures, and those that it changes.
func (c *compiler) survey(body core.Expr) {
	core.Walk(body, func(e core.Expr) bool {
		switch e := e.(type) {
		case *core.Assign:
			c.changed[e.Var] = true
		case *core.Store:
			c.changed[e.Var] = true
		case *core.Append:
			c.changed[e.Var] = true
		case *core.Lambda:
			mentions := c.bytecode.function(e).mentions
			for _, v := range mentions.Free {
				c.captured[v] = true
				c.changed[v] = c.changed[v] || mentions.Changed[v]
			}
			return false
		}
		return true
	})
}

func (c *compiler) place(v *core.Var, p place) {
	shadowed, shadows := c.places[v]
	c.bindings = append(c.bindings, binding{v, shadowed, shadows})
	c.places[v] = p
}

func (c *compiler) needsCell(v *core.Var) bool { return c.captured[v] && c.changed[v] }

// bind makes v the variable whose first value is in a register.
func (c *compiler) bind(v *core.Var, register operand) {
	kind := inRegister
	if c.needsCell(v) {
		kind = inCell
		c.emit(instruction{op: opNewCell, to: register, a: register}, nil)
	}
	c.place(v, place{kind, register})
}

func (c *compiler) let(e *core.Let) {
	if _, constant := c.bytecode.Constant(e.Var); constant {
		return
	} else if e.Var.Global {
		defer c.leave(c.enter())
		c.assign(e.Var, e.Value)
		return
	}
	register := c.reserve(1)
	if _, recursive := e.Value.(*core.Lambda); !recursive {
		c.scoped(register, e.Value)
		c.bind(e.Var, register)
		return
	}
	if c.needsCell(e.Var) {
		c.into(register, nil)
	}
	c.bind(e.Var, register)
	c.assign(e.Var, e.Value)
}

func (c *compiler) assign(v *core.Var, value core.Expr) {
	if p, local := c.places[v]; local && p.kind == inRegister {
		c.into(p.index, value)
	} else {
		c.write(v, c.operand(value))
	}
}

// held returns where a variable's value is or, if it has a cell, where that is.
func (c *compiler) held(v *core.Var) operand {
	p, local := c.places[v]
	number, own := c.bytecode.numbers[v]
	switch global := c.bytecode.constants[v]; {
	case local && p.kind == inClosure:
		to := c.reserve(1)
		c.emit(instruction{op: opCapture, to: to, a: p.index}, nil)
		return to
	case local:
		return p.index
	case global != nil:
		return c.pooled(global)
	case own:
		c.links = append(c.links, link{len(c.pool), number})
		return c.pooled(nil)
	}
	c.malformed("%s is not defined here", v.Name)
	return c.reserve(1)
}

// read returns where a variable's value is.
func (c *compiler) read(v *core.Var) operand {
	p := c.places[v]
	if p.kind == inRegister {
		return c.held(v)
	}
	in := instruction{op: opGetCell, to: c.reserve(1), a: p.index}
	if p.kind == inClosure {
		in.op = opCaptured
	}
	c.emit(in, nil)
	return in.to
}

// write sets a variable that is not simply a register.
func (c *compiler) write(v *core.Var, value operand) {
	if _, constant := c.bytecode.Constant(v); constant {
		c.malformed("the function %s cannot be changed", v.Name)
		return
	}
	in := instruction{op: opSetCell, a: c.held(v), b: value}
	if v.Global {
		in.op = opSetGlobal
	}
	c.emit(in, nil)
}

func (c *compiler) closure(to operand, e *core.Lambda) {
	f := c.bytecode.function(e)
	captures := make([]operand, len(f.mentions.Free))
	for i, v := range f.mentions.Free {
		captures[i] = c.held(v)
	}
	s := c.emit(instruction{op: opClosure, to: to}, e)
	s.function, s.operands = f, captures
}
