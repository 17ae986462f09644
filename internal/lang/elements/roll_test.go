package elements

import (
	"reflect"
	"testing"

	"github.com/hunch/hunch/dist"
	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families/builtin"
	"github.com/hunch/hunch/internal/lang/native"
)

func TestTheGraphOfALoopDoesNotGrowWithItsRows(t *testing.T) {
	float := reflect.TypeFor[float64]()
	normal := func(mean *Node) *Node {
		return DrawFrom(builtin.Member(dist.Normal(0, 1)).Form(), float, 0, Operand{Node: mean}, Operand{Number: 1})
	}
	apply := func(op expr.Op, a *Node, x int) *Node {
		n := Join(Arith, float, Operand{Node: a}, Operand{Number: float64(x)})
		n.Op = op
		return n
	}
	mu := normal(Number(0, float))
	pair := Spec{Operation: Repeat, Type: reflect.SliceOf(float), Args: []*Node{Number(2, reflect.TypeFor[int]())},
		Function: &Function{Row: func(*Node) *Node { return normal(mu) }}}.Node()
	for name, mean := range map[string]func(i int) *Node{
		"arithmetic":           func(i int) *Node { return apply(expr.OpMul, mu, i) },
		"two formulas in turn": func(i int) *Node { return apply([]expr.Op{expr.OpAdd, expr.OpMul}[i%2], mu, i) },
		"items":                func(i int) *Node { return pair.Item(i%2, 0) },
		"an effect for each":   func(i int) *Node { return normal(apply(expr.OpAdd, mu, i)) },
		"products": func(i int) *Node {
			row := Spec{Type: pair.Type(), Value: core.Of(&core.List{Items: builtin.Reals([]float64{1, float64(i)})})}.Node()
			return Join(Dot, float, Operand{Node: row}, Operand{Node: pair})
		},
	} {
		size := func(rows int) int {
			subjects := make([]Subject, rows)
			for i := range subjects {
				subjects[i].Node = normal(mean(i))
			}
			g, _ := differentiableGraph(t.Context(), native.NewPlaces("the model"), subjects)
			if g == nil {
				t.Fatal(name, "has no density")
			}
			return len(g.order)
		}
		if few, many := size(20), size(200); few != many {
			t.Errorf("%s: 20 rows have %d terms, and 200 have %d", name, few, many)
		}
	}
}
