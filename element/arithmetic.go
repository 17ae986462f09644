package element

import (
	"reflect"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/lang/native"
)

func arith[T any](op expr.Op, operands ...elements.Operand) Element[T] {
	n := elements.Join(elements.Arith, reflect.TypeFor[T](), operands...)
	n.Op = op
	return Element[T]{n}
}

// partial is arithmetic that has no value for some numbers, and so knows the call of its caller. Neither may be inlined:
// see native.QuickCaller.
//
//go:noinline
func partial(op expr.Op, operands ...elements.Operand) Element[float64] {
	e := arith[float64](op, operands...)
	e.node.SetSite(native.QuickCaller(1))
	return e
}

// fold combines some elements from the left. With none it gives the identity.
func fold[T any](op expr.Op, identity T, terms []Element[T]) Element[T] {
	if len(terms) == 0 {
		return Constant(identity)
	}
	total := Element[T]{terms[0].used()}
	for _, term := range terms[1:] {
		total = arith[T](op, total.operand(), term.operand())
	}
	return total
}

// Sum adds any number of elements, and keeps their type.
func Sum[N int | float64](terms ...Element[N]) Element[N] { return fold(expr.OpAdd, 0, terms) }

// And is true if all of some elements are.
func And(all ...Element[bool]) Element[bool] { return fold(expr.OpAnd, true, all) }

// Or is true if any of some elements is.
func Or(some ...Element[bool]) Element[bool] { return fold(expr.OpOr, false, some) }

// Not negates an element.
func Not(e Element[bool]) Element[bool] { return arith[bool](expr.OpNot, e.operand()) }

// Equal is true if two elements have values of equal structure.
func Equal[T any](a, b Element[T]) Element[bool] {
	return made[bool](elements.Spec{Operation: elements.Equal, Args: []*elements.Node{a.used(), b.used()}})
}

// Less is a < b.
func Less[A, B Real](a A, b B) Element[bool] { return arith[bool](expr.OpLess, operand(a), operand(b)) }

// Greater is a > b.
func Greater[A, B Real](a A, b B) Element[bool] { return Less(b, a) }

// Add is a + b.
func Add[A, B Real](a A, b B) Element[float64] {
	return arith[float64](expr.OpAdd, operand(a), operand(b))
}

// Sub is a − b.
func Sub[A, B Real](a A, b B) Element[float64] {
	return arith[float64](expr.OpSub, operand(a), operand(b))
}

// Mul is a × b.
func Mul[A, B Real](a A, b B) Element[float64] {
	return arith[float64](expr.OpMul, operand(a), operand(b))
}

// Div is a / b, which is not rounded.
//
//go:noinline
func Div[A, B Real](a A, b B) Element[float64] {
	return partial(expr.OpDiv, operand(a), operand(b))
}

// Pow is a to the power b.
//
//go:noinline
func Pow[A, B Real](a A, b B) Element[float64] {
	return partial(expr.OpPow, operand(a), operand(b))
}

// Min is the lesser of two numbers.
func Min[A, B Real](a A, b B) Element[float64] {
	return arith[float64](expr.OpMin, operand(a), operand(b))
}

// Max is the greater of two numbers.
func Max[A, B Real](a A, b B) Element[float64] {
	return arith[float64](expr.OpMax, operand(a), operand(b))
}

// Abs is the size of a number.
func Abs[A Real](a A) Element[float64] { return arith[float64](expr.OpAbs, operand(a)) }

// Exp is e to a power.
func Exp[A Real](a A) Element[float64] { return arith[float64](expr.OpExp, operand(a)) }

// Log is the natural logarithm.
//
//go:noinline
func Log[A Real](a A) Element[float64] { return partial(expr.OpLog, operand(a)) }

// Sqrt is the square root.
//
//go:noinline
func Sqrt[A Real](a A) Element[float64] { return partial(expr.OpSqrt, operand(a)) }

// Sin is the sine of an angle in radians.
func Sin[A Real](a A) Element[float64] { return arith[float64](expr.OpSin, operand(a)) }

// Cos is the cosine of an angle in radians.
func Cos[A Real](a A) Element[float64] { return arith[float64](expr.OpCos, operand(a)) }

// Tanh is the hyperbolic tangent.
func Tanh[A Real](a A) Element[float64] { return arith[float64](expr.OpTanh, operand(a)) }

// InvLogit is the probability that has some log odds.
func InvLogit[A Real](a A) Element[float64] { return arith[float64](expr.OpInvLogit, operand(a)) }
