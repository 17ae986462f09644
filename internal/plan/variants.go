package plan

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/graph"
	"github.com/hunch/hunch/internal/kernel"
	"github.com/hunch/hunch/internal/source"
	"github.com/hunch/hunch/internal/stage"
	"github.com/hunch/hunch/internal/vm"
)

// Variants are kept up to a total footprint, in kilobytes, though the latest is kept whatever its own.
const (
	mostFootprint  = 32 << 10
	leastFootprint = 32
)

type compiledCode interface{ Footprint() int }

// variants are the codes that one part of a program has been compiled to, for data of different structures.
type variants[Code compiledCode] struct {
	mutex        sync.Mutex
	kept         []*variant[Code] // the latest used first; it is replaced, never changed
	compilations atomic.Int64
}

type variant[Code compiledCode] struct {
	backend   kernel.Backend
	prelude   *expr.Prelude
	code      Code
	literal   bool // there is no code, because such data must be compiled in as constants
	footprint int
}

type stager func(*stage.Source, *expr.Prelude) (*graph.Graph, error)

// find returns code for an instance, and the tables to run it on. A *source.Error says what leaves it to the machine.
func (v *variants[Code]) find(ctx context.Context, instance *vm.Instance, backend kernel.Backend,
	stageOn stager, compile func(*graph.Graph) (Code, error),
) (code Code, tables *expr.Tables, err error) {
	build := func(begin func(any) *expr.Prelude) (*variant[Code], *expr.Tables, error) {
		v.compilations.Add(1)
		data := stage.NewSource(ctx, instance)
		made := &variant[Code]{backend: backend, prelude: begin(data)}
		g, err := stageOn(data, made.prelude)
		if err == nil {
			made.code, err = compile(g)
		}
		if errors.Is(err, kernel.ErrTooLarge) { // the machine's containers take only the room that they need
			err = instance.Program().File.Errorf(0, "%v", err)
		}
		if made.literal, made.footprint = err != nil, leastFootprint+made.prelude.Steps(); !made.literal {
			made.footprint += made.code.Footprint()
		}
		return made, made.prelude.Finish(), cmp.Or(ctx.Err(), err)
	}
	found, tables := v.search(ctx, instance, backend)
	if found == nil {
		found, tables, err = build(expr.NewPrelude)
		if _, refused := errors.AsType[*source.Error](err); err != nil && !refused {
			return code, nil, err
		}
	}
	if v.keep(found); found.literal {
		found, tables, err = build(expr.LiteralPrelude)
	}
	return found.code, tables, err
}

// search runs the preludes of the variants until one suits the data. Each that does not rules out all
// those that began differently.
func (v *variants[Code]) search(ctx context.Context, instance *vm.Instance, backend kernel.Backend) (*variant[Code], *expr.Tables) {
	v.mutex.Lock()
	kept := v.kept
	v.mutex.Unlock()
	var known expr.Answers
	for _, candidate := range kept {
		if candidate.backend != backend || !candidate.prelude.Begins(known) || ctx.Err() != nil {
			continue
		}
		var tables *expr.Tables
		if tables, known = candidate.prelude.Run(stage.NewSource(ctx, instance)); tables != nil {
			return candidate, tables
		}
	}
	return nil, nil
}

// keep puts a variant first, and drops its twins, which goroutines may have compiled together, and what then does not fit.
func (v *variants[Code]) keep(latest *variant[Code]) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if len(v.kept) > 0 && v.kept[0] == latest {
		return
	}
	kept, footprint, isNew := []*variant[Code]{latest}, latest.footprint, !slices.Contains(v.kept, latest)
	for _, other := range v.kept {
		if other == latest || isNew && other.backend == latest.backend && other.prelude.Equal(latest.prelude) {
			continue
		}
		if footprint += other.footprint; footprint > mostFootprint {
			break
		}
		kept = append(kept, other)
	}
	v.kept = kept
}
