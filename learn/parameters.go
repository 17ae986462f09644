package learn

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/hunch/hunch/element"
	"github.com/hunch/hunch/internal/ask/typed"
	"github.com/hunch/hunch/internal/lang/native"
	"github.com/hunch/hunch/internal/special"
)

// Alike holds parameters that can be exchanged without changing the model, as the components of a mixture can. A learner
// relabels its draws, so that each place keeps one meaning. The order of the places means nothing.
type Alike[W any] []W

func (Alike[W]) exchangeable() {}

// inventory is what some parameters hold.
type inventory struct {
	elements []element.Term
	paths    []string         // of each element, as Go would write it
	alike    [][]element.Term // the groups of each Alike, inner ones first
}

func inventoryOf[W any](w W) (in inventory, err error) {
	if err = in.add(reflect.ValueOf(&w).Elem(), "Parameters", 0); err == nil && len(in.elements) == 0 {
		err = errors.New("the parameters hold no element; a model that has none to learn may give a Constant")
	}
	return in, err
}

// add needs an addressable value.
func (in *inventory) add(v reflect.Value, path string, depth int) error {
	switch kind := v.Kind(); {
	case depth == maxDepth:
		return errors.New("the parameters are nested too deeply, or hold themselves")
	case kind == reflect.Func || kind == reflect.Map || kind == reflect.Chan:
		return fmt.Errorf("the parameters hold a %v, in which no element can be found; use structs and slices", v.Type())
	case kind == reflect.Interface && !v.IsNil():
		held := reflect.New(v.Elem().Type()).Elem()
		held.Set(v.Elem())
		return in.add(held, path, depth+1)
	case kind == reflect.Struct && v.Type().PkgPath() == reflect.TypeFor[element.Model]().PkgPath():
		if term, is := reflect.TypeAssert[element.Term](v); is {
			in.elements, in.paths = append(in.elements, term), append(in.paths, path)
		}
		return nil
	}
	var groups []element.Term
	for i, part := range partsOf(v) {
		first, step := len(in.elements), ""
		if v.Kind() == reflect.Struct {
			part, step = native.Field(v, i), "."+v.Type().Field(i).Name
		} else if v.Kind() != reflect.Pointer {
			step = fmt.Sprintf("[%d]", i)
		}
		if err := in.add(part, path+step, depth+1); err != nil {
			return err
		}
		groups = append(groups, element.All(in.elements[first:]))
	}
	if _, is := reflect.TypeAssert[interface{ exchangeable() }](v); is && v.Kind() == reflect.Slice {
		in.alike = append(in.alike, groups)
	}
	return nil
}

// terms ask about the parameters, by their paths.
func (in *inventory) terms() []element.Term {
	terms := []element.Term{element.Only()}
	for i, e := range in.elements {
		terms = append(terms, e, element.Option(typed.Captioned(in.paths[i])))
	}
	return terms
}

// logLabellings is the log of the number of ways to label one mode.
func (in *inventory) logLabellings() (total float64) {
	for _, groups := range in.alike {
		total += special.Lgamma(float64(len(groups) + 1))
	}
	return total
}
