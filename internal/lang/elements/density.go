package elements

import (
	"context"
	"path"
	"reflect"
	"slices"
	"strconv"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/lang/native"
	"github.com/hunch/hunch/internal/lang/script"
)

// Density is a program with parameters, such as Stan's are. Its loops stay loops, and its lists are data.
type Density struct {
	*core.Program
	// Results are the nodes of its Variables. All else that the evidence depends on follows from them.
	Results []*Node
	// Items are the nodes that a result stands for, if it is a Repeat that was rolled from them.
	Items map[*Node][]*Node

	columns []column
	inputs  []*term // that are fixed
}

// LowerDensity returns nil unless what the evidence depends on is arithmetic on a fixed set of continuous draws. The
// only error is the context's.
func LowerDensity(ctx context.Context, places *native.Places, q Question, omitted core.Omission) (*Density, error) {
	g, rolled := differentiableGraph(ctx, places, q.Subjects)
	if g == nil {
		return nil, ctx.Err()
	}
	d := &Density{Program: &core.Program{File: places.File}, Items: rolled.items, columns: rolled.columns}
	o := &onTensors{
		density: d, omitted: omitted, inputs: map[*term]*core.Var{}, coordinates: map[*term]*core.Coordinates{},
		stores: map[*term]*Node{}, given: map[int]*term{}, names: map[string]int{},
	}
	for n, t := range g.terms {
		if t.home == g.top && !t.observed && t.drawsItself() {
			o.stores[t] = n
		}
	}
	if len(o.stores) == 0 {
		return nil, nil
	}
	for _, t := range g.subjects {
		for t != nil && t.Operation == Arith {
			if t = t.args[t.solved]; t.Operation == Draw {
				o.stores[t] = t.Node
			}
		}
	}
	if q.wantsCase(ctx, g, o.stores) {
		return nil, ctx.Err()
	}
	for _, report := range []bool{false, true} {
		o.straight = &straight{writer: &writer{places: places, tensors: true}, patience: patience{ctx: ctx}, dialect: o, graph: g, vars: map[*term]*core.Var{}, unweighed: report}
		o.parameters = nil
		body := o.model()
		if d.Report = block(append(o.parameters, body...)...); !report {
			d.Model = d.Report
		}
	}
	d.Setup = block(o.setup...)
	return d, ctx.Err()
}

// differentiableGraph rolls as much as it can. An item of a Repeat cannot do all that a draw can: it is not known to be
// positive, say, and two Repeats cannot each need the other's.
func differentiableGraph(ctx context.Context, places *native.Places, subjects []Subject) (*Graph, *rolled) {
	for _, effects := range []bool{true, false} {
		r := newResolver(ctx, places)
		if r.rolled = roll(ctx, subjects, effects); r.rolled == nil {
			break
		} else if g, err := r.graph(Question{Subjects: r.rolled.subjects}); err == nil && !g.Open() && g.differentiable() {
			return g, r.rolled
		} else if len(r.rolled.items) == 0 {
			break
		}
	}
	return nil, nil
}

// wantsCase reports whether what is wanted may depend on a case of an observed If. A density has no value for one, and
// to draw it afterwards would ignore the evidence.
func (q Question) wantsCase(ctx context.Context, g *Graph, stores map[*term]*Node) bool {
	var cases []*Node
	for n, t := range g.terms {
		if t.observed && t.evidence == nil && t.home.loop == nil && stores[t] == nil && (t.Operation == Draw || t.Operation == Repeat) {
			cases = append(cases, n)
		}
	}
	if cases == nil {
		return false
	}
	r := newResolver(ctx, g.places)
	for i, s := range q.Subjects {
		r.set[s.Node] = i
	}
	for _, n := range q.Wanted {
		if _, err := r.resolve(n); err != nil {
			return true
		}
	}
	return slices.ContainsFunc(cases, func(n *Node) bool { return r.terms[n] != nil })
}

// drawsItself reports whether a term makes a choice that is not among the results of other terms.
func (t *term) drawsItself() bool {
	return t.Operation == Draw && !t.observed || t.Operation == Repeat && slices.ContainsFunc(t.inner[0].terms, (*term).drawsItself)
}

func (g *Graph) differentiable() bool {
	for i, t := range g.subjects {
		if t != nil && (!t.observed || len(t.evidence) > 1 || g.mixed[i]) {
			return false
		}
	}
	return !slices.ContainsFunc(g.order, func(t *term) bool { return !t.differentiable() })
}

func (t *term) differentiable() bool {
	for i, arg := range t.args {
		kind, _ := arg.leaf()
		compared := t.observed && t.passesOn() >= 0 && i >= t.passesOn() && (!arg.observed || arg.evidence != nil)
		if kind > reflect.Float64 || compared || arg.Operation == Apply {
			return false
		}
	}
	switch _, rank := t.leaf(); t.Operation {
	case Draw:
		return t.Form != nil && !t.waits && (t.observed || !t.Discrete && t.home.sure)
	case Equal:
		_, rank = t.args[0].leaf()
		return rank == 0
	case List:
		return len(t.args) > 0 && (rank == 1 || t.observed)
	case Repeat:
		return t.args[0].isData() && t.home.sure
	case If:
		return rank == 0 || t.observed
	}
	return t.Operation != Apply && t.Operation != Builtin && t.Operation != Fault && !t.waits
}

// isData reports whether a term is a size that is known once the data are.
func (t *term) isData() bool { return t.fixed() || t.Operation == Length && t.args[0].hasDataSizes() }

func (t *term) hasDataSizes() bool {
	return t.fixed() || t.Operation == Repeat || t.Operation == List || t.Operation == At && t.args[0].hasDataSizes()
}

func elemOf(n *Node) expr.Type {
	if n.Real() {
		return expr.Real
	}
	return expr.Int
}

// onTensors is the dialect of a Density.
type onTensors struct {
	*straight
	density           *Density
	omitted           core.Omission
	setup, parameters exprs
	inputs            map[*term]*core.Var
	coordinates       map[*term]*core.Coordinates
	stores            map[*term]*Node
	given             map[int]*term // by their evidence
	names             map[string]int
}

func (o *onTensors) evidence(i int) core.Expr {
	return o.constant(&term{Node: Spec{Operation: Input, Type: o.graph.Subjects[i].Node.Type()}.Node(), set: i})
}

func (o *onTensors) constant(t *term) core.Expr {
	if t.Operation == Constant && t.Value().Scalar {
		return script.Const(core.Scalar(elemOf(t.Node), t.Value().Number))
	}
	key := t
	if t.Operation == Input {
		if o.given[t.set] == nil {
			o.given[t.set] = t
		}
		key = o.given[t.set]
	}
	if o.inputs[key] == nil {
		input := &core.Input{Name: strconv.Itoa(len(o.density.inputs)), Elem: elemOf(t.Node)}
		_, rank := t.leaf()
		for axis := range rank {
			input.Dims = append(input.Dims, &core.Input{Name: input.Name + "." + strconv.Itoa(axis), Elem: expr.Int})
		}
		o.inputs[key] = &core.Var{Global: true}
		o.setup, o.density.inputs = append(o.setup, let(o.inputs[key], input)), append(o.density.inputs, t)
	}
	return use(o.inputs[key])
}

// size writes a term that isData, in global variables.
func (o *onTensors) size(t *term) core.Expr {
	if t.fixed() {
		return o.constant(t)
	}
	return o.dims(t.args[0])[0]
}

// dims writes the sizes of a term, in global variables.
func (o *onTensors) dims(t *term) (dims exprs) {
	switch _, rank := t.leaf(); {
	case rank == 0:
	case t.fixed():
		for axis := range rank {
			dims = append(dims, &core.Dim{Tensor: o.constant(t), Axis: axis})
		}
	case t.Operation == Repeat:
		return append(exprs{o.size(t.args[0])}, o.dims(t.args[1])...)
	case t.Operation == List:
		return append(exprs{whole(len(t.args))}, o.dims(t.args[0])...)
	case t.Operation == At:
		return o.dims(t.args[0])[1:]
	default:
		return o.dims(t.args[len(t.args)-1])
	}
	return dims
}

func (o *onTensors) repeat(t *term, count script.Atom, body core.Expr) core.Expr {
	items, index := &core.Var{Name: t.Name()}, o.variable(t.index)
	zeros := &core.Tabulate{At: core.At(o.at(t.Site())), Elem: elemOf(t.Node), Dims: o.dims(t), Body: whole(0)}
	for range zeros.Dims {
		zeros.Indexes = append(zeros.Indexes, &core.Var{})
	}
	store := o.at(t.Site()).Once(body, func(row script.Atom) core.Expr {
		return &core.Store{At: zeros.At, Var: items, Subscripts: []core.Subscript{{Pick: arith(expr.OpAdd, use(index), whole(1))}}, Value: row()}
	})
	return block(let(items, zeros), loop(index, count(), store), use(items))
}

// draw gives a parameter its value and its prior. It has a coordinate for each row of the collections that it is in.
func (o *onTensors) draw(t *term, args exprs) core.Expr {
	at, vector, place, size := o.at(t.Site()), &core.Var{}, whole(0), func() core.Expr { return whole(1) }
	for r := t.home.loop; r != nil; r = r.outer.loop {
		place = arith(expr.OpAdd, place, arith(expr.OpMul, use(o.variable(r.owner.index)), size()))
		inner := size
		size = func() core.Expr { return arith(expr.OpMul, inner(), o.size(r.owner.args[0])) }
	}
	if o.coordinates[t] == nil {
		o.coordinates[t] = &core.Coordinates{At: core.At(at), Name: describe(t), Size: size()}
		o.density.Coordinates = append(o.density.Coordinates, o.coordinates[t])
	}
	o.parameters = append(o.parameters, let(vector, &core.Parameter{Of: o.coordinates[t]}))
	return at.With(append(exprs{o.item(use(vector), place)}, args...), func(a []script.Atom) core.Expr {
		x, family := &core.Var{Name: t.Name()}, t.Form.Family
		body := exprs{let(x, translate(family.Constrain, a))}
		if o.omitted < core.OmitJacobians && family.Constrained() {
			body = append(body, &core.Factor{At: core.At(at), Value: translate(family.LogJacobian, a), Jacobian: true})
		}
		if o.omitted < core.OmitPriors {
			body = append(body, &core.Observe{At: core.At(at), Dist: o.distribution(t.Node, script.Nodes(a[1:])), Value: use(x)})
		}
		return block(append(body, use(x))...)
	})
}

// translate writes one of a family's formulas of a coordinate and the parameters.
func translate(formula func(*expr.Builder, *expr.Node, []*expr.Node) *expr.Node, operands []script.Atom) core.Expr {
	b, buffer := expr.NewBuilder(), expr.NewBuffer("operands", expr.Input, expr.Real, len(operands))
	loads := make([]*expr.Node, len(operands))
	for i := range loads {
		loads[i] = b.Load(buffer, b.Int(i))
	}
	var write func(*expr.Node) core.Expr
	write = func(n *expr.Node) core.Expr {
		if i := slices.Index(loads, n); i >= 0 {
			return operands[i]()
		} else if n.Op == expr.OpConst {
			return script.Const(core.Scalar(n.Type, n.Value))
		}
		written := &core.Arith{Op: n.Op}
		for _, arg := range n.Args {
			written.Args = append(written.Args, write(arg))
		}
		return written
	}
	return write(formula(b, loads[0], loads[1:]))
}

// describe is how a diagnosis speaks of a term.
func describe(t *term) string {
	if t.Name() != "" {
		return t.Name()
	}
	file, line := t.Site().Locate()
	return path.Base(file) + ":" + strconv.Itoa(line)
}

func (o *onTensors) computed(t *term) core.Expr {
	if o.stores[t] == nil || !o.unweighed {
		return nil
	}
	d, name := o.density, describe(t)
	if o.names[name]++; o.names[name] > 1 {
		name += "#" + strconv.Itoa(o.names[name])
	}
	v := &core.Variable{At: core.At(o.at(t.Site())), Name: name, Role: core.Sampled, Elem: elemOf(t.Node), Dims: o.dims(t)}
	if t.observed { // it was solved for, and need not vary
		v.Role = core.Transformed
	}
	d.Variables, d.Results = append(d.Variables, v), append(d.Results, o.stores[t])
	return &core.Output{Of: v, Value: o.value(t)}
}
