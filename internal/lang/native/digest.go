package native

import (
	"cmp"
	"maps"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/hunch/hunch/internal/core"
)

// Digest is equal for Go values of equal structure. Pointers are followed, the order of a map does not count, and
// nil is the same as empty. Functions, channels and tasks count by which one they are.
func Digest[T any](v T) core.Digest { return digestOf(reflect.ValueOf(&v).Elem()) }

// Equal reports whether two Go values have the same Digest.
func Equal[T any](a, b T) bool { return Digest(a) == Digest(b) }

func digestOf(v reflect.Value) core.Digest { return new(digester).value(v) }

type digester struct {
	loose bool                      // see Shape
	met   map[reference]core.Digest // of each pointer and map; while it is being followed, of its number
}

type reference struct {
	to unsafe.Pointer
	of reflect.Type
}

func word(tag reflect.Kind, w uint64) core.Digest {
	return core.Digest{A: uint64(tag), B: ^uint64(tag)}.With(core.Digest{A: w, B: w})
}

func float(x float64) core.Digest {
	if math.IsNaN(x) {
		return word(reflect.Float64, math.MaxUint64)
	}
	return word(reflect.Float64, math.Float64bits(x+0)) // −0 + 0 is 0
}

func (d *digester) value(v reflect.Value) core.Digest {
	digest := word(v.Kind(), 0)
	switch kind := v.Kind(); {
	case kind == reflect.Bool && v.Bool():
		return word(kind, 1)
	case v.CanInt():
		return word(kind, uint64(v.Int()))
	case v.CanUint():
		return word(kind, v.Uint())
	case v.CanFloat():
		return float(v.Float())
	case v.CanComplex():
		return float(real(v.Complex())).With(float(imag(v.Complex())))
	case kind == reflect.String:
		return core.TextDigest(v.String())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			digest = digest.With(d.value(Field(v, i)))
		}
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range v.Len() {
			digest = digest.With(d.value(v.Index(i)))
		}
		return digest.With(word(kind, uint64(v.Len())))
	case kind == reflect.Bool || v.IsNil() || kind == reflect.Map && v.Len() == 0:
	case kind == reflect.Interface:
		t := v.Elem().Type()
		return core.TextDigest(t.PkgPath() + t.String()).With(d.value(addressable(v.Elem())))
	case kind == reflect.Map || kind == reflect.Pointer && !v.Type().Implements(reflect.TypeFor[core.Task]()):
		return d.follow(v)
	case !d.loose: // a function's own pointer, which tells its closures apart, is not the one that reflect gives
		return word(kind, uint64(*(*uintptr)(v.Addr().UnsafePointer())))
	}
	return digest
}

// follow takes the digest of what a pointer or a map holds, once however often that is shared.
func (d *digester) follow(v reflect.Value) core.Digest {
	at := reference{v.UnsafePointer(), v.Type()}
	if digest, met := d.met[at]; met {
		return digest
	} else if d.met == nil {
		d.met = map[reference]core.Digest{}
	}
	d.met[at] = word(reflect.Invalid, uint64(len(d.met)))
	var digest core.Digest
	if v.Kind() == reflect.Pointer {
		digest = d.value(v.Elem())
	} else {
		digest = d.entries(v)
	}
	d.met[at] = word(v.Kind(), 1).With(digest)
	return d.met[at]
}

// entries takes the items in the order of their keys' digests, so that a cycle is numbered alike each time.
func (d *digester) entries(v reflect.Value) (digest core.Digest) {
	type entry struct {
		key  core.Digest
		item reflect.Value
	}
	entries := make([]entry, 0, v.Len())
	for key, item := range v.Seq2() {
		keys := digester{loose: d.loose}
		if kind := key.Kind(); kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Struct || kind == reflect.Array {
			keys.met = maps.Clone(d.met) // a key may lead back to the map
		}
		entries = append(entries, entry{keys.value(addressable(key)), addressable(item)})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.key.A, b.key.A) })
	for _, e := range entries {
		digest = digest.Plus(e.key.With(d.value(e.item)))
	}
	return digest
}
