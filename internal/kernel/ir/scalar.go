package ir

// Int returns a scalar constant.
func (b *Builder) Int(value int64) Value {
	return b.pure(Instr{Op: Int, Class: Scalar, Deferred: true, Imm: value})
}

// Scalar returns the result of an operation that gives a scalar.
func (b *Builder) Scalar(op Op, args ...Value) Value { return b.operation(op, Scalar, 0, args) }

func (b *Builder) operation(op Op, class Class, mode uint8, args []Value) Value {
	in := Instr{Op: op, Class: class, Mode: mode}
	copy(in.Args[:], args)
	return b.pure(in)
}

// CompareInt returns 1 if x has the relation to y, and otherwise 0.
func (b *Builder) CompareInt(x Value, r Relation, y Value) Value {
	return b.operation(CompareInt, Scalar, r, []Value{x, y})
}

// NotInt returns 1 for 0, and 0 for 1.
func (b *Builder) NotInt(x Value) Value {
	if in := b.code.Instrs[x]; in.Op == CompareInt {
		return b.CompareInt(in.Args[0], in.Mode^1, in.Args[1])
	}
	return b.Scalar(XorInt, x, b.Int(1))
}

// AddInt returns x + y. Constants move to the outside of sums and products, to end up in addresses.
func (b *Builder) AddInt(x, y Value) Value {
	x, first := b.offset(x)
	y, second := b.offset(y)
	if x == 0 || y == 0 {
		return b.plus(x+y, first+second)
	}
	return b.plus(b.Scalar(AddInt, x, y), first+second)
}

// MulInt returns x·y.
func (b *Builder) MulInt(x, y Value) Value {
	if b.code.Instrs[y].Op != Int {
		return b.Scalar(MulInt, x, y)
	}
	factor := b.code.Instrs[y].Imm
	x, offset := b.offset(x)
	return b.plus(b.times(x, factor), offset*factor)
}

// offset splits a scalar into a value, which may be absent, and a constant.
func (b *Builder) offset(x Value) (Value, int64) {
	in := &b.code.Instrs[x]
	if in.Op == Int {
		return 0, in.Imm
	}
	if last := &b.code.Instrs[in.Args[1]]; in.Op == AddInt && last.Op == Int {
		return in.Args[0], last.Imm
	}
	return x, 0
}

func (b *Builder) plus(x Value, offset int64) Value {
	switch {
	case x == 0:
		return b.Int(offset)
	case offset == 0:
		return x
	}
	return b.Scalar(AddInt, x, b.Int(offset))
}

func (b *Builder) times(x Value, factor int64) Value {
	if x == 0 || factor == 1 {
		return x
	}
	if in := b.code.Instrs[x]; in.Op == MulInt && b.code.Instrs[in.Args[1]].Op == Int {
		x, factor = in.Args[0], factor*b.code.Instrs[in.Args[1]].Imm
	}
	return b.Scalar(MulInt, x, b.Int(factor))
}

// Address is a place in memory: Offset bytes and Index elements from Base, or from the frame.
type Address struct {
	Region      int32
	Base, Index Value
	Offset      int64
}

// Element returns the address of float64 number start + index·stride of the frame, or of a region
// outside it. The part of the index that an inner loop does not change goes into the base.
func (b *Builder) Element(region int32, start int64, index Value, stride int64) Address {
	at := Address{Region: region}
	if b.code.Regions[region].Address != 0 {
		at.Base = b.pure(Instr{Op: Base, Class: Scalar, Deferred: true, Region: region})
	}
	index, offset := b.offset(index)
	if offset = start + offset*stride; offset > -1<<27 && offset < 1<<27 {
		at.Offset = 8 * offset
	} else {
		at.Base = b.Scalar(Advance, at.Base, b.Int(offset))
	}
	if in := b.code.Instrs[index]; in.Op == AddInt {
		outer, inner := in.Args[0], in.Args[1]
		if b.homes[outer].depth > b.homes[inner].depth {
			outer, inner = inner, outer
		}
		if b.outsideLoops(int(b.homes[outer].depth)) < int(b.homes[inner].depth) {
			at.Base, index = b.Scalar(Advance, at.Base, b.times(outer, stride)), inner
		}
	}
	at.Index = b.times(index, stride)
	return at
}

// Pointer returns the address that a scalar holds.
func (b *Builder) Pointer(region int32, pointer Value) Address {
	base, offset := b.offset(pointer)
	return Address{Region: region, Base: base, Offset: offset}
}

// Load reads memory with one of the operations that load.
func (b *Builder) Load(op Op, at Address) Value {
	in := Instr{Op: op, Class: Vector, Args: [4]Value{at.Base, at.Index}, Region: at.Region, Imm: at.Offset}
	if op == LoadInt || op == LoadWord {
		in.Class = Scalar
	}
	if b.code.Regions[at.Region].ReadOnly {
		return b.pure(in)
	}
	return b.Emit(in)
}

// Store writes memory with one of the operations that store.
func (b *Builder) Store(op Op, at Address, v Value) {
	b.Emit(Instr{Op: op, Args: [4]Value{at.Base, at.Index, v}, Region: at.Region, Imm: at.Offset})
}
