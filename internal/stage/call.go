package stage

import (
	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
)

// frame is the state of one inlined call.
type frame struct {
	environment *environment
	depth       int
	start       *expr.Block // where the call began
	result      value       // if it returned there, and only there
	returns     merger      // otherwise
	jumps
}

func (s *stager) lambda(e *core.Lambda) value {
	for v := range core.MentionsOf(e).Changed {
		b := s.find(v)
		if t, ok := b.value.(*tensor); ok {
			b.cell = t.buffer
		}
		if p := s.places[b.cell]; p != nil {
			p.volatile = true
		}
	}
	return &closure{e, s.frame.environment}
}

func (s *stager) call(e *core.Call) value {
	operands := make([]value, 1, 1+len(e.Args))
	operands[0] = s.eval(e.Func)
	for _, arg := range e.Args {
		operands = append(operands, s.eval(arg))
	}
	if result, ok := s.onKnown(operands, func(uses []core.Expr) core.Expr { return &core.Call{Func: uses[0], Args: uses[1:]} }); ok {
		return result
	}
	f := s.closureOf(operands[0])
	if len(f.lambda.Params) != len(e.Args) {
		s.refuse("%s is called with the wrong number of arguments", f.lambda.Name)
	}
	if s.frame.depth >= maxCallDepth {
		s.refuse("the recursion of %s has no small bound that is known before sampling", f.lambda.Name)
	}
	if s.Size() > maxNodes {
		s.refuse("the program is too large once %s is inlined", f.lambda.Name)
	}
	if s.source.ctx.Err() != nil {
		s.refuse("staging was interrupted")
	}
	s.scan(f.lambda.Body)
	in := &environment{outer: f.outer}
	for i, param := range f.lambda.Params {
		s.bind(in, param, operands[1+i])
	}
	return s.activate(f.lambda.Body, in)
}

func (s *stager) closureOf(f value) *closure {
	if staged, ok := f.(*closure); ok {
		return staged
	}
	var lambda *core.Lambda
	var captured func(i int) value
	switch f := f.(type) {
	case known:
		if made, ok := f.Object.(*core.Closure); ok {
			lambda, captured = made.Lambda, func(i int) value { return s.lift(made.Captured[i]) }
			if len(made.Captured) == 0 {
				return &closure{lambda, &environment{}}
			}
		}
	case received:
		lambda, captured = f.lambda, func(i int) value {
			v, _ := s.fromData(func(src *Source, _ *expr.Tables) (core.Value, bool) {
				return src.objects[f.number].(*core.Closure).Captured[i], true
			})
			return v
		}
	}
	if lambda == nil {
		s.refuse("this function can be called only on values that are known before sampling")
	}
	outer := &environment{bindings: map[*core.Var]binding{}}
	for i, v := range core.MentionsOf(lambda).Free {
		outer.bindings[v] = binding{value: captured(i)}
	}
	return &closure{lambda, outer}
}

// activate stages the body of a function, and returns its result.
func (s *stager) activate(body core.Expr, in *environment) value {
	s.scan(body)
	caller, f := s.frame, &frame{environment: in, start: s.Block(), returns: s.newMerger()}
	if caller != nil {
		f.depth = caller.depth + 1
	}
	s.frame = f
	if last := s.eval(body); f.exit != always {
		s.whileGoing(func() { s.yield(last) })
	}
	s.frame = caller
	if f.returns.arms > 0 {
		return f.returns.value(s)
	}
	return f.result
}

// yield gives the function's result along the present path.
func (s *stager) yield(result value) {
	if f := s.frame; s.Block() == f.start && f.returns.arms == 0 {
		f.result = result
	} else {
		f.returns.add(s, result)
	}
}
