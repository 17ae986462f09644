package elements

import (
	"math"
	"reflect"
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/lang/native"
)

const (
	maxCases    = 512    // of a Chain that becomes branches
	maxSettings = 16_384 // of the arguments of a term whose values are listed
)

// supportOf lists all the values that a term may have, and perhaps others. It returns none if it cannot.
func (r *resolver) supportOf(t *term) []core.Value {
	if t.support == nil {
		var keys core.Numbering
		t.support = []core.Value{}
		for _, v := range r.values(t) {
			if _, added := keys.Add(native.Key(v)); added {
				t.support = append(t.support, v)
			}
		}
	}
	return t.support
}

func (r *resolver) values(t *term) []core.Value {
	switch {
	case t.Operation == Constant:
		return []core.Value{t.Value()}
	case t.Type().Kind() == reflect.Bool:
		return []core.Value{core.Bool(false), core.Bool(true)}
	case t.Operation == If:
		return r.union(t.args[1:])
	case t.Operation == alias:
		return r.union(t.args)
	case t.Operation == At && t.args[0].Operation == List:
		return r.union(t.args[0].args)
	case t.Operation == At && t.args[0].Operation == Repeat:
		return r.union(t.args[0].args[1:])
	case t.Operation == At:
		return r.forEach(t.args[:1], func(list []core.Value) []core.Value { return native.Parts(list[0]) })
	case t.Operation == Draw:
		return r.outcomes(t)
	case t.Operation == Arith:
		return r.forEach(t.args, func(a []core.Value) []core.Value {
			return []core.Value{core.Real(expr.Eval(t.Op, a[0].Number, core.Args(a).At(1).Number, 0))}
		})
	case t.Operation == List:
		return r.forEach(t.args, func(items []core.Value) []core.Value {
			return []core.Value{native.Clone(core.Of(&core.List{Items: items}), 0)}
		})
	case t.Operation == Apply:
		return r.forEach(t.args, func(args []core.Value) (results []core.Value) {
			if Guard(func() {
				results = append(results, t.Function().Call(&r.converter, args), t.Function().Call(&r.converter, args))
			}) != nil || native.Key(results[0]) != native.Key(results[1]) {
				return nil // or it makes new elements each time
			}
			return results[:1]
		})
	}
	return nil
}

func (r *resolver) union(terms []*term) (all []core.Value) {
	for _, t := range terms {
		values := r.supportOf(t)
		if len(values) == 0 {
			return nil
		}
		all = append(all, values...)
	}
	return all
}

// forEach joins what a function gives for each setting of some terms, unless it gives nothing for one.
func (r *resolver) forEach(terms []*term, of func([]core.Value) []core.Value) (all []core.Value) {
	settings := 1
	for _, t := range terms {
		if settings *= len(r.supportOf(t)); settings == 0 || settings > maxSettings {
			return nil
		}
	}
	setting := make([]core.Value, len(terms))
	for number := range settings {
		if r.spent() != nil {
			return nil
		}
		for i, t := range terms {
			setting[i], number = t.support[number%len(t.support)], number/len(t.support)
		}
		values := of(setting)
		if all = append(all, values...); len(values) == 0 || len(all) > maxSettings {
			return nil
		}
	}
	return all
}

func (r *resolver) outcomes(t *term) []core.Value {
	switch source := t.args[0]; {
	case !t.Discrete:
		return nil
	case t.Form != nil:
		params := slices.Clone(t.args)
		for i, param := range params {
			if len(r.supportOf(param)) == 0 { // the ends may not depend on it
				params[i] = r.newTerm(Number(math.NaN(), param.Type()))
			}
		}
		return r.forEach(params, func(p []core.Value) []core.Value {
			return wholeNumbers(t.Form.With(p[0].Number, core.Args(p).At(1).Number, core.Args(p).At(2).Number).Ends())
		})
	case source.Operation == Builtin: // a place among some weights
		return wholeNumbers(0, float64(lengthOf(source.args[0])-1))
	case source.Operation == Apply:
		return r.forEach(source.args, func(args []core.Value) (values []core.Value) {
			_ = Guard(func() { values = listLaw(source.Function().Call(&r.converter, args)) }) // a run may meet the panic again
			return values
		})
	}
	return nil
}

func listLaw(distribution core.Value) (values []core.Value) {
	if law, finite := distribution.Object.(core.Finite); finite && law.Len(nil) <= maxSettings {
		for i := range law.Len(nil) {
			value, _ := law.At(nil, i)
			values = append(values, value)
		}
	}
	return values
}

// lengthOf is that of a list, or 0 if it is not known.
func lengthOf(list *term) int {
	switch list.Operation {
	case Constant, Draw, Input:
		return len(native.Parts(list.Value()))
	case List:
		return len(list.args)
	}
	return 0
}

func wholeNumbers(lo, hi float64) (values []core.Value) {
	for x := lo; x <= hi && hi-lo < maxSettings; x++ {
		values = append(values, core.Real(x))
	}
	return values
}
