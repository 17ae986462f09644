package core

import (
	"fmt"
	"math"
	"strconv"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/families"
)

// Value is a value of the core language. Numbers and Booleans are held in it, unboxed; anything else
// is an Object. The zero Value is Nil.
type Value struct {
	Object Object
	Number float64
	Tag
}

// Tag is the rest of a Value. Go keeps a struct in registers only if it has at most four fields.
type Tag struct {
	Slot   int32 // of a Real on a tape: its entry there, or 0 if it has no derivative
	Type   expr.Type
	Scalar bool // Number and Type are the value
}

// Object is a value that is not a number.
type Object interface {
	// Kind names the sort of value, for messages.
	Kind() string
}

// Scalar returns a number or a Boolean.
func Scalar(t expr.Type, number float64) Value {
	return Value{Number: number, Tag: Tag{Type: t, Scalar: true}}
}

// Taped returns a real number that has a slot.
func Taped(number float64, slot int32) Value {
	return Value{Number: number, Tag: Tag{Slot: slot, Type: expr.Real, Scalar: true}}
}

// Real returns a real number.
func Real(number float64) Value { return Scalar(expr.Real, number) }

// Int returns an integer.
func Int(number int) Value { return Scalar(expr.Int, float64(number)) }

// Bool returns a Boolean.
func Bool(truth bool) Value {
	if truth {
		return Scalar(expr.Bool, 1)
	}
	return Scalar(expr.Bool, 0)
}

// Text returns a string as a value.
func Text(text string) Value { return Of(String(text)) }

// IsNil reports whether v is Nil.
func (v *Value) IsNil() bool { return !v.Scalar && v.Object == nil }

// IsNumber reports whether v is a number, and not a Boolean.
func (v *Value) IsNumber() bool { return v.Scalar && v.Type != expr.Bool }

// Identical reports whether nothing could tell v from w.
func (v *Value) Identical(w Value) bool {
	return math.Float64bits(v.Number) == math.Float64bits(w.Number) && v.Slot == w.Slot && v.Type == w.Type &&
		v.Scalar == w.Scalar && (v.Scalar || v.Object == w.Object)
}

// True reports whether v holds as a condition. All values do but false, 0, NaN, "", Null and Nil.
func (v *Value) True() bool {
	if v.Scalar {
		return v.Number != 0 && !math.IsNaN(v.Number)
	}
	switch object := v.Object.(type) {
	case nil, Null:
		return false
	case String:
		return object != ""
	}
	return true
}

// Describe names a value briefly, for an error.
func Describe(v Value) string {
	switch text, isText := v.Object.(String); {
	case v.IsNumber():
		return strconv.FormatFloat(v.Number, 'g', -1, 64)
	case v.Scalar:
		return strconv.FormatBool(v.True())
	case v.Object == nil:
		return "undefined"
	case isText:
		return fmt.Sprintf("the string %.40q", string(text))
	case v.Object == Null{}:
		return "null"
	}
	return "a " + v.Object.Kind()
}

// Of returns an object as a value.
func Of(object Object) Value { return Value{Object: object} }

// String is text.
type String string

// Kind implements Object.
func (String) Kind() string { return "string" }

// Closure is a function with the variables that it captured, in the order of MentionsOf(Lambda).Free.
// One that is changed after its capture is held as a reference that only the machine can follow.
type Closure struct {
	Lambda   *Lambda
	Captured []Value
	Code     Object // the machine's compiled form of Lambda; nil in a closure made elsewhere
}

// Kind implements Object.
func (*Closure) Kind() string { return "function" }

// Dist is a distribution: a family with its parameters.
type Dist struct {
	Family   *families.Family
	Params   []Value
	Spelling *Spelling // nil in a notation that has the family's own
}

// Kind implements Object.
func (*Dist) Kind() string { return "distribution" }

// Data is the source of a program's Inputs.
type Data interface {
	// Read returns the elements of a variable in row-major order, which must not be changed. Its error
	// says how the variable differs from the type and dimensions that were asked for.
	Read(name string, elem expr.Type, dims []int) ([]float64, error)
}

// Labelled is Data that have names for the places along some sizes.
type Labelled interface {
	// Axes gives the labels along each dimension of a variable that has any, or else nil.
	Axes(v *Variable) [][]string
}
