package vm

import (
	"context"
	"errors"

	"github.com/hunch/hunch/internal/core"
)

// Limits are those of one choice of a static program.
type Limits struct{ Lower, Upper, Offset, Multiplier float64 }

// Walker runs the functions of a program's core.Choices, on one goroutine.
type Walker struct {
	walking, transforming runner
}

// NewWalker returns a walker for a program that has Choices.
func (in *Instance) NewWalker() *Walker {
	idle := runner{execution: execution{instance: in}, quiet: true}
	return &Walker{idle, idle}
}

var errStopped = errors.New("the walk was stopped")

// Walk has each choice given its value, until choose returns false. It reports whether the limits could all be computed.
func (w *Walker) Walk(ctx context.Context, choose func(Limits) (core.Value, bool)) (possible bool, _ error) {
	r := &w.walking
	host := &core.Host{Call: func(_ core.Machine, a core.Args) core.Value {
		v, goOn := choose(Limits{a[0].Number, a[1].Number, a[2].Number, a[3].Number})
		if !goOn {
			r.abort(errStopped)
		}
		return v
	}}
	_, possible, err := r.evaluateCall(ctx, r.instance.program.Choices.Walk, core.Of(host))
	if errors.Is(err, errStopped) {
		return true, nil
	}
	return possible, err
}

// Transform applies a Constrain or an Unconstrain, and may be called during a walk.
func (w *Walker) Transform(ctx context.Context, f *core.Lambda, v core.Value, l Limits) (_ core.Value, possible bool, _ error) {
	return w.transforming.evaluateCall(ctx, f, v, core.Real(l.Lower), core.Real(l.Upper), core.Real(l.Offset), core.Real(l.Multiplier))
}

// evaluateCall runs a function that captures nothing, and ignores its weight.
func (r *runner) evaluateCall(ctx context.Context, f *core.Lambda, args ...core.Value) (_ core.Value, possible bool, _ error) {
	r.start(ctx, r.instance.function(f).code())
	copy(r.window, args)
	ended := r.finish()
	if ended.rejection {
		return core.Value{}, false, nil
	}
	return r.result, ended.err == nil, ended.err
}
