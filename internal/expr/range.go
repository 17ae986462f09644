package expr

import "math"

// Range bounds a value. The zero Range says nothing; a Known one also rules out NaN.
type Range struct {
	Known  bool
	Lo, Hi float64
}

// Between returns the range from lo to hi.
func Between(lo, hi float64) Range {
	if math.IsNaN(lo) || math.IsNaN(hi) {
		return Range{}
	}
	return Range{true, lo, hi}
}

// Within reports whether every value of the range lies from lo to hi.
func (r Range) Within(lo, hi float64) bool { return r.Known && r.Lo >= lo && r.Hi <= hi }

func rangeOf(values []float64) Range {
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if !(v > lo && v < hi) { // which is seldom, and min and max are slow
			lo, hi = min(lo, v), max(hi, v)
		}
	}
	return Between(lo, hi)
}

func (r Range) finite() bool { return r.Within(-math.MaxFloat64, math.MaxFloat64) }

// orWhole narrows an unknown range to all that the type can hold.
func (r Range) orWhole(t Type) Range {
	switch {
	case r.Known || t == Real:
		return r
	case t == Bool:
		return Between(0, 1)
	}
	return Between(math.Inf(-1), math.Inf(1))
}

// resultRange bounds a pure operation by the bounds of its operands.
func resultRange(op Op, args []*Node) Range {
	a, b := args[0].Range, args[len(args)-1].Range
	if op == OpSelect {
		a = args[1].Range
	}
	if !a.Known || !b.Known {
		return Range{}
	}
	switch op {
	case OpSelect:
		return Between(min(a.Lo, b.Lo), max(a.Hi, b.Hi))
	case OpToReal, OpDetach:
		return a
	case OpAbs:
		return Between(max(a.Lo, -a.Hi, 0), max(-a.Lo, a.Hi))
	case OpLess, OpLessEq, OpMin, OpMax, OpNeg, OpExp, OpSqrt, OpLog:
		return corners(op, a, b)
	case OpEq, OpNotEq:
		if a.Hi < b.Lo || b.Hi < a.Lo {
			return corners(op, a, b)
		}
	case OpAdd, OpSub, OpMul:
		if args[0].Type == Int || a.finite() && b.finite() {
			return corners(op, a, b)
		}
	case OpToInt:
		if a.Within(-MaxInt, MaxInt) {
			return corners(op, a, b)
		}
	case OpQuot, OpDiv:
		if b.Lo > 0 && a.finite() {
			return corners(op, a, b)
		}
	case OpRem:
		if b.Lo > 0 {
			return Between(max(min(a.Lo, 0), 1-b.Hi), min(max(a.Hi, 0), b.Hi-1))
		}
	}
	return Range{}
}

// corners bounds an operation that is monotone in each operand.
func corners(op Op, a, b Range) Range {
	return rangeOf([]float64{Eval(op, a.Lo, b.Lo, 0), Eval(op, a.Lo, b.Hi, 0), Eval(op, a.Hi, b.Lo, 0), Eval(op, a.Hi, b.Hi, 0)})
}
