// Package element builds probabilistic models from typed Go values.
//
// An [Element] is a random variable. [Flip], [Normal] and their kin draw one, and [If], [Apply], [Chain] and [Inject]
// make one from others. [Prepare] turns some into a [Model], which any number of goroutines may query, each with its
// own evidence. Hunch chooses the inference.
//
// An element may hold any Go value, and values are compared by their structure. The functions that are given to this
// package must be pure: they may be called many times, by several goroutines, and with values that turn out to be
// impossible. They get their own copy of a slice or a map, and must not change what a pointer leads to.
//
// Nothing here panics. A mistake in making an element is an error of Prepare or of Query, which names its line.
package element

import (
	"reflect"
	"runtime"
	"strings"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/lang/native"
)

// Element is a random variable with values of type T. It has one value in each run of a model, however many others use
// it. Copies of an Element are the same variable, and may be kept anywhere, in the values of other elements too.
type Element[T any] struct{ node *elements.Node }

// Named gives the element a name, for diagnoses and for [Model.ByName], and returns it. Call it before Prepare.
func (e Element[T]) Named(name string) Element[T] {
	if e.node != nil {
		e.node.SetName(name)
	}
	return e
}

func (e Element[T]) used() *elements.Node {
	if e.node == nil {
		return fault[T]("this uses a zero Element; to refer to one that is made later, use Lazy").node
	}
	return e.node
}

func made[T any](spec elements.Spec) Element[T] {
	spec.Type = reflect.TypeFor[T]()
	return Element[T]{spec.Node()}
}

// fault returns an element that is an error to use.
func fault[T any](message string) Element[T] {
	ours := reflect.TypeFor[Model]().PkgPath() + "."
	site := native.Innermost(func(frame runtime.Frame) bool { return !strings.HasPrefix(frame.Function, ours) })
	return Element[T]{elements.Faulty(site, reflect.TypeFor[T](), message)}
}

// Constant returns an element that always has one value.
func Constant[T any](value T) Element[T] {
	v, err := encode(value)
	if err != nil {
		return fault[T](err.Error())
	} else if v.Scalar {
		return Element[T]{elements.Scalar(v, reflect.TypeFor[T]())}
	}
	return made[T](elements.Spec{Operation: elements.Constant, Value: v})
}

func encode[T any](value T) (v core.Value, err error) {
	switch any((*T)(nil)).(type) {
	case *float64, *int, *bool: // which cannot fail
		return native.Encode(nil, value), nil
	}
	err = elements.Guard(func() { v = native.Encode(&native.Converter{}, value) })
	return v, err
}

func decode[T any](c *native.Converter, v core.Value) T {
	value, err := native.Decode[T](c, v)
	if err != nil {
		panic(elements.Complaint(err.Error()))
	}
	return value
}

// Input returns an element that each query must [Set]: a place for data.
func Input[T any]() Element[T] {
	return made[T](elements.Spec{Operation: elements.Input, Site: native.Caller(0)})
}

// Real is a number, or an element whose values are numbers.
type Real interface {
	float64 | int | Element[float64] | Element[int]
}

// Integer is a whole number, or an element whose values are whole numbers.
type Integer interface{ int | Element[int] }

// operand converts r afresh for each test, since one type switch would move a number to the heap.
func operand[R Real](r R) elements.Operand {
	if x, is := any(r).(float64); is {
		return elements.Operand{Number: x}
	} else if i, is := any(r).(int); is {
		return elements.Operand{Number: float64(i), Whole: true}
	} else if e, is := any(r).(Element[float64]); is {
		return e.operand()
	}
	return any(r).(Element[int]).operand()
}

func (e Element[T]) operand() elements.Operand { return elements.Operand{Node: e.used()} }

func nodeOf[I Integer](i I) *elements.Node {
	if e, is := any(i).(Element[int]); is {
		return e.used()
	}
	return elements.Number(float64(any(i).(int)), reflect.TypeFor[int]())
}
