package ir

import (
	"math/bits"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/source"
)

// Builder writes Code. It shares equal values, and lifts them out of the loops that do not change them.
type Builder struct {
	Target Target
	Pos    source.Pos // given to each new instruction

	code      Code
	homes     []home  // by Value
	open      []block // outermost first
	blocks    int32
	numbered  []Value // a hash table of the values that may be shared
	entries   int
	variables []variable
	run       int32 // counts runs of straight-line code
}

// home is the block that holds a value.
type home struct{ depth, serial int32 }

type block struct {
	serial int32
	loop   bool
	order  []Value
}

// NewBuilder returns a Builder with room for about size instructions.
func NewBuilder(target Target, size int, watch *expr.Watch) *Builder {
	return &Builder{
		Target:   target,
		code:     Code{Instrs: make([]Instr, 1, size), Regions: make([]Region, StackRegion+1), Watch: watch},
		homes:    make([]home, 1, size),
		open:     []block{{order: make([]Value, 0, size)}},
		numbered: make([]Value, 1<<bits.Len(uint(size))),
	}
}

// Code returns what has been written, with products fused and without what is not used.
func (b *Builder) Code() *Code {
	b.code.Order = b.open[0].order
	b.code.dropUnread()
	b.code.Watch.Poll()
	zero := b.Real(0)
	if chains := b.code.fuse(b.Target); b.Target.Registers > 0 {
		b.code.splitChains(chains, zero)
	}
	return &b.code
}

// Class is the class of a value.
func (b *Builder) Class(v Value) Class { return b.code.Instrs[v].Class }

// Depth is the number of branches and loops that are open.
func (b *Builder) Depth() int { return len(b.open) - 1 }

// NewRegion declares memory.
func (b *Builder) NewRegion(r Region) int32 {
	b.code.Regions = append(b.code.Regions, r)
	return int32(len(b.code.Regions) - 1)
}

// Emit appends an instruction to the open block.
func (b *Builder) Emit(in Instr) Value {
	if in.Op.Controls() {
		b.run++
	}
	return b.place(&in, b.Depth())
}

// If writes a branch on whether a scalar is not 0. The second arm may be nil.
func (b *Builder) If(condition Value, then, otherwise func()) {
	test := Instr{Op: If, Mode: NotEqual, Args: [4]Value{condition, b.Int(0)}}
	if in := &b.code.Instrs[condition]; in.Op == CompareInt {
		test.Mode, test.Args = in.Mode, in.Args
	}
	order := b.nest(false, func() { b.Emit(test); then() })
	if otherwise != nil {
		order = append(order, b.nest(false, func() { b.Emit(Instr{Op: Else}); otherwise() })...)
	}
	b.extend(order)
	b.Emit(Instr{Op: End})
}

// Span is the values of a loop's counter.
type Span struct {
	From, To Value
	Step     int
	Most     int64 // a bound on the iterations
	Entered  bool  // there is at least one
}

// Loop writes a loop. Its body may return a scalar that ends the loop by being 0.
func (b *Builder) Loop(s Span, body func(counter Value) (goOn Value)) {
	b.extend(b.nest(true, func() {
		loop := Instr{Op: Loop, Class: Scalar, Args: [4]Value{s.From, s.To}, Imm: s.Most}
		if s.Entered {
			loop.Mode = 1
		}
		counter := b.Emit(loop)
		b.Emit(Instr{Op: Next, Mode: uint8(s.Step), Args: [4]Value{counter, s.To, body(counter)}})
	}))
}

func (b *Builder) nest(loop bool, fill func()) []Value {
	b.blocks++
	b.open = append(b.open, block{serial: b.blocks, loop: loop})
	fill()
	order := b.open[b.Depth()].order
	b.open = b.open[:b.Depth()]
	return order
}

// extend appends a finished branch or loop, so that what was lifted out of it comes first.
func (b *Builder) extend(order []Value) {
	outer := &b.open[b.Depth()]
	outer.order = append(outer.order, order...)
}

func (b *Builder) place(in *Instr, depth int) Value {
	v, block := Value(len(b.code.Instrs)), &b.open[depth]
	b.code.Watch.Step(int(v))
	in.Pos = b.Pos
	b.code.Instrs = append(b.code.Instrs, *in)
	b.homes = append(b.homes, home{int32(depth), block.serial})
	if !in.Deferred {
		block.order = append(block.order, v)
	}
	return v
}

// pure returns the value of an instruction that depends on nothing but its operands.
func (b *Builder) pure(in Instr) Value {
	slot := b.slot(&in)
	if *slot != 0 {
		if h := b.homes[*slot]; int(h.depth) < len(b.open) && b.open[h.depth].serial == h.serial {
			return *slot
		}
	}
	depth := 0
	if !in.Deferred {
		for _, arg := range in.Args {
			depth = max(depth, int(b.homes[arg].depth))
		}
		depth = b.outsideLoops(depth)
	}
	v := b.place(&in, depth)
	*slot = v
	if b.entries++; 2*b.entries > len(b.numbered) {
		old := b.numbered
		b.numbered = make([]Value, 4*len(old))
		for _, v := range old {
			if v != 0 {
				*b.slot(&b.code.Instrs[v]) = v
			}
		}
	}
	return v
}

// outsideLoops is the depth just outside every open loop that is deeper than depth.
func (b *Builder) outsideLoops(depth int) int {
	for depth < b.Depth() && !b.open[depth+1].loop {
		depth++
	}
	return depth
}

// slot finds the entry of the hash table that holds an instruction equal to in, or would.
func (b *Builder) slot(in *Instr) *Value {
	const mixer = 0x9e3779b97f4a7c15
	hash := (uint64(in.Op) | uint64(in.Args[0])<<8 ^ uint64(in.Args[1])<<36) * mixer
	hash = (hash ^ hash>>29 ^ bits.RotateLeft64(uint64(in.Imm), 20) ^ uint64(in.Args[2])<<32 ^ uint64(in.Region)) * mixer
	for i := hash >> 32; ; i++ {
		slot := &b.numbered[i&uint64(len(b.numbered)-1)]
		other := &b.code.Instrs[*slot]
		if *slot == 0 || other.Op == in.Op && other.Args == in.Args && other.Imm == in.Imm &&
			other.Mode == in.Mode && other.Region == in.Region {
			return slot
		}
	}
}
