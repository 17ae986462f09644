package plan

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/infer/enumerate"
	"github.com/hunch/hunch/internal/posterior"
	"github.com/hunch/hunch/internal/source"
	"github.com/hunch/hunch/internal/view"
	"github.com/hunch/hunch/internal/vm"
)

// networkStaging is the budget for a file that is the model. Its variables are too many for enumeration to list.
const networkStaging = 10_000_000

// Network stages a function that gives a record of a model's variables, and names at most limit of their parts.
// One that is the same in every run has a variable of one state. If the function does not stage there is no
// network, and the refusal says why. If ctx ends there is neither.
func Network(ctx context.Context, m core.Machine, model core.Value, limit int) (n *view.Network, refusal *source.Error) {
	x := vm.Execution(m, model)
	refusal, _ = errors.AsType[*source.Error](x.Under(ctx, func() (err error) { n, err = network(x, limit); return err }))
	return n, refusal
}

func network(x view.Execution, limit int) (*view.Network, error) {
	staged, err := x.Stage(firstStaging, view.Eager)
	if errors.Is(err, view.ErrLong) && !isQuick(x) {
		staged, err = x.Stage(networkStaging, view.Eager)
	}
	var parts []view.Part
	if err == nil {
		parts, err = staged.Parts()
	}
	if err != nil {
		return nil, err
	}
	return name(x, staged, parts, limit), nil
}

// isQuick reports whether enumeration needs little work, as for a small program that tries again. More staging
// would then cost far more than the answer.
func isQuick(x view.Execution) bool {
	x.Restart()
	_, err := enumerate.Run(x, enumerate.Options{Budget: firstStaging, Hint: &enumerate.Hint{}})
	return err == nil
}

func name(m core.Machine, staged view.Staged, parts []view.Part, limit int) *view.Network {
	n := &view.Network{Factors: staged.Traced().Factors}
	for _, part := range parts {
		for _, column := range posterior.Columns(m, part.Name, part.Values, limit-len(n.Named)) {
			n.Named = append(n.Named, nameColumn(n, part, column))
		}
	}
	return n
}

// nameColumn gives a column a variable whose states are its values in order.
func nameColumn(n *view.Network, part view.Part, column posterior.Column) view.Named {
	named := view.Named{Name: column.Name, Variable: len(n.Sizes), Numbers: slices.Compact(slices.Sorted(slices.Values(column.Values)))}
	if column.Boolean {
		named.Numbers = []float64{0, 1}
	}
	table := view.Table{Scope: []int{part.Variable, named.Variable}, Conditional: true}
	if part.Variable < 0 {
		table.Scope, part.Which = table.Scope[1:], []int32{0}
	}
	same := part.Variable >= 0 && len(part.Which) == len(named.Numbers)
	for state, k := range part.Which {
		place, _ := slices.BinarySearch(named.Numbers, column.Values[max(k, 0)])
		table.Function, same = append(table.Function, int32(place)), same && place == state
	}
	if same {
		named.Variable = part.Variable
	} else {
		n.Sizes, n.Tables = append(n.Sizes, len(named.Numbers)), append(n.Tables, table)
	}
	for _, number := range named.Numbers {
		if column.Labels != nil {
			named.States = append(named.States, column.Labels[int(number)])
		} else {
			named.States = append(named.States, strconv.FormatFloat(number, 'f', -1, 64))
		}
	}
	if column.Labels != nil && !column.Boolean {
		named.Numbers = nil
	}
	return named
}
