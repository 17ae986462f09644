package vm

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families"
	"github.com/hunch/hunch/internal/source"
)

// These helpers build core programs. A term is a node, a variable, a number or a string.
type term = any

func node(t term) core.Expr {
	switch t := t.(type) {
	case nil:
		return nil
	case *core.Var:
		return &core.Use{Var: t}
	case int:
		return &core.Const{Value: core.Int(t)}
	case float64:
		return &core.Const{Value: core.Real(t)}
	case string:
		return &core.Const{Value: core.Of(core.String(t))}
	case core.Object:
		return &core.Const{Value: core.Of(t)}
	}
	return t.(core.Expr)
}

func nodes(terms ...term) []core.Expr {
	list := make([]core.Expr, len(terms))
	for i, t := range terms {
		list[i] = node(t)
	}
	return list
}

func local(name string) *core.Var  { return &core.Var{Name: name} }
func global(name string) *core.Var { return &core.Var{Name: name, Global: true} }

func do(body ...term) core.Expr              { return &core.Block{Body: nodes(body...)} }
func let(v *core.Var, value term) core.Expr  { return &core.Let{Var: v, Value: node(value)} }
func set(v *core.Var, value term) core.Expr  { return &core.Assign{Var: v, Value: node(value)} }
func op(o expr.Op, args ...term) core.Expr   { return &core.Arith{Op: o, Args: nodes(args...)} }
func add(a, b term) core.Expr                { return op(expr.OpAdd, a, b) }
func sub(a, b term) core.Expr                { return op(expr.OpSub, a, b) }
func mul(a, b term) core.Expr                { return op(expr.OpMul, a, b) }
func less(a, b term) core.Expr               { return op(expr.OpLess, a, b) }
func call(f term, args ...term) core.Expr    { return &core.Call{Func: node(f), Args: nodes(args...)} }
func factor(value term) core.Expr            { return &core.Factor{Value: node(value)} }
func observe(d, value term) core.Expr        { return &core.Observe{Dist: node(d), Value: node(value)} }
func sample(d term) core.Expr                { return &core.Sample{Dist: node(d)} }
func reals(items ...term) core.Expr          { return &core.Stack{Elem: expr.Real, Items: nodes(items...)} }
func ints(items ...term) core.Expr           { return &core.Stack{Elem: expr.Int, Items: nodes(items...)} }
func transposed(t term) core.Expr            { return &core.Transpose{Tensor: node(t)} }
func copied(t term) core.Expr                { return &core.Copy{Elem: expr.Real, Tensor: node(t)} }
func while(cond, body term) core.Expr        { return &core.While{Cond: node(cond), Body: node(body)} }
func jump(k core.JumpKind, v term) core.Expr { return &core.Jump{Kind: k, Value: node(v)} }
func between(from, to term) core.Subscript   { return core.Subscript{From: node(from), To: node(to)} }
func reshaped(t term, dims ...term) core.Expr {
	return &core.Reshape{Tensor: node(t), Dims: nodes(dims...)}
}

func when(cond, then, otherwise term) core.Expr {
	return &core.If{Cond: node(cond), Then: node(then), Else: node(otherwise)}
}

func each(v *core.Var, from, to term, body ...term) core.Expr {
	return &core.For{Var: v, From: node(from), To: node(to), Body: do(body...)}
}

func lambda(body term, params ...*core.Var) core.Expr {
	return &core.Lambda{Name: "f", Params: params, Body: node(body)}
}

func table(i *core.Var, size, body term) core.Expr {
	return &core.Tabulate{Elem: expr.Real, Dims: nodes(size), Indexes: []*core.Var{i}, Body: node(body)}
}

// grid is a matrix whose element i, j is 10i + j.
func grid(rows, columns term) core.Expr {
	i, j := local("i"), local("j")
	return &core.Tabulate{Elem: expr.Real, Dims: nodes(rows, columns), Indexes: []*core.Var{i, j}, Body: add(mul(10, i), j)}
}

func subscripts(terms []term) []core.Subscript {
	list := make([]core.Subscript, len(terms))
	for k, t := range terms {
		var isRange bool
		if list[k], isRange = t.(core.Subscript); !isRange {
			list[k].Pick = node(t)
		}
	}
	return list
}

func at(t term, where ...term) core.Expr {
	return &core.Index{Tensor: node(t), Subscripts: subscripts(where)}
}

func store(v *core.Var, value term, where ...term) core.Expr {
	return &core.Store{Var: v, Subscripts: subscripts(where), Value: node(value)}
}

func family(name string, params ...term) core.Expr {
	return &core.Distribution{Family: families.Lookup(name), Args: nodes(params...)}
}

func normal(location, scale term) core.Expr { return family("normal", location, scale) }

func score(d, value term) core.Expr { return &core.Score{Dist: node(d), Value: node(value)} }

// onLine puts code on a line of the test file, in which every line is empty.
func onLine(line int, body ...term) core.Expr {
	return &core.Block{At: core.At(line), Body: nodes(body...)}
}

type testData map[string][]float64

func (d testData) Read(name string, _ expr.Type, _ []int) ([]float64, error) {
	if d[name] == nil {
		return nil, fmt.Errorf("the data lack %s", name)
	}
	return slices.Clone(d[name]), nil
}

func tryBind(tb testing.TB, p *core.Program, data testData, options Options) (*Instance, error) {
	p.File = &source.File{Name: "test", Text: strings.Repeat("\n", 99)}
	return Bind(tb.Context(), p, data, options)
}

func bind(tb testing.TB, p *core.Program) *Instance {
	tb.Helper()
	in, err := tryBind(tb, p, nil, Options{})
	if err != nil {
		tb.Fatal(err)
	}
	return in
}

// modelOf returns a program whose model binds theta to its coordinates and then runs body.
func modelOf(theta *core.Var, size int, body ...term) *core.Program {
	c := &core.Coordinates{At: 1, Name: theta.Name, Size: node(size)}
	return &core.Program{Coordinates: []*core.Coordinates{c}, Model: do(let(theta, &core.Parameter{Of: c}), do(body...))}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if _, ok := errors.AsType[*source.Error](err); !ok {
		t.Fatalf("got %v, want an error with a position that says %q", err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q:\n%v", part, err)
		}
	}
}
