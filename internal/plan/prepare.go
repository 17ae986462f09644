package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/graph"
	"github.com/hunch/hunch/internal/kernel"
	"github.com/hunch/hunch/internal/source"
	"github.com/hunch/hunch/internal/stage"
	"github.com/hunch/hunch/internal/view"
	"github.com/hunch/hunch/internal/vm"
)

// Tape names the machine's own, slow, way to a gradient, in place of a back end.
const Tape = "tape"

// CheckBackend reports why Options.Backend may not have this name.
func CheckBackend(name string) error {
	if name == "" || name == Tape {
		return nil
	}
	if available := kernel.Available(); !slices.Contains(available, kernel.Backend(name)) {
		var names []string
		for _, backend := range available {
			names = append(names, string(backend))
		}
		return fmt.Errorf("this machine has no back end %q; it has %s and %s", name, strings.Join(names, ", "), Tape)
	}
	return nil
}

// Options say how to prepare a model.
type Options struct {
	Backend string // a back end's name, Tape, or "" for the best
	Seed    uint64 // for random choices in the program's setup
	Print   func(line string)
}

// Model is a program on one set of data, as algorithms see it. It is immutable.
type Model struct {
	Density  view.Density
	Report   view.Report
	Backend  string        // of the Density
	Summed   *view.Traced  // the factors of the integer parameters, if there are any
	Unstaged *source.Error // what kept the Density or the Report off the fast path, if anything did

	instance *vm.Instance
	listed   *vm.Listed // in place of the Density, if the Model is from List
}

// Program is a program that may be bound to many sets of data, by any number of goroutines. It keeps the
// code that it compiles for them, and no result depends on what it has kept.
type Program struct {
	bytecode  *vm.Bytecode
	densities variants[*graph.Density]
	reports   variants[*graph.Report]
}

// Compile returns a program to bind.
func Compile(program *core.Program) *Program {
	return &Program{bytecode: vm.Compile(program)}
}

// Compilations counts the pieces of bytecode, the densities and the reports that have been compiled.
func (p *Program) Compilations() int64 {
	return p.bytecode.Compilations() + p.densities.compilations.Load() + p.reports.compilations.Load()
}

// Prepare binds a program that is used once.
func Prepare(ctx context.Context, program *core.Program, data core.Data, options Options) (*Model, error) {
	return Compile(program).Bind(ctx, data, options)
}

// Bind runs the program's setup on the data, and compiles as much of the rest as can be staged.
func (p *Program) Bind(ctx context.Context, data core.Data, options Options) (*Model, error) {
	instance, err := p.bytecode.Bind(ctx, data, vm.Options{Seed: options.Seed, Print: options.Print, StageValues: options.stageValues})
	if err != nil {
		return nil, err
	}
	model := &Model{Density: instance.Density(), Report: instance.Report(), Backend: Tape, instance: instance}
	if instance.HasIntegers() {
		return model, model.collapse(ctx, p, instance, options.Backend)
	}
	if options.Backend == Tape {
		return model, nil
	}
	backend := kernel.Backend(options.Backend)
	if err := model.compileReport(ctx, p, instance, backend); err != nil {
		return nil, err
	}
	density, tables, err := p.densities.find(ctx, instance, backend, stage.Model, func(g *graph.Graph) (*graph.Density, error) {
		return g.Density(ctx, backend, nil)
	})
	if err == nil {
		model.Density, model.Backend = density.On(tables, instance), string(density.Backend())
	} else if !errors.As(err, &model.Unstaged) {
		return nil, err
	}
	return model, ctx.Err()
}

func (m *Model) compileReport(ctx context.Context, p *Program, instance *vm.Instance, backend kernel.Backend) error {
	report, tables, err := p.reports.find(ctx, instance, backend, stage.Report, func(g *graph.Graph) (*graph.Report, error) {
		return g.Report(backend, nil)
	})
	if err == nil {
		m.Report = report.On(tables, instance.Report())
	} else if !errors.As(err, &m.Unstaged) {
		return err
	}
	return nil
}
