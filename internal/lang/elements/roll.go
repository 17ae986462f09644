package elements

import (
	"reflect"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/families/builtin"
	"github.com/hunch/hunch/internal/lang/native"
)

const (
	leastRows  = 8   // that are worth a loop
	maxFormula = 512 // nodes in one row
)

// rolled is some subjects in which the observed draws that a Go loop made have become a Repeat again. Each of those
// draws is then Set, and the subjects that follow the original ones are about columns.
type rolled struct {
	subjects []Subject
	columns  [][]cell
	observed map[*Node]int // the number of a node's evidence, or −1 if it has several
	unusual  bool          // some evidence is about a node that is not a draw
}

// cell is a number, or if evidence is not negative the value of that.
type cell struct {
	number   float64
	evidence int
}

// rows are observed draws whose parameters are the same arithmetic, on different leaves.
type rows struct {
	evidence []int
	leaves   []*Node // of each row in turn
}

type formula struct {
	form  *builtin.Form
	shape uint64
}

func roll(subjects []Subject) *rolled {
	r := &rolled{subjects: slices.Clone(subjects), observed: make(map[*Node]int, len(subjects))}
	for i, s := range subjects {
		if r.observed[s.Node], r.unusual = i, r.unusual || s.Node.Operation != Draw; s.Relation == Weigh {
			r.observed[s.Node] = -1
		}
	}
	repeats := len(r.observed) < len(subjects)
	for i := 0; repeats && i < len(subjects); i++ {
		if r.observed[subjects[i].Node] != i {
			r.observed[subjects[i].Node] = -1
		}
	}
	var groups []*rows
	var leaves []*Node
	byFormula := map[formula]*rows{}
	for i, s := range subjects {
		if s.Relation != Is || s.Node.Form == nil || repeats && r.observed[s.Node] != i {
			continue
		}
		key := formula{form: s.Node.Form}
		if leaves = r.appendLeaves(leaves[:0], s.Node, &key.shape); len(leaves) > maxFormula {
			continue
		} else if byFormula[key] == nil {
			if byFormula[key] = (&rows{}); groups == nil { // often the only one
				byFormula[key].leaves = make([]*Node, 0, min(len(leaves), 16)*(len(subjects)-i))
			}
			groups = append(groups, byFormula[key])
		}
		g := byFormula[key]
		g.evidence, g.leaves = append(g.evidence, i), append(g.leaves, leaves...)
	}
	for _, g := range groups {
		if len(g.evidence) >= leastRows {
			r.repeat(g)
		}
	}
	return r
}

func (r *rolled) evidenceOf(n *Node) (i int, observed bool) {
	if n.Operation == Draw || r.unusual {
		i, observed = r.observed[n]
	}
	return i, observed
}

func (r *rolled) isLeaf(n *Node) bool {
	if n.Operation != Arith {
		return true
	}
	_, observed := r.evidenceOf(n)
	return observed
}

// appendLeaves adds the leaves under a node, until they are too many, and hashes the way to them.
func (r *rolled) appendLeaves(leaves []*Node, n *Node, shape *uint64) []*Node {
	for _, arg := range n.Args {
		switch {
		case len(leaves) > maxFormula:
		case r.isLeaf(arg):
			leaves, *shape = append(leaves, arg), core.Mix(*shape, 0)
		default:
			*shape = core.Mix(*shape, uint64(arg.Op))
			leaves = r.appendLeaves(leaves, arg, shape)
		}
	}
	return leaves
}

// repeat replaces some rows by one observed Repeat.
func (r *rolled) repeat(g *rows) {
	first, count := r.subjects[g.evidence[0]], len(g.evidence)
	operands, observed := make([]func(index *Node) *Node, len(g.leaves)/count), make([]cell, count)
	for k := range operands {
		leaves := make([]*Node, count)
		for row := range leaves {
			leaves[row] = g.leaves[row*len(operands)+k]
		}
		operands[k] = r.operand(leaves)
	}
	for row, i := range g.evidence {
		r.subjects[i].Relation, observed[row].evidence = Set, i
	}
	all := &Node{Operation: Repeat, Type: reflect.SliceOf(first.Node.Type), Args: []*Node{Number(float64(count), reflect.TypeFor[int]())}, Site: first.Site}
	all.Function = &Function{Row: func(index *Node) *Node {
		next := operands
		var rebuild func(*Node) *Node
		rebuild = func(n *Node) *Node {
			made := *n
			made.Args = make([]*Node, len(n.Args))
			for i, arg := range n.Args {
				if r.isLeaf(arg) {
					made.Args[i], next = next[0](index), next[1:]
				} else {
					made.Args[i] = rebuild(arg)
				}
			}
			return &made
		}
		return rebuild(first.Node)
	}}
	r.add(Subject{all, Is, first.Site}, observed)
}

func (r *rolled) add(s Subject, column []cell) {
	r.subjects, r.columns = append(r.subjects, s), append(r.columns, column)
}

// operand gives each row its own of some leaves: the one that they all are, a number from a column, or a choice among a few.
func (r *rolled) operand(leaves []*Node) func(index *Node) *Node {
	first, column, known := leaves[0], make([]cell, len(leaves)), true
	if !slices.ContainsFunc(leaves, func(n *Node) bool {
		return n != first && (n.Operation != Constant || first.Operation != Constant || n.Value.Number != first.Value.Number)
	}) {
		return func(*Node) *Node { return first }
	}
	of := first.Type
	for row, n := range leaves {
		column[row] = cell{n.Value.Number, -1}
		if i, observed := r.evidenceOf(n); observed && i >= 0 {
			column[row].evidence = i
		} else if n.Operation != Constant || observed {
			known = false
		}
		if n.Type != of {
			of = reflect.TypeFor[float64]()
		}
	}
	if known {
		return r.column(column, of)
	}
	distinct, places := &Node{Operation: List, Type: reflect.SliceOf(of)}, map[*Node]int{}
	for row, n := range leaves {
		if places[n] == 0 {
			distinct.Args = append(distinct.Args, n)
			places[n] = len(distinct.Args)
		}
		column[row] = cell{float64(places[n] - 1), -1}
	}
	place := r.column(column, reflect.TypeFor[int]())
	return func(index *Node) *Node { return item(distinct, place(index), first.Site) }
}

func (r *rolled) column(cells []cell, of reflect.Type) func(index *Node) *Node {
	input := &Node{Operation: Input, Type: reflect.SliceOf(of)}
	r.add(Subject{Node: input, Relation: Set}, cells)
	return func(index *Node) *Node { return item(input, index, 0) }
}

func item(list, index *Node, site native.Site) *Node {
	return &Node{Operation: At, Type: list.Type.Elem(), Args: []*Node{list, index}, Site: site}
}

// values gives that of each subject, from the evidence about the original ones.
func (r *rolled) values(evidence []Evidence) []core.Value {
	values := make([]core.Value, 0, len(r.subjects))
	for i := range evidence {
		values = append(values, evidence[i].Value)
	}
	for _, cells := range r.columns {
		list := core.NewList(len(cells), 0)
		for row, c := range cells {
			if list.Items[row] = core.Real(c.number); c.evidence >= 0 {
				list.Items[row] = evidence[c.evidence].Value
			}
		}
		values = append(values, core.Of(list))
	}
	return values
}
