package function

import (
	"reflect"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/native"
	"github.com/hunch/hunch/internal/lang/script"
	"github.com/hunch/hunch/internal/source"
	"github.com/hunch/hunch/internal/view"
)

// Notation names this one.
const Notation = "Go function"

// Model is a function, with no data yet.
type Model struct {
	places *native.Places
	origin native.Site
	// bind gives the function its data, or is nil if it takes none.
	bind func(data core.Value) (func(*Run), error)
	f    func(*Run)
}

func newModel(written any) *Model {
	return &Model{places: native.NewPlaces("function"), origin: native.Site(reflect.ValueOf(written).Pointer() + 1)}
}

// New returns the model of a function. An error that has no line of its own is given that of the function as it was written.
func New[T any](written any, f func(*Run) T) *Model {
	m := newModel(written)
	m.f = func(r *Run) { Record(r, Returned, f(r)) }
	return m
}

// NewOf is New for a function that takes data.
func NewOf[D, T any](written any, f func(*Run, D) T) *Model {
	m := newModel(written)
	m.bind = func(document core.Value) (func(*Run), error) {
		if reflect.TypeFor[D]().Kind() == reflect.Struct {
			document = columnsOf(document)
		}
		data, err := native.Decode[D](&native.Converter{}, document)
		return func(r *Run) { Record(r, Returned, f(r, data)) }, err
	}
	return m
}

// columnsOf turns a table, which is a list of records, into a record of lists. It leaves any other value as it is.
func columnsOf(document core.Value) core.Value {
	rows, isList := document.Object.(*core.List)
	if !isList || len(rows.Items) == 0 {
		return document
	}
	var columns *core.Record
	for _, item := range rows.Items {
		row, isRecord := item.Object.(*core.Record)
		if !isRecord {
			return document
		} else if columns == nil {
			columns = core.NewRecord(row.Keys, 0)
			for i := range columns.Items {
				columns.Items[i] = core.Of(&core.List{})
			}
		}
		for i, name := range columns.Keys.Names {
			column := columns.Items[i].Object.(*core.List)
			column.Items = append(column.Items, row.Get(name))
		}
	}
	return core.Of(columns)
}

// File holds the places of the model's errors.
func (m *Model) File() *source.File { return m.places.File }

// Lower gives a program whose value is a *Bound.
func (m *Model) Lower(reading script.Reading) (*script.Lowered, error) {
	terms, at := newTerms(&reading), script.At(m.places.Pos(m.origin))
	var args []core.Expr
	if m.bind != nil {
		args = append(args, &core.Input{At: core.At(at)})
	}
	setup := at.Host("", func(machine core.Machine, args core.Args) core.Value {
		b := &Bound{m, terms, m.f}
		if m.bind != nil {
			if args[0].IsNil() {
				machine.Fail("the function takes data, but there are none")
			}
			var err error
			if b.f, err = m.bind(args[0]); err != nil {
				machine.Fail("the data do not fit the function: %v", err)
			}
		}
		return core.Of(b)
	}, args...)
	program := &core.Program{File: m.File(), Setup: setup, Dynamic: true}
	return &script.Lowered{Program: program, LooksLikeModel: true, ReadsData: m.bind != nil}, nil
}

// Bound is a model with its data and the terms of a question. It is a view.Generative, and view.Native.
type Bound struct {
	model *Model
	terms *terms
	f     func(*Run)
}

// Kind implements core.Object.
func (*Bound) Kind() string { return "function" }

func (b *Bound) newSession() *session {
	return &session{places: b.model.places, origin: b.model.origin, terms: b.terms.fresh()}
}

// NewRunner implements view.Generative. The runner is a *Direct.
func (b *Bound) NewRunner() view.Runner { return newDirect(b.newSession(), b.f) }
