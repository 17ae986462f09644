package trace

import (
	"cmp"
	"errors"

	"github.com/hunch/hunch/internal/core"
)

// Reader gives a proposal or a map the choices of a trace, for the length of one call. To read a choice that is not
// there, or as the wrong type, gives a zero and makes the move fail with an error that says so.
type Reader struct {
	trace *Trace
	err   error

	nudged int // one more than the place of a choice whose value is taken to be this
	value  float64
}

// Read returns the value of a choice.
func Read[T any](r *Reader, name string) (value T) {
	if r == nil || r.trace == nil {
		return value
	}
	var err error
	switch place := r.trace.find(name); {
	case place < 0:
		err = noChoice(name, r.trace.names)
	case place+1 == r.nudged:
		value, err = decode[T](name, core.Real(r.value))
	default:
		value, err = decode[T](name, r.trace.values[place])
	}
	r.err = cmp.Or(r.err, err)
	return value
}

// Has reports whether there is a choice.
func (r *Reader) Has(name string) bool { return r != nil && r.trace.Has(name) }

// Float is [Read] for a number.
func (r *Reader) Float(name string) float64 { return Read[float64](r, name) }

// Int is [Read] for a whole number.
func (r *Reader) Int(name string) int { return Read[int](r, name) }

// Bool is [Read] for a Boolean.
func (r *Reader) Bool(name string) bool { return Read[bool](r, name) }

// Writer takes the choices that a map makes.
type Writer struct {
	written assignment
}

// Set gives a choice its value, in place of any that it was given before.
func (w *Writer) Set(name string, value any) {
	if w == nil {
		return
	} else if place := w.written.find(name); place >= 0 {
		w.written.values[place] = encode(value)
	} else {
		w.written.add(name, encode(value))
	}
}

var errNilFunction = errors.New("the function is nil")
