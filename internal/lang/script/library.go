package script

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/source"
)

// Func is a function of a library that is written in Go.
type Func = func(m core.Machine, args core.Args) core.Value

// Primitive is a function of a library whose calls are lowered in place.
type Primitive struct {
	Arity int // as a value, and the most arguments that a call in place may have; −1 for any, if it is never a value
	Build func(at At, args []core.Expr) core.Expr
}

// Operation returns the primitive of a numeric operation.
func Operation(op expr.Op) Primitive {
	return Primitive{op.Arity(), func(at At, args []core.Expr) core.Expr {
		return at.Arith(op, []core.Expr{Arg(args, 0), Arg(args, 1)}[:op.Arity()]...)
	}}
}

// Library is the names that a notation's programs can use. Those that are written in the notation are lowered
// only when they are used.
type Library struct {
	Primitives map[string]Primitive
	Hosts      map[string]Func
	Manners    Manners
	Constants  map[string]core.Value
	Aliases    map[string]string
	// Lower gives the function that a definition's text defines.
	Lower func(name, text string) *core.Lambda

	// Places is nil unless the choices are to be named. If they are, a definition whose name has $named. before it takes
	// the place of the usual one.
	Places map[core.Expr]core.Place

	texts  map[string]string
	values map[string]core.Value
}

// Index adds the definitions in some files. Each begins in column 0, on a line of which nameOf gives its name.
func (l *Library) Index(files fs.FS, nameOf func(line string) string) {
	l.texts, l.values = map[string]string{}, map[string]core.Value{}
	paths, _ := fs.Glob(files, "library/*") // the files are embedded
	for _, path := range paths {
		bytes, _ := fs.ReadFile(files, path)
		text, name, from, at := string(bytes), "", 0, 0
		for line := range strings.Lines(text) {
			if next := nameOf(line); next != "" {
				name, from = next, at
			}
			at += len(line)
			l.texts[name] = text[from:at]
		}
	}
	delete(l.texts, "")
	for name := range l.Manners {
		if l.Hosts[name] == nil {
			panic("script: there is a manner for " + name + ", which is not a host")
		}
	}
}

// Resolve follows an alias.
func (l *Library) Resolve(name string) string {
	if other, found := l.Aliases[name]; found {
		return other
	}
	return name
}

// Has reports whether there is a name.
func (l *Library) Has(name string) bool {
	name = l.Resolve(name)
	_, constant := l.Constants[name]
	return constant || l.texts[name] != "" || l.Hosts[name] != nil || l.Primitives[name].Build != nil
}

// Used reports whether a program has named a function.
func (l *Library) Used(name string) bool { return l.values[name].Object != nil }

// Names lists the names, in order.
func (l *Library) Names() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(
		slices.Collect(maps.Keys(l.texts)), slices.Collect(maps.Keys(l.Hosts)), slices.Collect(maps.Keys(l.Primitives)),
		slices.Collect(maps.Keys(l.Constants)), slices.Collect(maps.Keys(l.Aliases))))))
}

// Value returns what a name stands for. It must be there.
func (l *Library) Value(name string) core.Value {
	name = l.Resolve(name)
	if constant, found := l.Constants[name]; found {
		return constant
	}
	if known, found := l.values[name]; found {
		return known
	}
	if call := l.Hosts[name]; call != nil {
		host := &core.Host{Name: strings.TrimPrefix(name, "method."), Call: call, Manner: l.Manners[name]}
		if name[0] == '$' { // the user never wrote that name
			host.Name = ""
		}
		l.values[name] = core.Of(host)
		return l.values[name]
	}
	lambda := &core.Lambda{Loose: true}
	l.values[name] = core.Of(&core.Closure{Lambda: lambda}) // first, since it may call itself
	if text := l.texts["$named."+name]; text != "" && l.Places != nil {
		*lambda = *l.Lower(name, text)
	} else if text := l.texts[name]; text != "" {
		*lambda = *l.Lower(name, text)
	} else {
		var args []core.Expr
		for i := range l.Primitives[name].Arity {
			lambda.Params = append(lambda.Params, &core.Var{})
			args = append(args, &core.Use{Var: lambda.Params[i]})
		}
		lambda.Body = l.Primitives[name].Build(0, args)
	}
	lambda.Name = name
	return l.values[name]
}

// Call lowers a call of a name.
func (l *Library) Call(at At, name string, args []core.Expr) core.Expr {
	if p := l.Primitives[l.Resolve(name)]; p.Build != nil && (p.Arity < 0 || len(args) <= p.Arity) {
		if built := p.Build(at, args); built != nil {
			return built
		}
	}
	return at.Call(Const(l.Value(name)), args...)
}

// Put notes where a value goes, and returns it.
func (l *Library) Put(e core.Expr, place core.Place) core.Expr {
	if l.Places != nil {
		l.Places[e] = place
	}
	return e
}

// Putting returns the primitive that gives its argument, and notes where that goes.
func (l *Library) Putting(within core.Within, fields ...string) Primitive {
	return Primitive{1, func(_ At, args []core.Expr) core.Expr {
		place := core.Place{Within: within}
		for _, field := range fields {
			place.Keys = append(place.Keys, Text(field))
		}
		return l.Put(args[0], place)
	}}
}

// Atoms reports whether a sequence holds nothing but numbers, Booleans and strings, of which equal ones are the same.
func Atoms(m core.Machine, args core.Args) core.Value {
	return core.Bool(!slices.ContainsFunc(core.Elements(m, args.At(0)), func(v core.Value) bool {
		_, isText := v.Object.(core.String)
		return !v.Scalar && !isText
	}))
}

// Unknown returns the failure at a name that means nothing. It waits until it is reached, as dead code is common.
func Unknown(at At, name string, known []string) core.Expr {
	message := name + " is not defined"
	if near := source.Nearest(name, slices.DeleteFunc(known, func(n string) bool { return n == name || n[0] == '$' })); near != "" {
		message += "; did you mean " + near + "?"
	}
	return at.Fail(message)
}
