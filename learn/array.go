package learn

import (
	"context"
	"fmt"
	"slices"
)

// Array is the model whose row is any number of another's rows, which are independent given the parameters.
func Array[W, X, Y any](m Model[W, X, Y]) Model[W, []X, []Y] {
	flat := func(xs [][]X, ys [][]Y) rows[X, Y] { return rows[X, Y]{slices.Concat(xs...), slices.Concat(ys...)} }
	return Model[W, []X, []Y]{
		Name: fmt.Sprintf("Array(%s)", m.Name), Method: m.Method, Draws: m.Draws, invalid: m.Err(),
		Prior: func(xs [][]X, ys [][]Y) W {
			all := flat(xs, ys)
			return m.Prior(all.Inputs, all.Outputs)
		},
		Generate:   m.outputs,
		CheckInput: func(xs []X) error { return eachRow(len(xs), func(i int) error { return m.checkInput(xs[i]) }) },
		CheckOutput: func(xs []X, ys []Y) error {
			if len(xs) != len(ys) {
				return errUnpaired(len(xs), len(ys))
			}
			return eachRow(len(xs), func(i int) error { return m.checkOutput(xs[i], ys[i]) })
		},
		byParts: func(ctx context.Context, w W, seen rows[[]X, []Y], options Options) (fit, error) {
			return m.fit(ctx, w, flat(seen.Inputs, seen.Outputs), options) // ragged rows would not compile
		},
	}
}
