// Package stan lowers the Stan language to the core language.
package stan

import (
	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/stan/check"
	"github.com/hunch/hunch/internal/lang/stan/lower"
	"github.com/hunch/hunch/internal/lang/stan/syntax"
	"github.com/hunch/hunch/internal/source"
)

// Compile parses, checks and lowers a program. Its error is a *source.Error.
func Compile(file *source.File) (*core.Program, error) {
	return compile(file, check.Check, lower.Program)
}

// CompileChoices is Compile for the form of the program that has core.Choices.
func CompileChoices(file *source.File) (*core.Program, error) {
	return compile(file, check.WithInverses, lower.Choices)
}

func compile(file *source.File, checked func(*source.File, *syntax.Program) (*check.Info, error),
	lowered func(*source.File, *syntax.Program, *check.Info) *core.Program) (*core.Program, error) {
	tree, err := syntax.Parse(file)
	if err != nil {
		return nil, err
	}
	info, err := checked(file, tree)
	if err != nil {
		return nil, err
	}
	return lowered(file, tree, info), nil
}

// CompileForMode is Compile for a program that leaves out the Jacobians, so that its highest point is that of the
// density of the parameters as they are declared. If it leaves out the priors too, it returns their places.
func CompileForMode(file *source.File, omitted core.Omission) (_ *core.Program, priors []source.Pos, _ error) {
	program, err := compile(file, func(file *source.File, tree *syntax.Program) (*check.Info, error) {
		if omitted == core.OmitPriors {
			priors = removePriors(tree)
		}
		return check.Check(file, tree)
	}, lower.Program)
	if err != nil {
		return nil, nil, err
	}
	seen := map[*core.Lambda]bool{}
	var drop func(core.Expr) bool
	drop = func(e core.Expr) bool {
		switch e := e.(type) {
		case *core.Factor:
			if e.Jacobian {
				e.Value = &core.Const{Value: core.Real(0)}
			}
		case *core.Const:
			if closure, ok := e.Value.Object.(*core.Closure); ok && !seen[closure.Lambda] {
				seen[closure.Lambda] = true
				core.Walk(closure.Lambda, drop)
			}
		}
		return true
	}
	core.Walk(program.Setup, drop)
	core.Walk(program.Model, drop)
	return program, priors, nil
}
