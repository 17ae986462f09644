package ask

import (
	"github.com/hunch/hunch/internal/data"
	"github.com/hunch/hunch/internal/lang/stan"
	"github.com/hunch/hunch/internal/outline"
)

// eachConstant visits those among the data that a program has read, with their sizes.
func (m *Model) eachConstant(read []outline.Datum, visit func(c stan.Constant, dims []int)) {
	dims := map[string][]int{}
	for _, datum := range read {
		dims[datum.Name] = datum.Dims
	}
	for _, c := range m.constants() {
		visit(c, dims[c.Name])
	}
}

// constantsOf returns what a fit saves of the data that do not belong to its rows.
func (m *Model) constantsOf(b *bound) (all map[string]data.Constant) {
	all = map[string]data.Constant{}
	m.eachConstant(b.read, func(c stan.Constant, dims []int) { all[c.Name] = b.inputs.Constant(c.Name, dims) })
	return all
}

// compareConstants says how each differs from the fit's, if it does. A number of groups may, so it only tells the program of those.
func (p *predictor) compareConstants(m *Model) (changes map[string]string) {
	changes = map[string]string{}
	m.eachConstant(p.inputs.read, func(c stan.Constant, dims []int) {
		fitted, saved := p.fit.Scheme.Constants[c.Name]
		if !saved {
			return
		}
		if change := p.inputs.Change(c.Name, dims, fitted, c.Groups); !c.CountsGroups {
			changes[c.Name] = change
		} else if change != "" {
			p.forward.Resize(c.Name)
		}
	})
	return changes
}
