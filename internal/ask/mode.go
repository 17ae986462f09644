package ask

import (
	"context"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/stan"
	"github.com/hunch/hunch/internal/plan"
	"github.com/hunch/hunch/internal/posterior"
	"github.com/hunch/hunch/internal/view"
)

func (m *Model) compileForMode() (*plan.Program, error) {
	program, err := stan.CompileForMode(m.file)
	if err != nil {
		return nil, err
	}
	return plan.Compile(program), nil
}

// boundForMode returns a Stan model without its Jacobians, on the data of this query.
func (r *run) boundForMode(ctx context.Context) (*bound, error) {
	if r.onlyNUTS() || r.LogEvidence || r.Draws != 0 || r.Sampler != (Sampler{}) {
		return nil, BadOption("a Stan model's mode is found without sampling, so it has no draws, no sampler and no evidence")
	}
	bind := func() (*bound, error) {
		program, err := r.model.forMode()
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(r.model.program.Coordinates, func(c *core.Coordinates) bool { return c.Lowest != nil }); i >= 0 {
			return nil, BadOption("%s is an integer parameter, and a mode is found only for continuous ones; sample the posterior instead", r.model.program.Coordinates[i].Name)
		}
		return r.prepared.bind(ctx, program, r.data)
	}
	if !r.Data.isEmpty() {
		return bind()
	}
	return r.prepared.forMode.Get(ctx, "", bind)
}

// findMode leaves out the generated quantities unless they are named, since they may be random.
func (r *run) findMode(ctx context.Context, b *bound, options plan.SampleOptions) (*Result, error) {
	if len(r.Variables) == 0 {
		options.Keep = func(v view.Variable) bool { return v.Role != core.Generated }
	}
	s, _, err := plan.Mode(ctx, b.Density, b.Report, options)
	if err != nil {
		return nil, err
	}
	s.Model, s.Backend = r.model.name(), b.Backend
	s.Best.Settings = slices.DeleteFunc(s.Best.Settings, func(setting posterior.Setting) bool {
		return len(r.Variables) > 0 && !slices.ContainsFunc(r.Variables, func(name string) bool { return setting.Name == name || isPartOf(setting.Name, name) })
	})
	return &Result{summary: s, draws: &posterior.Draws{}}, nil
}
