package stage

import (
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
)

// maxCountedRows bounds the runs of the machine for one table.
const maxCountedRows = 1 << 20

// countByRow handles a loop that computes integers from a row of the data, as in vector[sum(seen[i])].
// It runs e, which gives a vector of the changed variables, for each row, and sets them from tables. So
// they have bounds, and can be sizes. It reports whether it could.
func (s *stager) countByRow(e core.Expr, free, changed []*core.Var) bool {
	if slices.ContainsFunc(changed, func(v *core.Var) bool { cell := s.find(v).cell; return cell == nil || cell.Type == expr.Real }) {
		return false
	}
	values := make([]value, len(free))
	for i, v := range free {
		values[i] = s.use(v)
	}
	columns, indexes, rows := s.rowsOf(values)
	if rows == 0 {
		return false
	}
	evaluate, lowered, tables := s.instance.Evaluator(s.instance.Snippet(e, free)), make([]core.Value, len(values)), make([][]float64, len(changed))
	for row := range rows {
		for i, v := range values {
			var ok bool
			if lowered[i], ok = s.lowerBy(v, func(n *expr.Node) (float64, bool) { return columns[n][row], true }); !ok {
				return false
			}
		}
		result, ok := evaluate(s.ctx, lowered)
		if !ok {
			return false
		}
		for i, number := range result.Object.(*core.Tensor).Elements() {
			tables[i] = append(tables[i], number)
		}
	}
	row := s.Row(indexes, func(index *expr.Node) *expr.Node { return index })
	for i, v := range changed {
		cell := s.find(v).cell
		s.Set(cell, s.Load(expr.NewData("table", cell.Type, tables[i]), row))
	}
	return true
}

// rowsOf tabulates the numbers in some values over the loops that they depend on. There are no rows
// unless the values come from the data alone.
func (s *stager) rowsOf(values []value) (columns map[*expr.Node][]float64, indexes []*expr.Node, rows int) {
	var numbers []*expr.Node
	for _, v := range values {
		switch v := v.(type) {
		case scalar:
			numbers = append(numbers, v.Node)
		case *tensor:
			if s.storage[v.buffer] == nil {
				return nil, nil, 0
			}
			numbers = append(numbers, v.layout()...)
		}
	}
	if slices.ContainsFunc(numbers, func(n *expr.Node) bool { return !n.Fixed }) {
		return nil, nil, 0
	}
	indexes = expr.Indexes(&expr.Node{Op: expr.OpAdd, Args: numbers}, map[*expr.Node][]*expr.Node{})
	size := 1.0
	for _, index := range indexes {
		size *= expr.Extent(index)
	}
	if len(indexes) == 0 || size > maxCountedRows {
		return nil, nil, 0
	}
	columns = map[*expr.Node][]float64{}
	for _, n := range numbers {
		columns[n] = expr.Column(n, indexes)
	}
	return columns, indexes, int(size)
}
