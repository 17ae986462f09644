// Package ir is the form in which every back end receives a program: a list of instructions on general,
// vector and mask values, with structured loops and branches, in which lanes and masks are explicit.
package ir

import (
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/source"
)

// Value names an instruction and its result. Zero is no value.
type Value int32

// Class is the kind of register that holds a value.
type Class uint8

// The classes of values.
const (
	NoClass Class = iota
	Scalar        // an int64
	Vector        // a float64 in each lane
	Mask          // a truth value in each lane
	Classes
)

// Op is the operation of an instruction. Its operands are called a, b, c and d.
type Op uint8

// Constants, which are in no list of instructions.
const (
	Int   Op = iota + 1 // Imm
	Base                // the address of Region
	Real                // the bits Imm, in every lane
	Table               // Code.Tables[Imm]
)

// Functions of their operands.
const (
	AddInt Op = iota + Table + 1
	SubInt
	MulInt
	AndInt
	OrInt
	XorInt
	Clamp      // the smaller of a and b, without sign
	CompareInt // 1 or 0, by the Relation in Mode
	SelectInt  // b unless a is 0, else c
	Advance    // the address of element b from a, or from the frame if there is no a
	ToInt      // the first lane of a, rounded towards zero
	Bits       // bit i is lane i of a mask
	FromInt

	Add
	Sub
	Mul
	Div
	Min // a if a < b, else b
	Max // a if a > b, else b
	Sqrt
	Round  // by the Rounding in Mode
	MulAdd // a·b + c, with the signs in Mode
	And    // And, Or, Xor and Not take vectors, as bits, or masks
	Or
	Xor
	Not
	ShiftLeft  // by Imm
	ShiftRight // by Imm, without sign
	Compare    // by the Relation in Mode
	Select     // b where the mask a holds, else c
	Keep       // b where the mask a holds, else 0

	MulWhere    // a·b where the mask d holds, else 0; only if Target.Rich, like the next five
	MulAddWhere // MulAdd where the mask d holds, else c
	Scale       // a·2^⌊b⌋
	Exponent    // expr.OpExponent
	Mantissa    // expr.OpMantissa
	Lookup      // of the sixteen values in b and c, the one that the low four bits of a name

	Apply // the expr.Op in Imm; only if Target.Library
)

// Accesses to Region, at Imm bytes and b elements from the address a. Without a, that is the frame.
const (
	Load      Op = iota + Apply + 1
	Broadcast    // one float64, to every lane
	LoadInt      // one float64, rounded towards zero
	LoadWord     // one int64
	Store        // c
	StoreLane    // the first lane of c
	StoreWord
)

// Variables and control.
const (
	Variable Op = iota + StoreWord + 1 // a value that Moves set, and alone read
	Move                               // a copy of a; see Borrow
	// Exit runs Code.Exits[Imm] for the lanes that are in both a and the header word at Mode, if any.
	Exit
	Check // an Exit at which Go changes no memory but the header's lanes
	// Mend is b, except in the lanes where an Exit of a, Imm and Mode gives a result for the operand c.
	// Its lanes begin at Region.
	Mend
	Seam // comes before each copy of an unrolled body, until Interleave
	If   // runs up to the matching Else or End if a has the Relation in Mode to b
	Else
	End
	// Loop is a counter that runs from a while it is below b, for at most Imm iterations. Mode is 1
	// if there is sure to be one.
	Loop
	// Next adds Mode to the counter a, spends Imm fuel, and repeats if a is below b and c is absent or not 0.
	Next
)

// Relation is the Mode of a comparison. Flipping its low bit negates it, even for NaN.
type Relation = uint8

// The relations.
const (
	Less Relation = iota
	NotLess
	LessEq
	NotLessEq
	Equal
	NotEqual
)

// Rounding is the Mode of Round.
type Rounding = uint8

// The directions of rounding.
const (
	ToEven Rounding = iota
	Down
	Up
	ToZero
)

// The Mode of MulAdd is a sum of these.
const (
	NegateAddend  = 1
	NegateProduct = 2
)

// Borrow is the Mode of a Move from a variable that is set again before any other read or control.
const Borrow = 1

// Instr is an instruction.
type Instr struct {
	Op    Op
	Class Class
	Mode  uint8
	// Deferred marks a constant or a load that is in no list. Each user fetches it for itself.
	Deferred bool
	Args     [4]Value
	Target   Value // the Variable that a Move sets, if any
	Region   int32
	Pos      source.Pos
	Imm      int64
}

// Loads reports whether op reads memory.
func (op Op) Loads() bool { return op >= Load && op <= LoadWord }

// Stores reports whether op writes memory.
func (op Op) Stores() bool { return op >= Store && op <= StoreWord }

// Controls reports whether op begins or ends a run of straight-line code.
func (op Op) Controls() bool { return op >= If }

// Target says what a back end can do.
type Target struct {
	Width     int  // the lanes in a register
	Registers int  // how many vector registers there are; 0 for an interpreter
	Rich      bool // it has mask registers, and the operations from MulWhere to Lookup
	Library   bool // it has Apply
}

// Region is memory that no other region overlaps.
type Region struct {
	// Address, unless it is 0, is the element of the frame that says where the region is. Otherwise it lies in the frame.
	Address  int
	ReadOnly bool
}

// The regions that every program has.
const (
	HeaderRegion = iota
	StackRegion
)

// Code is a lowered program.
type Code struct {
	Instrs  []Instr // by Value
	Order   []Value // the instructions that run
	Regions []Region
	Tables  [][8]float64
	Watch   *expr.Watch
}

// Constant reports whether a value is Deferred, and can be fetched anywhere without any other value.
func (c *Code) Constant(v Value) bool {
	in := &c.Instrs[v]
	return in.Deferred && (!in.Op.Loads() || in.Args == [4]Value{} && c.Regions[in.Region].ReadOnly)
}

// Result is the value that instruction v sets.
func (c *Code) Result(v Value) Value {
	if target := c.Instrs[v].Target; target != 0 {
		return target
	}
	return v
}
