package plan

import (
	"context"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/view"
	"github.com/hunch/hunch/internal/vm"
)

// generative is the trace view of a dynamic program.
type generative struct {
	lend    Lender
	options RunOptions
}

// Lender gives a program that has Places, and its code, to one machine. It must End the code before it lends that again.
type Lender func(context.Context) (*core.Program, *Code, error)

// Generative returns the trace view of a dynamic program. Its value is that view, or else the model as a function, in
// which case each runner borrows a program of its own.
func Generative(ctx context.Context, lend Lender, options RunOptions) (g view.Generative, _ error) {
	general := &generative{lend, options}
	err := general.run(ctx, func(_ core.Machine, model core.Value) {
		if g, _ = model.Object.(view.Generative); g == nil {
			g = general
		}
	})
	return g, err
}

func (g *generative) run(ctx context.Context, finish func(core.Machine, core.Value)) error {
	program, code, err := g.lend(ctx)
	if err == nil {
		options := g.options
		options.Code, options.outlives = code, true
		_, err = Run(ctx, program, options, finish)
	}
	return err
}

func (g *generative) NewRunner() view.Runner { return &programRunner{generative: g} }

// programRunner runs its program when it is first used, since only then is there a context.
type programRunner struct {
	*generative
	*vm.Runner
}

func (r *programRunner) open(ctx context.Context) error {
	if r.Runner != nil {
		return nil
	}
	return r.run(ctx, func(m core.Machine, model core.Value) { r.Runner = vm.NewRunner(m, model) })
}

func (r *programRunner) Run(ctx context.Context, h view.Handler) error {
	if err := r.open(ctx); err != nil {
		return err
	}
	return r.Runner.Run(ctx, h)
}

func (r *programRunner) Section(ctx context.Context, at view.Setting, free []int) (view.Section, error) {
	if err := r.open(ctx); err != nil {
		return nil, err
	}
	return r.Runner.Section(ctx, at, free)
}
