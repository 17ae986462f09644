package data

import (
	"fmt"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
)

// WithSizes adds the sizes that a table or Go values leave unsaid. An integer that the set lacks is the number of
// rows of a column that the program declares with that integer as its one dimension, or else the length of a slice.
func (s *Set) WithSizes(program *core.Program) *Set {
	if !s.hasTable && !s.hasValues {
		return s
	}
	sized := Merge(s)
	measured := map[string]string{} // the list that gave each size
	for _, use := range sizeUses(program.Setup) {
		if s.variables[use.size] != nil {
			continue
		}
		list := s.variables[use.list]
		rows, ok := list.length(use)
		if !ok {
			if fault := s.whyUnmeasured(use); fault != nil && sized.variables[use.size] == nil {
				sized.variables[use.size] = &variable{fault: fault, deduced: true, absent: list == nil}
			}
			continue
		}
		if first, ok := measured[use.size]; !ok {
			measured[use.size] = use.list
			sized.variables[use.size] = &variable{origin: list.origin, values: []float64{float64(rows)}, deduced: true}
		} else if size := sized.variables[use.size]; int(size.values[0]) != rows {
			there, here := size.origin, list.origin
			if there == here {
				there, here = first, use.list
			}
			size.fault = fmt.Errorf("%s is the size of both %s and %s, but %s has %s and %s has %d",
				use.size, first, use.list, there, plural(int(size.values[0]), "row"), here, rows)
		}
	}
	return sized
}

// length returns the size that a variable, which may be nil, gives.
func (v *variable) length(use sizeUse) (_ int, ok bool) {
	switch {
	case v == nil:
	case v.column:
		return len(v.lines), use.rank == 1
	case v.measures && v.fault == nil && len(v.dims) == use.rank:
		return v.dims[use.axis], true
	}
	return 0, false
}

// whyUnmeasured returns the fault, if any, of a list that is not a column and so gives no size.
func (s *Set) whyUnmeasured(use sizeUse) error {
	switch list := s.variables[use.list]; {
	case s.hasTable && use.rank > 1:
		return nil
	case list != nil:
		return list.fault
	case !s.hasTable:
		return fmt.Errorf("the size %s is not given, and neither is a slice to measure: %w", use.size, s.missing(use.list, nil))
	}
	return fmt.Errorf("the size %s needs a column named %s, or a JSON file that holds both: %w", use.size, use.list, s.missing(use.list, []int{1}))
}

// sizeUse says that the input named size is a dimension of the input named list.
type sizeUse struct {
	size, list string
	axis, rank int
}

func sizeUses(setup core.Expr) (uses []sizeUse) {
	bound := map[*core.Var]core.Expr{}
	core.Walk(setup, func(e core.Expr) bool {
		switch e := e.(type) {
		case *core.Let:
			bound[e.Var] = e.Value
		case *core.Assign:
			delete(bound, e.Var)
		case *core.Input:
			for axis, dim := range e.Dims {
				if size := inputOf(dim, bound); size != nil && size.Elem == expr.Int && len(size.Dims) == 0 {
					uses = append(uses, sizeUse{size.Name, e.Name, axis, len(e.Dims)})
				}
			}
		}
		return true
	})
	return uses
}

// inputOf returns the input whose value e merely passes on, or nil.
func inputOf(e core.Expr, bound map[*core.Var]core.Expr) *core.Input {
	switch e := e.(type) {
	case *core.Input:
		return e
	case *core.Use:
		return inputOf(bound[e.Var], bound)
	case *core.Block:
		for _, statement := range e.Body {
			if let, ok := statement.(*core.Let); ok {
				bound[let.Var] = let.Value
			}
		}
		if len(e.Body) > 0 {
			return inputOf(e.Body[len(e.Body)-1], bound)
		}
	}
	return nil
}
