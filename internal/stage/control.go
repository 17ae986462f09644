package stage

import (
	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
)

// exit says whether the code staged last jumps past what follows it.
type exit uint8

const (
	never exit = iota
	maybe
	always
)

// jumps turns break, continue and return into flags, since lanes cannot part ways.
type jumps struct {
	exit     exit
	going    *expr.Buffer   // false from a jump until its target
	returned *expr.Buffer   // true after a return inside a loop
	loops    []*expr.Buffer // for each open loop that can be left early, whether to go on; else nil
}

// has reports whether e holds a jump of one kind that leaves it or, if e is a loop, belongs to it.
func has(e core.Expr, kind core.JumpKind) bool {
	found := false
	core.Walk(e, func(inner core.Expr) bool {
		switch inner := inner.(type) {
		case *core.Jump:
			found = found || inner.Kind == kind
		case *core.Block, *core.If:
			return true
		case *core.For, *core.While:
			return inner == e || kind == core.Return
		}
		return false
	})
	return found
}

func (s *stager) block(body []core.Expr) value {
	var last value
	for i, e := range body {
		rest := body[i+1:]
		if branch, ok := e.(*core.If); ok && len(rest) > 0 {
			last = s.branch(branch, &rest)
		} else {
			last = s.eval(e)
		}
		switch {
		case len(rest) == 0 || s.frame.exit == always:
			return last
		case s.frame.exit == maybe:
			result := s.newMerger()
			s.whileGoing(func() { result.add(s, s.block(rest)) })
			return result.value(s)
		}
	}
	return last
}

// whileGoing stages code for the lanes that have not jumped.
func (s *stager) whileGoing(code func()) {
	f := s.frame
	if f.exit == never {
		code()
		return
	}
	f.exit = never
	s.If(s.Get(f.going), code, nil)
	f.exit = max(f.exit, maybe)
}

// branch stages an If. When its first arm always jumps, it takes the statements that follow, if it is
// given them, into the second arm, where they need no flag.
func (s *stager) branch(e *core.If, rest *[]core.Expr) value {
	condition := s.Decide(s.Convert(s.number(e.Cond), expr.Bool))
	if condition.Is(1) {
		return s.eval(e.Then)
	} else if condition.Is(0) {
		return s.eval(e.Else)
	}
	f := s.frame
	if has(e, core.Return) || has(e, core.Break) || has(e, core.Continue) {
		s.armJumps()
	}
	result := s.newMerger()
	var first exit
	s.If(condition, func() {
		result.add(s, s.eval(e.Then))
		first, f.exit = f.exit, never
	}, func() {
		if first == always && rest != nil {
			result.add(s, s.block(append([]core.Expr{e.Else}, *rest...)))
			*rest = nil
		} else {
			result.add(s, s.eval(e.Else))
		}
	})
	if f.exit != first {
		f.exit = maybe
	}
	return result.value(s)
}

// armJumps sets the flag that a jump clears. All lanes that get here are going.
func (s *stager) armJumps() {
	if s.frame.going == nil {
		s.frame.going = s.volatileCell("going", expr.Bool)
	}
	s.Set(s.frame.going, s.Bool(true))
}

func (s *stager) jump(e *core.Jump) {
	f := s.frame
	var left []*expr.Buffer
	switch {
	case e.Kind == core.Return:
		s.yield(s.eval(e.Value))
		if left = f.loops; len(left) > 0 {
			s.Set(f.returned, s.Bool(true))
		}
	case len(f.loops) == 0:
		s.refuse("this jump is not in a loop")
	case e.Kind == core.Break:
		left = f.loops[len(f.loops)-1:]
	}
	for _, live := range left {
		s.Set(live, s.Bool(false))
	}
	if f.going != nil {
		s.Set(f.going, s.Bool(false))
	}
	f.exit = always
}
