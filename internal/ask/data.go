package ask

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hunch/hunch/internal/data"
	"github.com/hunch/hunch/internal/source"
)

// Data holds files and Go values, which are parsed and checked when a model uses them.
type Data struct {
	parts    []part
	readTime time.Duration
}

// part is one file, or some Go values.
type part struct {
	file   *source.File // nil for Go values
	values map[string]any
	set    func() (*data.Set, error)
}

func partOf(file *source.File) part {
	return part{file: file, set: sync.OnceValues(func() (*data.Set, error) {
		if err := data.CheckName(file.Name); err != nil {
			return nil, err
		}
		return data.Parse(file)
	})}
}

func checkDataName(name string) error {
	if isUAIEvidence(name) {
		return nil
	}
	return data.CheckName(name)
}

// merged returns the variables of all the parts.
func (d Data) merged() (*data.Set, error) {
	sets := make([]*data.Set, len(d.parts))
	for i, p := range d.parts {
		var err error
		if sets[i], err = p.set(); err != nil {
			return nil, err
		}
	}
	return data.Merge(sets...), nil
}

// ReadData reads some files.
func ReadData(read func(string) (*source.File, error), paths []string) (Data, error) {
	start, d := time.Now(), Data{}
	for _, path := range paths {
		if err := checkDataName(path); err != nil {
			return Data{}, err
		}
		file, err := read(path)
		if err != nil {
			return Data{}, err
		}
		d.parts = append(d.parts, partOf(file))
	}
	d.readTime = time.Since(start)
	return d, nil
}

// ParseData is ReadData for the text of one file.
func ParseData(name, text string) (Data, error) {
	return Data{parts: []part{partOf(&source.File{Name: name, Text: text})}}, checkDataName(name)
}

// Values makes data from a copy of Go values: numbers, Booleans, and slices or arrays of them to any
// depth. A matrix is a slice of rows. A WebPPL program sees whatever encoding/json makes of them when it runs.
func Values(values map[string]any) Data {
	set := data.FromValues(values)
	p := part{set: func() (*data.Set, error) { return set, nil }, values: maps.Clone(values)}
	return Data{parts: []part{p}}
}

func (d Data) isEmpty() bool { return len(d.parts) == 0 }

// With returns the variables of both. Binding a variable that both give is an error.
func (d Data) With(other Data) Data {
	return Data{parts: slices.Concat(d.parts, other.parts), readTime: d.readTime + other.readTime}
}
