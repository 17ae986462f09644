package function

import (
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/families/builtin"
	factors "github.com/hunch/hunch/internal/form"
)

// MatrixLaw returns the law of a distribution on square matrices. Its values are lists of rows.
func MatrixLaw(d builtin.Vector) (core.Law, error) {
	of, err := d.Of()
	return &matrix{vector{of}}, err
}

// MultiNormalPrecision is the host that makes a law from a mean and a precision matrix.
func MultiNormalPrecision(m core.Machine, args core.Args) core.Value {
	of, err := builtin.NewMultiNormalPrecision(slices.Clone(elements(m, args[0])), entries(m, args[1])).Of()
	if err != nil {
		m.Fail("in MultiNormalPrecision, %v", err)
	}
	return core.Of(&vector{of})
}

type matrix struct{ vector }

// entries lists those of a square matrix, and none of any other.
func entries(m core.Machine, v core.Value) (all []core.Value) {
	rows := elements(m, v)
	for _, row := range rows {
		items := elements(m, row)
		if len(items) != len(rows) {
			return nil
		}
		all = append(all, items...)
	}
	return all
}

func (d *matrix) Draw(m core.Machine, r *rand.Rand) core.Value {
	return d.Value(m, builtin.Reals(d.of.Sample(r)))
}

func (d *matrix) Score(m core.Machine, v core.Value) core.Value {
	return d.of.LogDensity(arithmetic(m), entries(m, v))
}

func (d *matrix) Coordinates(m core.Machine, v core.Value, point []float64) []float64 {
	return d.of.Unconstrain(entries(m, v), point)
}

func (d *matrix) Constrain(m core.Machine, point []core.Value) (v, logJacobian core.Value) {
	x, logJacobian := d.of.At(arithmetic(m), point)
	return d.Value(m, x), logJacobian
}

func (*matrix) Value(m core.Machine, x []core.Value) core.Value {
	var rows []core.Value
	for row := range slices.Chunk(x, factors.Order(len(x))) {
		rows = append(rows, listOf(m, row))
	}
	return listOf(m, rows)
}
