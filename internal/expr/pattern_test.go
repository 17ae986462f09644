package expr_test

import (
	"slices"
	"testing"

	"github.com/hunch/hunch/internal/expr"
)

// recipe is for the program that stores op(in[place], table[row]) + constant in each row of out.
type recipe struct {
	op       expr.Op
	place    int
	table    []float64
	constant float64
	role     expr.Role
	context  string
}

func (r recipe) pattern() *expr.Pattern {
	b, table := expr.NewBuilder(), expr.NewData("table", expr.Real, r.table)
	in, out := expr.NewBuffer("in", r.role, expr.Real, 2), expr.NewBuffer("out", expr.Output, expr.Real, 4)
	b.Repeat(b.Int(len(r.table)), func(row *expr.Node) {
		b.Store(out, row, b.Apply(r.op, b.Load(in, b.Int(r.place)), b.Load(table, row)).Plus(r.constant))
	})
	return expr.NewPattern(b.Program(), []byte(r.context))
}

func TestAPatternServesJustTheProgramsOfItsStructure(t *testing.T) {
	first := recipe{expr.OpMul, 0, []float64{2, 3, 5}, 0.25, expr.Input, ""}
	pattern := first.pattern()
	prelude := expr.NewPrelude(pattern, nil)
	general := pattern.General(prelude)
	prelude.Finish()

	renumbered := first
	renumbered.table, renumbered.constant = []float64{-7, 0, 0.5}, -9
	tables, _ := prelude.Run(renumbered.pattern(), nil)
	if tables == nil {
		t.Fatal("other numbers were refused")
	}
	var numbers []float64
	general.Body.Walk(func(n *expr.Node) {
		if n.Op == expr.OpLoad && n.Buffer.Role == expr.Data {
			numbers = append(numbers, tables.Of(n.Buffer)...)
		}
	})
	if want := []float64{-9, -7, 0, 0.5}; !slices.Equal(numbers, want) {
		t.Errorf("the program reads %v, and not %v", numbers, want)
	}

	for what, change := range map[string]func(*recipe){
		"operation": func(r *recipe) { r.op = expr.OpMax },
		"index":     func(r *recipe) { r.place = 1 },
		"size":      func(r *recipe) { r.table = []float64{2, 3} },
		"zero":      func(r *recipe) { r.constant = 0 },
		"role":      func(r *recipe) { r.role = expr.Setting },
		"context":   func(r *recipe) { r.context = "other" },
	} {
		other := first
		change(&other)
		if tables, _ := prelude.Run(other.pattern(), nil); tables != nil {
			t.Errorf("a program with another %s was accepted", what)
		}
	}
}
