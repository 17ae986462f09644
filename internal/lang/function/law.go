package function

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"

	"github.com/hunch/hunch/dist"
	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/families/builtin"
	factors "github.com/hunch/hunch/internal/form"
	"github.com/hunch/hunch/internal/lang/native"
	"github.com/hunch/hunch/internal/view"
)

// The laws of this package need no machine, and may be given a nil one.

// Dist returns a distribution as the machine has it, or what is wrong with its parameters. Its values are as
// native.Encode gives them. It calls a user's methods, which may panic; later panics fail the machine.
func Dist[T any](d dist.Distribution[T]) (core.Value, error) {
	if err := check(d); err != nil {
		return core.Value{}, err
	} else if m, is := memberOf(d); is {
		return core.Of(m.Dist()), nil
	}
	l, err := lawOf(d, true)
	return core.Of(l), err
}

// Law is Dist for a view that has no machine.
func Law[T any](d dist.Distribution[T]) (view.Law, error) {
	if err := check(d); err != nil {
		return nil, err
	} else if m, is := memberOf(d); is {
		return &law{member: m}, nil
	}
	other, err := lawOf(d, true)
	return &law{other: other}, err
}

// FormOf returns that of a distribution which Dist gives as a *core.Dist.
func FormOf[T any](d dist.Distribution[T]) *builtin.Form {
	m, _ := memberOf(d)
	return m.Form()
}

func memberOf[D any](d D) (_ builtin.Member, is bool) {
	switch d := any(d).(type) {
	case dist.Real:
		return builtin.Member(d), true
	case dist.Bool:
		return builtin.Member(d), true
	case dist.Int:
		return builtin.Member(d), true
	case dist.Count:
		return builtin.Member(d), true
	}
	return builtin.Member{}, false
}

func check(d any) error {
	if d == nil {
		return errors.New("the distribution is nil")
	} else if checked, is := d.(dist.Checked); is {
		return checked.Err()
	}
	return nil
}

// lawOf is for a valid distribution that is not a family's. A law that is kept has its own copy of a user's slices and maps.
func lawOf[T any](d dist.Distribution[T], kept bool) (core.Law, error) {
	switch d := any(d).(type) {
	case dist.Index:
		return new(builtin.Places(d)), nil
	case dist.Vector:
		of, err := builtin.Vector(d).Of()
		return &vector{of}, err
	case dist.Choice[T]:
		kept = false
	}
	if kept {
		d = native.Copy(d)
	}
	if finite, is := d.(dist.Finite[T]); is {
		return newListed(finite)
	} else if continuous, is := d.(dist.Continuous); is {
		return newBounded(continuous)
	}
	return &custom[T]{d: d}, nil
}

// hasIdentity reports whether two values of equal structure may still be told apart.
func hasIdentity[T any]() bool {
	kind := reflect.TypeFor[T]().Kind()
	return kind == reflect.Pointer || kind == reflect.Func || kind == reflect.Chan || kind == reflect.Interface
}

func holdsFunction[T any]() bool { return reaches(reflect.TypeFor[T](), map[reflect.Type]bool{}) }

func reaches(t reflect.Type, met map[reflect.Type]bool) bool {
	if met[t] {
		return false
	}
	switch met[t] = true; t.Kind() {
	case reflect.Func, reflect.Chan:
		return true
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return reaches(t.Elem(), met)
	case reflect.Struct:
		for field := range t.Fields() {
			if reaches(field.Type, met) {
				return true
			}
		}
	}
	return false
}

// bits is the law of a Source's draw. It is scored as a density on the unit interval would be.
type bits struct{}

func (bits) Kind() string                    { return "distribution" }
func (bits) Digest(core.Machine) core.Digest { return core.TextDigest("bits") }

func (bits) Draw(_ core.Machine, r *rand.Rand) core.Value {
	return core.Real(float64(r.Uint64() >> 11))
}

func (bits) Score(_ core.Machine, v core.Value) core.Value {
	return core.Real(logOf(v.IsNumber() && v.Number >= 0 && v.Number < 1<<53 && v.Number == math.Trunc(v.Number)))
}

// vector is the law of a dist.Vector. Its values are lists.
type vector struct{ of builtin.Multivariate }

func (*vector) Kind() string                      { return "distribution" }
func (d *vector) Digest(core.Machine) core.Digest { return native.Digest(d.of) }
func (d *vector) Dimension() int                  { return d.of.Dimension() }

func (d *vector) Draw(m core.Machine, r *rand.Rand) core.Value {
	return listOf(m, builtin.Reals(d.of.Sample(r)))
}

func (d *vector) Score(m core.Machine, v core.Value) core.Value {
	x := elements(m, v)
	for i := range x {
		if !x[i].IsNumber() {
			return core.Never()
		}
	}
	return d.of.LogDensity(arithmetic(m), x)
}

func (d *vector) Coordinates(m core.Machine, v core.Value, point []float64) []float64 {
	return d.of.Unconstrain(elements(m, v), point)
}

func (d *vector) Constrain(m core.Machine, point []core.Value) (v, logJacobian core.Value) {
	x, logJacobian := d.of.At(arithmetic(m), point)
	return listOf(m, x), logJacobian
}

func (d *vector) Joint() (factors.Joint, [][]core.Value) { return d.of.Joint() }

func (d *vector) Value(m core.Machine, x []core.Value) core.Value { return listOf(m, x) }

func arithmetic(m core.Machine) builtin.Arithmetic {
	if m == nil {
		return builtin.Plain{}
	}
	return m
}

func elements(m core.Machine, v core.Value) []core.Value {
	if list, is := v.Object.(*core.List); is && m == nil {
		return list.Items
	}
	return core.Elements(m, v)
}

func listOf(m core.Machine, items []core.Value) core.Value {
	list := &core.List{Items: items}
	if m != nil {
		list.Owner = m.Owner()
	}
	return core.Of(list)
}
