package expr

import (
	"math"
	"slices"
)

// simplify returns a simpler node for an operation whose operands are not all constant, or nil. It may
// reorder args. No rule turns a finite result into a different one, beyond rounding.
func (b *Builder) simplify(op Op, t Type, args []*Node) *Node {
	if commutes(op) && (args[0].Known() || !args[1].Known() && args[0].ID > args[1].ID) {
		args[0], args[1] = args[1], args[0]
	}
	x, y := args[0], args[len(args)-1]
	switch {
	case op == OpToReal || op == OpToInt:
		return b.simplifyConversion(t, x)
	case op == OpSelect:
		return b.simplifySelect(x, args[1], y)
	case x.Type == Bool:
		return b.simplifyLogic(op, x, y)
	case x.Type == Int:
		if y.Is(0) && (op == OpEq || op == OpNotEq) && x.Range.Within(0, 1) {
			if x.Op == OpToInt && x.Args[0].Type == Bool {
				return b.Select(x.Args[0], b.Bool(op == OpNotEq), b.Bool(op == OpEq))
			}
			if x.Op == OpSelect {
				return b.Select(x.Args[0], b.Apply(op, x.Args[1], y), b.Apply(op, x.Args[2], y))
			}
		}
		return b.simplifyInt(op, x, y)
	case op <= OpMul || op == OpDiv || op == OpWeigh:
		return b.simplifyArithmetic(op, x, y)
	}
	return b.simplifyFunction(op, x, y)
}

func commutes(op Op) bool {
	return op == OpAdd || op == OpMul || op == OpEq || op == OpNotEq || op == OpAnd || op == OpOr
}

func (b *Builder) simplifyConversion(t Type, x *Node) *Node {
	switch {
	case x.Type == t:
		return x
	case x.Op == OpToReal || x.Op == OpToInt && x.Args[0].Type == Bool:
		return b.Convert(x.Args[0], t)
	}
	return nil
}

func (b *Builder) simplifySelect(condition, yes, no *Node) *Node {
	switch {
	case condition.Is(1) || yes == no:
		return yes
	case condition.Is(0):
		return no
	case condition.Op == OpNot:
		return b.Select(condition.Args[0], no, yes)
	case yes.Op == OpSelect && yes.Args[0] == condition:
		return b.Select(condition, yes.Args[1], no)
	case no.Op == OpSelect && no.Args[0] == condition:
		return b.Select(condition, yes, no.Args[2])
	case yes.Type == Bool:
		return condition.And(yes).Or(condition.Not().And(no))
	}
	return nil
}

func (b *Builder) simplifyLogic(op Op, x, y *Node) *Node {
	switch {
	case op == OpNot && x.Op == OpNot:
		return x.Args[0]
	case op == OpNot && x.Op == OpOr:
		return x.Args[0].Not().And(x.Args[1].Not())
	case op == OpNot && x.Op == OpEq:
		return b.Apply(OpNotEq, x.Args...)
	case op == OpNot && x.Op == OpNotEq:
		return b.Apply(OpEq, x.Args...)
	case op == OpNot:
		return nil
	case x == y || y.Is(choose(op == OpAnd, 1, 0)):
		return x
	case y.Op == OpConst:
		return y
	case op == OpOr && y.Op == OpAnd && y.Args[1].Op == OpNot && y.Args[1].Args[0] == x:
		return x.Or(y.Args[0])
	}
	return nil
}

func (b *Builder) simplifyArithmetic(op Op, x, y *Node) *Node {
	switch op {
	case OpNeg:
		if x.Op == OpNeg {
			return x.Args[0]
		}
	case OpAdd, OpSub:
		switch {
		case y.Is(0):
			return x
		case x.Is(0):
			return y.Neg()
		case y.Op == OpNeg:
			return b.Apply(OpAdd+OpSub-op, x, y.Args[0])
		case x.Op == OpNeg && op == OpAdd:
			return y.Sub(x.Args[0])
		}
	case OpMul:
		return b.simplifyProduct(x, y)
	case OpDiv:
		if y.Op == OpConst && mantissa(math.Abs(y.Value)) == 1 && math.Abs(math.Logb(y.Value)) < 1000 {
			return x.Times(1 / y.Value)
		}
	case OpWeigh:
		if x.Is(0) {
			return x
		}
		if y.finite() || x.NonZero() {
			return x.Mul(y)
		}
	}
	return nil
}

func (b *Builder) simplifyProduct(x, y *Node) *Node {
	switch {
	case y.Is(1):
		return x
	case y.Is(-1):
		return x.Neg()
	case y.Known() && x.Op == OpNeg:
		return x.Args[0].Mul(y.Neg())
	case y.Known() && x.Op == OpMul && x.Args[1].Known() && y.Mul(x.Args[1]).Satisfies(moderate):
		return x.Args[0].Mul(y.Mul(x.Args[1]))
	case x.Op == OpNeg:
		return x.Args[0].Mul(y).Neg()
	case y.Op == OpNeg:
		return x.Mul(y.Args[0]).Neg()
	}
	return nil
}

// moderate reports whether a product of two factors can stand for both, with no fear that it overflowed.
func moderate(product float64) bool { return math.Abs(math.Logb(product)) < 64 }

func (b *Builder) simplifyFunction(op Op, x, y *Node) *Node {
	switch {
	case op == OpLog && x.Op == OpExp:
		return x.Args[0]
	case op == OpLog && (x.Op == OpMul || x.Op == OpDiv):
		return b.simplifyLogOfScaled(x)
	case op == OpAbs && x.Op == OpNeg:
		return x.Args[0].Abs()
	case op == OpDetach && (x.Fixed || x.Op == OpDetach):
		return x
	case op == OpPow && y.Op == OpConst:
		return b.simplifyPower(x, y.Value)
	case op == OpPow && y.decisive() && y.Satisfies(simplePower):
		return b.simplifyPower(x, b.Decide(y).Value)
	}
	return nil
}

// simplifyLogOfScaled splits the log of a product or ratio of positive data and a value whose own log
// is free: it is an exponential, or it leaves the data's loop.
func (b *Builder) simplifyLogOfScaled(x *Node) *Node {
	for i, data := range x.Args {
		other := x.Args[1-i]
		if data.Fixed && !other.Fixed && (other.Op == OpExp || other.Depth() < data.Depth()) && data.Positive() {
			if x.Op == OpDiv {
				return x.Args[0].Log().Sub(x.Args[1].Log())
			}
			return other.Log().Add(data.Log())
		}
	}
	return nil
}

func simplePower(power float64) bool {
	return slices.Contains([]float64{0, 1, 2, 3, 4, 0.5, -0.5, -1, -2}, power)
}

func (b *Builder) simplifyPower(x *Node, power float64) *Node {
	switch power {
	case 0:
		return b.Real(1)
	case 1:
		return x
	case 2:
		return x.Square()
	case 3:
		return x.Square().Mul(x)
	case 4:
		return x.Square().Square()
	case 0.5:
		return x.Sqrt()
	case -0.5, -1, -2:
		return b.simplifyPower(x, -power).Inv()
	}
	return nil
}
