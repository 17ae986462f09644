package trace

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/native"
)

func decode[T any](name string, v core.Value) (T, error) {
	x, err := native.Decode[T](&native.Converter{}, v)
	if err != nil {
		return x, fmt.Errorf("%q: %w", name, err)
	}
	return x, nil
}

func encode(x any) core.Value {
	switch x := x.(type) {
	case float64:
		return core.Real(x)
	case int:
		return native.Encode(&native.Converter{}, x)
	case core.Value:
		return x
	case map[string]any: // as Choices gives a record
		record := core.NewRecord(core.NewKeys(slices.Sorted(maps.Keys(x))...), 0)
		for i, name := range record.Keys.Names {
			record.Items[i] = encode(x[name])
		}
		return core.Of(record)
	case []any:
		list := core.NewList(len(x), 0)
		for i, item := range x {
			list.Items[i] = encode(item)
		}
		return core.Of(list)
	}
	return new(native.Converter).EncodeAny(x, nil)
}

func equal(a, b core.Value) bool { return alike(a, b, 0) }

// alike compares two values by their structure.
func alike(a, b core.Value, tolerance float64) bool {
	if a.Scalar || b.Scalar {
		return a.Scalar && b.Scalar && a.IsNumber() == b.IsNumber() && near(a.Number, b.Number, tolerance)
	} else if a.Object == b.Object {
		return true
	}
	switch x := a.Object.(type) {
	case core.Foreign:
		y, is := b.Object.(core.Foreign)
		return is && x.Digest() == y.Digest()
	case *core.Record:
		y, is := b.Object.(*core.Record)
		return is && len(x.Items) == len(y.Items) && !slices.ContainsFunc(x.Keys.Names, func(key string) bool { return !alike(x.Get(key), y.Get(key), tolerance) })
	}
	xs, ys := core.Elements(core.Detached{}, a), core.Elements(core.Detached{}, b)
	return (len(xs) > 0 || isEmptyList(a) && isEmptyList(b)) && slices.EqualFunc(xs, ys, func(x, y core.Value) bool { return alike(x, y, tolerance) })
}

func isEmptyList(v core.Value) bool {
	list, is := v.Object.(*core.List)
	return is && len(list.Items) == 0 || v.Object == core.Empty{}
}

// catch, when deferred, turns a panic into an error that names its place.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = native.NewPlaces("trace").Panicked(cause)
	}
}
