package elements

import (
	"fmt"
	"strconv"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/lang/native"
)

// arrays holds the inputs of a Density, in row-major order, by their names.
type arrays map[string][]float64

// Read implements core.Data.
func (a arrays) Read(name string, _ expr.Type, _ []int) ([]float64, error) {
	numbers, found := a[name]
	if !found {
		return nil, fmt.Errorf("there is no input %s", name)
	}
	return numbers, nil
}

// column is where an input comes from: some numbers, or the values of some evidence, or else the whole of one value.
type column struct {
	numbers  []float64
	width    int // of each row of the numbers, if they are a matrix
	evidence []int32
	whole    int32
}

// array returns nil numbers for a value that is not rectangular.
func (c column) array(evidence []Evidence, rank int) (numbers []float64, dims []int) {
	switch {
	case c.width > 0:
		return c.numbers, []int{len(c.numbers) / c.width, c.width}
	case c.numbers != nil:
		return c.numbers, []int{len(c.numbers)}
	case c.evidence == nil:
		return arrayOf(evidence[c.whole].Value, rank)
	}
	numbers = make([]float64, len(c.evidence))
	for row, i := range c.evidence {
		if !evidence[i].Value.Scalar {
			return nil, nil
		}
		numbers[row] = evidence[i].Value.Number
	}
	return numbers, []int{len(numbers)}
}

// Data returns the inputs for some evidence, or nil if one of them is not rectangular.
func (d *Density) Data(evidence []Evidence) core.Data {
	data := arrays{}
	for i, t := range d.inputs {
		var dims []int
		name := strconv.Itoa(i)
		if _, rank := t.leaf(); t.Operation == Input {
			data[name], dims = d.columns[t.set].array(evidence, rank)
		} else {
			data[name], dims = arrayOf(t.Value(), rank)
		}
		if data[name] == nil {
			return nil
		}
		for axis, size := range dims {
			data[name+"."+strconv.Itoa(axis)] = []float64{float64(size)}
		}
	}
	return data
}

func arrayOf(v core.Value, rank int) (numbers []float64, dims []int) {
	dims, size, first := make([]int, rank), 1, v
	for axis := range dims {
		dims[axis], first = len(native.Parts(first)), core.Args(native.Parts(first)).At(0)
		size *= dims[axis]
	}
	return flatten(make([]float64, 0, min(size, core.MaxItems)), v, dims), dims
}

func flatten(numbers []float64, v core.Value, dims []int) []float64 {
	if len(dims) == 0 && v.Scalar {
		return append(numbers, v.Number)
	} else if len(dims) == 0 || len(native.Parts(v)) != dims[0] {
		return nil
	}
	for _, item := range native.Parts(v) {
		if numbers = flatten(numbers, item, dims[1:]); numbers == nil {
			break
		}
	}
	return numbers
}
