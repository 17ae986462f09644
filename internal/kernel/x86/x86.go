// Package x86 turns lowered code into AVX2 or AVX-512 machine code.
//
// The code takes the address of a frame's header in RDI, and keeps its slots just below that. It uses
// no stack, and leaves RSP, RBP, R14 (Go's g) and the floating-point mode alone. R15 holds its fuel,
// and RAX is scratch.
package x86

import (
	"math"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/kernel/ir"
	"github.com/hunch/hunch/internal/kernel/regalloc"
	"github.com/hunch/hunch/internal/source"
)

const (
	frame = rdi
	fuel  = r15
)

// AVX2 describes processors with AVX2 and FMA.
func AVX2() ir.Target { return ir.Target{Width: 4, Registers: 16} }

// AVX512 describes processors with AVX-512 F and DQ.
func AVX512() ir.Target { return ir.Target{Width: 8, Registers: 32, Rich: true} }

// Program is machine code that may be loaded at any multiple of 64.
type Program struct {
	Code  []byte
	Entry int // the constants come before it
	Below int // how many elements of the frame it needs below the header; a multiple of expr.Lanes
	Lines []Line
}

// Line says that the code from an offset on comes from a position.
type Line struct {
	Offset int32
	Pos    source.Pos
}

type generator struct {
	assembler
	ir.Target
	lowered   *ir.Code
	constants []int32 // by value: its offset in the code
	labels    []int32
	jumps     []jump
	detours   []detour
	lines     []Line
}

// Generate compiles code that was lowered for AVX2 or AVX512.
func Generate(code *ir.Code, target ir.Target) *Program {
	code.Interleave()
	if target.Width < expr.Lanes {
		code.Split(target.Width)
	}
	code.Watch.Poll()
	code.Meter()
	code.DeferLoads()
	g := &generator{Target: target, lowered: code, constants: make([]int32, len(code.Instrs))}
	g.code = make([]byte, 0, 12*len(code.Instrs)+1024)
	g.writeConstants()
	entry := len(g.code)
	resume := g.prologue()
	slots, used := regalloc.Run(code, g)
	slots = g.epilogue(resume, slots, used)
	g.link()
	below := (slots*target.Width + expr.Lanes - 1) &^ (expr.Lanes - 1)
	return &Program{Code: g.code, Entry: entry, Below: below, Lines: g.lines}
}

// writeConstants starts the code with a vector of all ones, the tables, and the real constants, which
// fill a register unless they can be broadcast.
func (g *generator) writeConstants() {
	for range expr.Lanes {
		g.int64(-1)
	}
	tables := len(g.code)
	for _, table := range g.lowered.Tables {
		for _, x := range table {
			g.int64(int64(math.Float64bits(x)))
		}
	}
	copies := g.Width
	if g.Rich {
		copies = 1
	}
	for v := range g.lowered.Instrs {
		switch in := &g.lowered.Instrs[v]; in.Op {
		case ir.Table:
			g.constants[v] = int32(tables + 8*expr.Lanes*int(in.Imm))
		case ir.Real:
			g.constants[v] = int32(len(g.code))
			for range copies {
				g.int64(in.Imm)
			}
		}
	}
	for len(g.code)%64 != 0 {
		g.int64(0)
	}
}

func (g *generator) Registers(class ir.Class) regalloc.Set {
	switch class {
	case ir.Scalar:
		return (1<<16 - 1) &^ (1<<rax | 1<<rsp | 1<<rbp | 1<<r14 | 1<<frame | 1<<fuel)
	case ir.Mask:
		return 0xfe << k0
	}
	return (1<<g.Target.Registers - 1) << v0
}

func (g *generator) Form(in *ir.Instr) regalloc.Form {
	const a, b, c, all = 1, 2, 4, 15
	switch in.Op {
	case ir.AddInt, ir.SubInt, ir.MulInt, ir.AndInt, ir.OrInt, ir.XorInt, ir.Clamp, ir.CompareInt,
		ir.Sub, ir.Div, ir.Min, ir.Max, ir.Scale, ir.Select, ir.Keep:
		return regalloc.Form{Direct: b, Shared: all}
	case ir.Add, ir.Mul, ir.MulWhere, ir.Compare:
		return regalloc.Form{Direct: a | b, Shared: all}
	case ir.And, ir.Or, ir.Xor:
		if in.Class == ir.Vector {
			return regalloc.Form{Direct: a | b, Shared: all}
		}
	case ir.Sqrt, ir.Round, ir.Exponent, ir.Mantissa:
		return regalloc.Form{Direct: a, Shared: all}
	case ir.MulAdd:
		return regalloc.Form{Direct: a | b | c, Shared: all, InPlace: true}
	case ir.MulAddWhere:
		return regalloc.Form{Direct: a | b, Shared: c, InPlace: true}
	case ir.Lookup:
		return regalloc.Form{Direct: c, Shared: a, InPlace: true}
	}
	return regalloc.Form{Shared: all}
}

func (g *generator) Direct(deferred *ir.Instr) bool {
	switch deferred.Op {
	case ir.Int:
		return fits32(deferred.Imm)
	case ir.Base:
		return false
	}
	return deferred.Op != ir.Broadcast || g.Rich
}

func fits32(x int64) bool { return x == int64(int32(x)) }

func (g *generator) Emit(in *ir.Instr, to reg, args *[4]regalloc.Operand) {
	g.mark(in.Pos)
	switch {
	case in.Op <= ir.Advance:
		g.scalar(in, to, args)
	case in.Op.Loads() || in.Op.Stores():
		g.access(in.Op, to|args[2].Reg, address(args[0].Reg, args[1].Reg, in.Imm))
	case in.Op >= ir.Exit:
		g.exit(in, to, args)
	default:
		g.vector(in, to, args)
	}
}

func (g *generator) mark(pos source.Pos) {
	if len(g.lines) == 0 || g.lines[len(g.lines)-1].Pos != pos {
		g.lines = append(g.lines, Line{int32(len(g.code)), pos})
	}
}
