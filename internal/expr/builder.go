package expr

import (
	"math"

	"github.com/hunch/hunch/internal/source"
)

// Builder writes a Program. As it goes it folds constants, shares equal values, forwards stored
// values to loads, and lifts values out of the loops that do not change them.
type Builder struct {
	Pos source.Pos // given to each new node

	watch    *Watch
	scopes   []*scope // the open blocks, outermost first
	nodes    int
	shared   map[key]*Node
	memories map[*Buffer]*memory
	guard    *Node // see Guarded
	clock    int   // counts writes and loop entries

	prelude   *Prelude // of the tables that have been read
	sharpened map[*Node]*Node
}

// scope is an open block.
type scope struct {
	block   *Block
	opened  int // the clock at its start
	loop    *Loop
	written []*Buffer
}

// key identifies a value for sharing.
type key struct {
	op     Op
	t      Type
	args   [3]int32
	bits   uint64 // a constant, or the version of a buffer
	buffer *Buffer
}

// NewBuilder returns a Builder of an empty program.
func NewBuilder() *Builder { return newBuilder(0, nil) }

func newBuilder(nodes int, watch *Watch) *Builder {
	return &Builder{watch: watch, scopes: []*scope{{block: &Block{}}}, shared: make(map[key]*Node, nodes), memories: map[*Buffer]*memory{}}
}

// Program returns what has been built.
func (b *Builder) Program() *Program {
	return &Program{Body: b.scopes[0].block, Nodes: b.nodes, Watch: b.watch}
}

// Size is the number of nodes made so far.
func (b *Builder) Size() int { return b.nodes }

// Block is the block being written.
func (b *Builder) Block() *Block { return b.scopes[len(b.scopes)-1].block }

// Const returns a constant.
func (b *Builder) Const(t Type, value float64) *Node {
	if t != Real {
		value += 0 // an integer has no negative zero
	}
	k := key{op: OpConst, t: t, bits: math.Float64bits(value)}
	n := b.shared[k]
	if n == nil {
		n = b.newNode(OpConst, t)
		n.Value, n.Fixed, n.Range = value, true, Between(value, value)
		b.shared[k] = n
	}
	return n
}

// Real returns a real constant.
func (b *Builder) Real(value float64) *Node { return b.Const(Real, value) }

// Int returns an integer constant.
func (b *Builder) Int(value int) *Node { return b.Const(Int, float64(value)) }

// Bool returns a Boolean constant.
func (b *Builder) Bool(value bool) *Node { return b.Const(Bool, choose(value, 1, 0)) }

// Convert returns n as a value of type t. A number is true unless it is zero.
func (b *Builder) Convert(n *Node, t Type) *Node {
	switch {
	case n.Type == t:
		return n
	case t == Bool:
		return b.Apply(OpNotEq, n, b.Int(0))
	case t == Int:
		return b.Apply(OpToInt, n)
	}
	return b.Apply(OpToReal, n)
}

// Apply returns the value of a pure operation, converting the operands as it needs.
func (b *Builder) Apply(op Op, operands ...*Node) *Node {
	var types [3]Type
	for i, n := range operands {
		types[i] = n.Type
	}
	t := op.ResultType(types[0], types[1], types[2])
	args := make([]*Node, len(operands))
	var values [3]float64
	constant, known := true, true
	for i, n := range operands {
		args[i] = b.Convert(b.Latest(n), operandType(op, i, t, types))
		values[i], constant, known = args[i].Value, constant && args[i].Op == OpConst, known && args[i].Known()
	}
	switch {
	case constant:
		return b.Const(t, Eval(op, values[0], values[1], values[2]))
	case known && op == OpSelect && args[0].Op == OpConst:
		return b.simplifySelect(args[0], args[1], args[2])
	case known:
		return b.fold(op, t, args)
	}
	for i, arg := range args {
		if op != OpSelect || i == 0 {
			args[i] = b.settle(arg)
		}
	}
	if n := b.simplify(op, t, args); n != nil {
		return n
	}
	return b.pure(op, t, args...)
}

func operandType(op Op, i int, result Type, given [3]Type) Type {
	switch {
	case op == OpToInt || op == OpToReal:
		return given[0]
	case op >= OpLess && op <= OpNotEq:
		return max(given[0], given[1], Int)
	case op == OpSelect && i == 0:
		return Bool
	}
	return result
}

// Verbatim returns a real operation on operands of the right types, without simplifying it.
func (b *Builder) Verbatim(op Op, args ...*Node) *Node { return b.pure(op, Real, args...) }

// pure returns the node for an operation exactly as given.
func (b *Builder) pure(op Op, t Type, args ...*Node) *Node {
	k := key{op: op, t: t}
	depth, fixed := 0, true
	for i, arg := range args {
		k.args[i], depth, fixed = int32(arg.ID), max(depth, arg.Depth()), fixed && arg.Fixed
	}
	if n := b.shared[k]; n != nil && b.Visible(n) {
		return n
	}
	bounds := resultRange(op, args).orWhole(t)
	if t != Real && bounds.Lo == bounds.Hi {
		return b.Const(t, bounds.Lo)
	}
	n := b.newNode(op, t, args...)
	n.Fixed, n.Range = fixed, bounds
	for _, arg := range args {
		n.given, n.loose = n.given || arg.given, n.loose || arg.loose && t == Int
	}
	b.shared[k] = n
	return place(n, b.outsideLoops(depth))
}

// Depth is the depth of the node's block; 0 for a constant.
func (n *Node) Depth() int {
	if n.Block == nil {
		return 0
	}
	return n.Block.Depth
}

// Visible reports whether n may be used in the block being written.
func (b *Builder) Visible(n *Node) bool {
	return n.Block == nil || n.Block.Depth < len(b.scopes) && b.scopes[n.Block.Depth].block == n.Block
}

// outsideLoops returns the open block just outside every loop deeper than depth. A value leaves a
// branch only to leave a loop.
func (b *Builder) outsideLoops(depth int) *Block {
	for _, s := range b.scopes[depth+1:] {
		if s.loop != nil {
			return s.block.Parent
		}
	}
	return b.Block()
}

func (b *Builder) newNode(op Op, t Type, args ...*Node) *Node {
	b.watch.Step(b.nodes)
	b.nodes++
	return &Node{Op: op, Type: t, ID: b.nodes - 1, Args: args, Pos: b.Pos, Range: Range{}.orWhole(t), builder: b}
}

// place appends n to a block. A branch or loop is appended only when it is complete, so a node put in
// an outer block comes before it.
func place(n *Node, block *Block) *Node {
	n.Block = block
	block.Nodes = append(block.Nodes, n)
	return n
}
