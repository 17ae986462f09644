package element

import (
	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/lang/native"
)

// Inject is the slice of some elements' values.
func Inject[T any](items ...Element[T]) Element[[]T] {
	n := elements.Spec{Operation: elements.List, Args: make([]*elements.Node, len(items))}
	for i, item := range items {
		n.Args[i] = item.used()
	}
	return made[[]T](n)
}

// Repeat is a collection, whose size may be random. The elements that f makes belong to one item, and those that it
// only uses are shared by all. However many the items are, f is called only a few times, and becomes the body of a loop.
func Repeat[N Integer, T any](size N, f func(index Element[int]) Element[T]) Element[[]T] {
	return repeat(nodeOf(size), f, f == nil, native.Caller(0))
}

func repeat[T any](size *elements.Node, f func(Element[int]) Element[T], missing bool, site native.Site) Element[[]T] {
	if missing {
		return fault[[]T](nilFunction)
	}
	row := func(index *elements.Node) *elements.Node { return returned(f(Element[int]{index}), site) }
	return made[[]T](elements.Spec{Operation: elements.Repeat, Function: &elements.Function{Row: row, Original: f}, Args: []*elements.Node{size}, Site: site})
}

// Map is [Repeat] with an item for each of another collection's.
func Map[A, T any](items Element[[]A], f func(Element[A]) Element[T]) Element[[]T] {
	site := native.Caller(0)
	return repeat(Len(items).node, func(i Element[int]) Element[T] { return f(at[A](items.used(), i.node, site)) }, f == nil, site)
}

// At is an item of a collection, counted from 0.
//
//go:noinline
func At[T any, I Integer](items Element[[]T], index I) Element[T] {
	if i, is := any(index).(int); is {
		return Element[T]{items.used().Item(i, native.QuickCaller(0))}
	}
	return at[T](items.used(), nodeOf(index), native.QuickCaller(0))
}

func at[T any](items, index *elements.Node, site native.Site) Element[T] {
	if index.Operation == elements.Constant {
		return Element[T]{items.Item(int(index.Value().Number), site)}
	}
	return made[T](elements.Spec{Operation: elements.At, Args: []*elements.Node{items, index}, Site: site})
}

// Len is the size of a collection.
func Len[T any](items Element[[]T]) Element[int] {
	return made[int](elements.Spec{Operation: elements.Length, Args: []*elements.Node{items.used()}})
}

// Total is the sum of a collection.
func Total[N int | float64](items Element[[]N]) Element[N] {
	return made[N](elements.Spec{Operation: elements.Total, Args: []*elements.Node{items.used()}})
}

// Count is how many items of a collection are true.
func Count(items Element[[]bool]) Element[int] {
	return made[int](elements.Spec{Operation: elements.Total, Args: []*elements.Node{items.used()}})
}

// Dot is the sum of the products of two collections' items. The second must be at least as long as the first.
//
//go:noinline
func Dot(a, b Element[[]float64]) Element[float64] {
	return made[float64](elements.Spec{Operation: elements.Dot, Args: []*elements.Node{a.used(), b.used()}, Site: native.QuickCaller(0)})
}
