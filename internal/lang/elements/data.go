package elements

import (
	"fmt"
	"slices"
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
	return slices.Clone(numbers), nil
}

// Data returns the inputs for some evidence, or nil if one of them is not rectangular.
func (d *Density) Data(evidence []Evidence) core.Data {
	data, values := arrays{}, d.rolled.values(evidence)
	for i, t := range d.inputs {
		name, v := strconv.Itoa(i), t.Value
		if t.Operation == Input {
			v = values[t.set]
		}
		_, rank := t.leaf()
		dims, size, first := make([]int, rank), 1, v
		for axis := range dims {
			dims[axis], first = len(native.Parts(first)), core.Args(native.Parts(first)).At(0)
			data[name+"."+strconv.Itoa(axis)], size = []float64{float64(dims[axis])}, size*dims[axis]
		}
		if data[name] = flatten(make([]float64, 0, min(size, core.MaxItems)), v, dims); data[name] == nil {
			return nil
		}
	}
	return data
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
