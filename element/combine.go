package element

import (
	"reflect"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/lang/native"
)

const nilFunction = "the function is nil"

func isNil(function any) bool { return reflect.ValueOf(function).IsNil() }

// If has the value of one element or of another. A run needs only the one that it takes.
//
//go:noinline
func If[T any](condition Element[bool], yes, no Element[T]) Element[T] {
	return made[T](elements.Spec{Operation: elements.If, Args: []*elements.Node{condition.used(), yes.used(), no.used()}, Site: native.QuickCaller(0)})
}

// Apply is a Go function of an element's value. Over finitely many values it becomes a table. It has no derivative, so
// for continuous values [Add] and its kin are much faster.
func Apply[A, R any](a Element[A], f func(A) R) Element[R] {
	return apply[R](f, func(c *native.Converter, args []core.Value) core.Value {
		return native.Encode(c, f(decode[A](c, args[0])))
	}, a.used())
}

// Apply2 is [Apply] for two elements.
func Apply2[A, B, R any](a Element[A], b Element[B], f func(A, B) R) Element[R] {
	return apply[R](f, func(c *native.Converter, args []core.Value) core.Value {
		return native.Encode(c, f(decode[A](c, args[0]), decode[B](c, args[1])))
	}, a.used(), b.used())
}

// Apply3 is [Apply] for three elements.
func Apply3[A, B, C, R any](a Element[A], b Element[B], third Element[C], f func(A, B, C) R) Element[R] {
	return apply[R](f, func(c *native.Converter, args []core.Value) core.Value {
		return native.Encode(c, f(decode[A](c, args[0]), decode[B](c, args[1]), decode[C](c, args[2])))
	}, a.used(), b.used(), third.used())
}

func apply[R any](original any, call func(*native.Converter, []core.Value) core.Value, args ...*elements.Node) Element[R] {
	if isNil(original) {
		return fault[R](nilFunction)
	}
	return made[R](elements.Spec{Operation: elements.Apply, Function: &elements.Function{Call: call, Original: original}, Args: args, Site: native.Caller(1)})
}

// Chain has the value of the element that a function gives for its parent's value. The function may make new elements,
// return old ones, or recur without end: it is called only as far as an answer needs.
func Chain[A, R any](parent Element[A], f func(A) Element[R]) Element[R] {
	return chain(parent, f, f, native.Caller(0))
}

// chain is for a function that wraps the user's original one.
func chain[A, R, F any](parent Element[A], f func(A) Element[R], original F, site native.Site) Element[R] {
	if isNil(original) {
		return fault[R](nilFunction)
	}
	expand := func(c *native.Converter, v core.Value) *elements.Node { return returned(f(decode[A](c, v)), site) }
	return made[R](elements.Spec{Operation: elements.Chain, Function: &elements.Function{Expand: expand, Original: original}, Args: []*elements.Node{parent.used()}, Site: site})
}

func returned[R any](e Element[R], site native.Site) *elements.Node {
	if e.node == nil {
		return elements.Faulty(site, reflect.TypeFor[R](), "the function returned a zero Element")
	}
	return e.node
}

// Chain2 is [Chain] for two parents.
func Chain2[A, B, R any](a Element[A], b Element[B], f func(A, B) Element[R]) Element[R] {
	both := made[pair[A, B]](elements.Spec{Operation: elements.List, Args: []*elements.Node{a.used(), b.used()}})
	return chain(both, func(p pair[A, B]) Element[R] { return f(p.first, p.second) }, f, native.Caller(0))
}

type pair[A, B any] struct {
	first  A
	second B
}

// Lazy stands for an element that may not have been made yet, so that elements can refer to one another in any order.
func Lazy[T any](f func() Element[T]) Element[T] {
	e := chain(Constant(true), func(bool) Element[T] { return f() }, f, native.Caller(0))
	if e.node.Operation == elements.Chain {
		e.node.Function().StandsIn = true
	}
	return e
}

// Recursive returns a function that makes the elements that f does, but only when a run needs them. So it may call
// itself. Its calls with equal arguments are independent, but are known to be alike, which lets lazy inference add up
// the endless ways of a recursion.
func Recursive[A, R any](f func(A) Element[R]) func(A) Element[R] {
	return func(a A) Element[R] { return chain(Constant(a), f, f, native.Caller(0)) }
}

// Recursive2 is [Recursive] for a function of two arguments.
func Recursive2[A, B, R any](f func(A, B) Element[R]) func(A, B) Element[R] {
	spread := func(p pair[A, B]) Element[R] { return f(p.first, p.second) }
	return func(a A, b B) Element[R] {
		return chain(Constant(pair[A, B]{a, b}), spread, f, native.Caller(0))
	}
}
