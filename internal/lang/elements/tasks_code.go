package elements

import (
	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/native"
	"github.com/hunch/hunch/internal/lang/script"
)

// codeFor returns the function that performs the nodes of a shape.
func (t *tasks) codeFor(n *Node, operands int, observed bool) core.Value {
	key := shape{n.Operation, n.Op, n.Form, operands, n.Site(), n.Type(), observed, n.Discrete, operands > len(n.Args())}
	if n.Operation == Equal {
		key.of = n.Args()[0].Type()
	}
	if known, found := t.code[key]; found {
		return known
	}
	if observed {
		operands += 2
	}
	lambda, atoms := &core.Lambda{Name: "the element"}, make([]script.Atom, operands)
	for i := range atoms {
		v := &core.Var{}
		lambda.Params, atoms[i] = append(lambda.Params, v), func() core.Expr { return use(v) }
	}
	if observed {
		o := observer{writer: t.writer, at: t.at(n.Site())}
		if n.Real() {
			o.evidence = atoms[operands-1]
		}
		lambda.Body = block(t.observing(o, n, atoms, atoms[operands-2], atoms[operands-1]), atoms[operands-2]())
	} else {
		lambda.Body = t.computing(n, atoms)
	}
	t.code[key] = core.Of(&core.Closure{Lambda: lambda})
	return t.code[key]
}

func (t *tasks) valueOf(n *Node, args ...core.Expr) core.Expr {
	return t.at(n.Site()).Call(use(t.perform), args...)
}

func (t *tasks) valuesOf(n *Node, operands []script.Atom) exprs {
	args := make(exprs, len(n.Args()))
	for i := range args {
		args[i] = t.valueOf(n, operands[i]())
	}
	return args
}

// expanded is the node that the function of a Chain or a Repeat gives for a value.
func (t *tasks) expanded(n *Node, function, value core.Expr) core.Expr {
	at := t.at(n.Site())
	expand := &core.Host{Manner: core.Manner{Sights: core.Sights{core.Top, core.Whole}}, Call: func(m core.Machine, args core.Args) core.Value {
		return core.Of(t.expand(m, args[0], args[1]))
	}}
	return at.Call(script.Const(core.Of(expand)), function, value)
}

func (t *tasks) computing(n *Node, operands []script.Atom) core.Expr {
	at, args := t.at(n.Site()), t.valuesOf(n, operands)
	extra := operands[len(n.Args()):]
	switch n.Operation {
	case Constant:
		return extra[0]()
	case Fault:
		return &core.Fail{At: core.At(at), Fatal: true, Parts: exprs{extra[0]()}}
	case Builtin:
		return at.Call(extra[0](), args...)
	case If:
		return at.If(args[0], args[1], args[2])
	case Apply:
		return t.exposing(n, t.apply(n.Site(), append(exprs{extra[0]()}, args...)...))
	case Chain:
		return t.valueOf(n, t.expanded(n, extra[0](), args[0]))
	case Repeat:
		return at.Once(args[0], func(count script.Atom) core.Expr {
			i := &core.Var{}
			return t.collect(n, i, count, t.valueOf(n, t.expanded(n, extra[0](), use(i))))
		})
	}
	code := t.compute(n, args)
	if len(extra) > 0 {
		code.(*core.Sample).Name = extra[0]()
	}
	if n.Operation == Draw {
		return t.exposing(n, code)
	}
	return code
}

// exposing is for code that takes its value from Go. Any elements in that may be ones which the state has forgotten.
func (t *tasks) exposing(n *Node, code core.Expr) core.Expr {
	if !native.HoldsTasks(n.Type()) {
		return code
	}
	return block(t.at(n.Site()).Host("", script.Effect(func(m core.Machine, _ core.Args) { m.Expose() })), code)
}

func (t *tasks) observing(o observer, n *Node, operands []script.Atom, value, evidence script.Atom) core.Expr {
	args := t.valuesOf(n, operands)
	part := func(node, value core.Expr) core.Expr {
		return o.at.With(exprs{node, value}, func(a []script.Atom) core.Expr { return t.observePart(o, n, a[0], a[1], evidence) })
	}
	switch n.Operation {
	case If:
		return o.at.If(args[0], part(operands[1](), value()), part(operands[2](), value()))
	case Chain:
		return part(t.expanded(n, operands[1](), args[0]), value())
	case Repeat:
		i := &core.Var{}
		return block(o.sameLength(args[0], value), loop(i, t.length(value()), part(t.expanded(n, operands[1](), use(i)), t.item(value(), use(i)))))
	case List:
		body := exprs{o.sameLength(whole(len(args)), value)}
		for i := range args {
			body = append(body, part(operands[i](), t.item(value(), whole(i))))
		}
		return block(body...)
	}
	return o.draw(n, args, value)
}

// observePart offers a value to a node, and compares it with the one that the node then has.
func (t *tasks) observePart(o observer, n *Node, node, value, evidence script.Atom) core.Expr {
	agree := func(m core.Machine, args core.Args) core.Value {
		part, _ := args[0].Object.(*Node)
		same := args[1].Identical(args[2]) || script.Equal(m, args[1:]).Number != 0
		switch {
		case part != nil && !same && part.continuous():
			m.Fail(sharedCase)
		case same && n.Real() && (part == nil || t.taskOf(m, part).observing.IsNil()):
			t.admit(m, int(args[3].Number), args[2], byProbability)
		}
		return core.Bool(same)
	}
	return o.at.Condition(o.at.Host("", agree, node(), t.valueOf(n, node(), value(), evidence()), value(), evidence()))
}
