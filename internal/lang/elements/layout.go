package elements

import (
	"math"
	"reflect"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families/builtin"
	"github.com/hunch/hunch/internal/lang/native"
)

// Node is an element. Nothing changes it once it is part of a model.
//
// A Go loop makes several for each row of data, and pays for allocating and collecting them. So numbers, arithmetic and
// draws fit in six words, and all else has details.
type Node struct {
	header
	Form    *builtin.Form
	pair    [2]*Node // its arguments, if they are no more
	details *details
	word    uint64 // the number of a scalar, or else its site
}

type header struct {
	Operation Operation
	Op        expr.Op
	Discrete  bool // of a Draw
	Parameter bool // it is a Draw that can be learnt

	basic      basicType // its type, if that is bool, int or float64
	arity      uint8     // how many of the pair it has
	scalar     bool      // it is a Constant whose value is a number or a Boolean
	scalarType expr.Type
}

type details struct {
	of       reflect.Type
	args     []*Node
	value    core.Value
	function *Function
	name     string
	label    string // of its choice, if a run has made it
}

// basicType is one of the types that need no details.
type basicType uint8

const (
	notBasic basicType = iota
	basicBool
	basicInt
	basicFloat
)

func basicOf(t reflect.Type) basicType {
	switch t {
	case reflect.TypeFor[float64]():
		return basicFloat
	case reflect.TypeFor[int]():
		return basicInt
	case reflect.TypeFor[bool]():
		return basicBool
	}
	return notBasic
}

// Spec is what a Node is made from.
type Spec struct {
	Operation Operation
	Op        expr.Op
	Discrete  bool
	Parameter bool
	Type      reflect.Type
	Args      []*Node
	Value     core.Value
	Form      *builtin.Form
	Function  *Function
	Site      native.Site
	Name      string
}

// Node makes a new one.
func (s Spec) Node() *Node {
	if s.Operation == Constant && s.Value.Scalar && s.Value.Slot == 0 && s.Name == "" {
		return Scalar(s.Value, s.Type)
	}
	var n *Node
	if len(s.Args) > len(n.pair) || !s.Value.IsNil() || s.Function != nil || s.Name != "" {
		both := &struct {
			node    Node
			details details
		}{details: details{value: s.Value, function: s.Function, name: s.Name}}
		n, both.node.details = &both.node, &both.details
	} else {
		n = new(Node)
	}
	n.Operation, n.Op, n.Discrete, n.Parameter, n.Form, n.word = s.Operation, s.Op, s.Discrete, s.Parameter, s.Form, uint64(s.Site)
	n.setType(s.Type)
	copy(n.makeArgs(len(s.Args)), s.Args)
	return n
}

// Spec returns that of a node like this one.
func (n *Node) Spec() Spec {
	return Spec{n.Operation, n.Op, n.Discrete, n.Parameter, n.Type(), slices.Clone(n.Args()), n.Value(), n.Form, n.Function(), n.Site(), n.Name()}
}

// Scalar returns a constant number or Boolean.
func Scalar(v core.Value, t reflect.Type) *Node {
	n := &Node{header: header{scalar: true, scalarType: v.Type}, word: math.Float64bits(v.Number)}
	n.setType(t)
	return n
}

// Number returns a constant number.
func Number(x float64, t reflect.Type) *Node { return Scalar(core.Real(x), t) }

// Operand is a node or, if that is nil, a constant number.
type Operand struct {
	Node   *Node
	Number float64
	Whole  bool // the number is an int
}

// Join returns an operation on some operands. It shares one allocation with the constants that it makes.
func Join(operation Operation, t reflect.Type, operands ...Operand) *Node {
	count := 1
	for _, o := range operands {
		if o.Node == nil {
			count++
		}
	}
	nodes := make([]Node, count)
	n, constants := &nodes[0], nodes[1:]
	n.Operation = operation
	n.setType(t)
	args := n.makeArgs(len(operands))
	for i, o := range operands {
		if o.Node == nil {
			o.Node, constants = &constants[0], constants[1:]
			o.Node.header, o.Node.word = header{basic: basicFloat, scalar: true, scalarType: expr.Real}, math.Float64bits(o.Number)
			if o.Whole {
				o.Node.basic = basicInt
			}
		}
		args[i] = o.Node
	}
	return n
}

// DrawFrom returns a Draw of a family.
func DrawFrom(form *builtin.Form, t reflect.Type, site native.Site, params ...Operand) *Node {
	n := Join(Draw, t, params...)
	n.Form, n.Discrete, n.word = form, form.Family.Discrete, uint64(site)
	return n
}

func (n *Node) detailed() *details {
	if n.details == nil {
		n.details = &details{}
	}
	return n.details
}

func (n *Node) setType(t reflect.Type) {
	if n.basic = basicOf(t); n.basic == notBasic {
		n.detailed().of = t
	}
}

func (n *Node) makeArgs(count int) []*Node {
	if count > len(n.pair) {
		n.detailed().args = make([]*Node, count)
	} else {
		n.arity = uint8(count)
	}
	return n.Args()
}

// Type is that of the node's values.
func (n *Node) Type() reflect.Type {
	switch n.basic {
	case basicFloat:
		return reflect.TypeFor[float64]()
	case basicInt:
		return reflect.TypeFor[int]()
	case basicBool:
		return reflect.TypeFor[bool]()
	}
	return n.details.of
}

// Args are the nodes that its Operation takes.
func (n *Node) Args() []*Node {
	if n.arity == 0 && n.details != nil {
		return n.details.args
	}
	return n.pair[:n.arity:n.arity]
}

func (n *Node) number() float64 { return math.Float64frombits(n.word) }

// Value is what its Operation says, or Nil.
func (n *Node) Value() core.Value {
	if n.scalar {
		return core.Scalar(n.scalarType, n.number())
	} else if n.details == nil {
		return core.Value{}
	}
	return n.details.value
}

// Site is where it was made, or 0.
func (n *Node) Site() native.Site {
	if n.scalar {
		return 0
	}
	return native.Site(n.word)
}

// Function is that of an Apply, a Chain or a Repeat.
func (n *Node) Function() *Function {
	if n.details == nil {
		return nil
	}
	return n.details.function
}

// Name is empty unless the user has given it one.
func (n *Node) Name() string {
	if n.details == nil {
		return ""
	}
	return n.details.name
}

// SetName is for a node that is not yet part of a model.
func (n *Node) SetName(name string) { n.detailed().name = name }

func (n *Node) label() string {
	if n.details == nil {
		return ""
	}
	return n.details.label
}
