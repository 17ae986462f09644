package typed

import (
	"context"
	"errors"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/lang/script"
	"github.com/hunch/hunch/internal/plan"
	"github.com/hunch/hunch/internal/source"
)

// rowAtFault returns an error that names the row for which a whole question has failed, or is sure to, or else nil.
func (m *Model) rowAtFault(ctx context.Context, whole Question, failure error) (row error) {
	if ctx.Err() != nil {
		return nil
	}
	empty := &core.Program{File: m.places.File, Dynamic: true, Setup: script.Nil()}
	_, _ = plan.Run(ctx, empty, plan.RunOptions{Threads: 1}, func(machine core.Machine, _ core.Value) { // a failure here only finds no row
		row = elements.Blame(ctx, machine, m.places, whole.Evidence, whole.Wanted, failure)
	})
	return row
}

// withoutStansAdvice drops what the error of a density says about variables and declarations, which elements lack.
func withoutStansAdvice(err error) error {
	if start, is := errors.AsType[*plan.StartError](err); is {
		start.Advice = ""
	}
	if placed, is := errors.AsType[*source.Error](err); is {
		placed.Hint = ""
	}
	return err
}
