package typed

import (
	"cmp"
	"sync"

	"github.com/hunch/hunch/internal/ask"
	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/lang/native"
	"github.com/hunch/hunch/internal/posterior"
)

// table is the joint distribution of some nodes, as rows.
type table struct {
	count   int
	weights []float64 // nil if the rows are draws
	nodes   []*elements.Node
	columns map[*elements.Node]column
	drawn   func() *table
}

// column gives a node's value in a row.
type column func(row int) core.Value

func newTable(count int, weights []float64, q Question) *table {
	t := &table{count: count, weights: weights, columns: map[*elements.Node]column{}}
	t.drawn = sync.OnceValue(func() *table {
		if weights == nil {
			return t
		}
		return t.pick(posterior.DrawRows(weights, q.drawCount(), q.Seed))
	})
	return t
}

func (q *Question) drawCount() int { return cmp.Or(q.Draws, ask.DefaultDraws) }

func (t *table) add(n *elements.Node, values column) {
	t.nodes, t.columns[n] = append(t.nodes, n), values
}

// addAll takes the values of some nodes from a list in each row.
func (t *table) addAll(nodes []*elements.Node, rows []core.Value) {
	for i, n := range nodes {
		t.add(n, func(row int) core.Value { return native.Parts(rows[row])[i] })
	}
}

// addItems reads the items of a List from its own column. At gives those very nodes, and not a function of the List.
func (t *table) addItems(list *elements.Node) {
	if list.Operation != elements.List {
		return
	}
	whole := t.columns[list]
	for i, item := range list.Args() {
		if item.Operation == elements.Constant {
			continue
		} else if !t.has(item) {
			t.nodes = append(t.nodes, item)
		}
		t.columns[item] = func(row int) core.Value { return native.Parts(whole(row))[i] }
		t.addItems(item)
	}
}

func (t *table) weight(row int) float64 {
	if t.weights == nil {
		return 1 / float64(t.count)
	}
	return t.weights[row]
}

// pick returns some rows, as draws.
func (t *table) pick(rows []int) *table {
	picked := newTable(len(rows), nil, Question{})
	for _, n := range t.nodes {
		values := t.columns[n]
		picked.add(n, func(row int) core.Value { return values(rows[row]) })
	}
	return picked
}

func (t *table) known() []*elements.Node { return t.nodes }

func (t *table) has(n *elements.Node) bool { return t.columns[n] != nil }

func (t *table) joint([]*elements.Node) (*table, error) { return t, nil }

func (t *table) draws() (*table, error) { return t.drawn(), nil }
