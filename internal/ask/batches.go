package ask

import (
	"slices"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/view"
)

// batchElements is the least number of elements that are predicted together. The summaries of so many stay in the cache.
const batchElements = 1024

// batch is the data of a prediction with only some of their rows. All batches are as long, so that one program serves, and the last
// overlaps the one before.
type batch struct {
	labels       core.Labelled
	whole        map[string]datum
	count        string         // the input that is the number of rows, or "" if they cannot be parted
	axes         map[string]int // along which each input has them
	rows         int            // of the whole
	first, width int
}

type datum struct {
	dims   []int
	values []float64
}

// recorder keeps what a program reads of its data.
type recorder struct {
	gappedData
	all map[string]datum
}

func (r recorder) Read(name string, elem expr.Type, dims []int) ([]float64, error) {
	values, err := r.gappedData.Read(name, elem, dims)
	r.all[name] = datum{slices.Clone(dims), values}
	return values, err
}

// firstBatch has no fewer elements than the parameters that all rows share, since each batch reads or draws all of those.
func (p *predictor) firstBatch(whole map[string]datum, parameters []view.Variable) *batch {
	shared := 0
	for _, v := range parameters {
		if !p.forward.HasRows(v.Name) {
			shared += v.Size()
		}
	}
	b, elements := &batch{labels: p.inputs, whole: whole}, 0
	b.count, b.axes = p.forward.RowCount()
	for _, outcome := range p.Outcomes {
		if axis, hasRows := b.axes[outcome.Name]; hasRows {
			b.rows, elements = outcome.Dims[axis], elements+len(outcome.Elements)
		}
	}
	batches := max(elements/max(batchElements, shared), 1)
	b.width = (b.rows + batches - 1) / batches
	return b
}

// next moves on, unless there are no more rows.
func (b *batch) next() bool {
	more := b.first+b.width < b.rows
	b.first = min(b.first+b.width, b.rows-b.width)
	return more
}

// Read implements core.Data.
func (b *batch) Read(name string, _ expr.Type, _ []int) ([]float64, error) {
	if name == b.count {
		return []float64{float64(b.width)}, nil
	}
	values := b.whole[name].values
	if _, hasRows := b.axes[name]; !hasRows {
		return values, nil
	}
	part := make([]float64, b.size(name))
	for i := range part {
		part[i] = values[b.offset(name, i)]
	}
	return part, nil
}

// Axes implements core.Labelled for the parameters.
func (b *batch) Axes(v *core.Variable) [][]string {
	if v.Role == core.Generated {
		return nil
	}
	return b.labels.Axes(v)
}

// size is the number of an input's elements in the batch.
func (b *batch) size(name string) int {
	if _, hasRows := b.axes[name]; hasRows {
		return len(b.whole[name].values) / max(b.rows, 1) * b.width
	}
	return len(b.whole[name].values)
}

// offset returns that in the whole of an input's element.
func (b *batch) offset(name string, inBatch int) int {
	axis, hasRows := b.axes[name]
	if !hasRows {
		return inBatch
	}
	inner := 1
	for _, n := range b.whole[name].dims[axis+1:] {
		inner *= n
	}
	run := b.width * inner
	return (inBatch/run*b.rows+b.first)*inner + inBatch%run
}
