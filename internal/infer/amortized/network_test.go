package amortized

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/hunch/hunch/internal/neural"
	"github.com/hunch/hunch/internal/view"
)

func TestTheGradientAgreesWithFiniteDifferences(t *testing.T) {
	r, unit := newRandom(1, 1), []scaling{{0.5, 2}}
	g := &Guide{header: header{
		Inputs: []input{
			{Encoder: dense, Rows: 1, Columns: 3, Scales: unit}, {Encoder: convolutional, Rows: 18, Columns: 17, Scales: unit},
			{Encoder: recurrent, Columns: 2, Scales: unit}, {Encoder: pooled, Columns: 1, Scales: unit},
		},
		Sites: []*site{
			{siteKey: siteKey{"c", classes, 0}, Classes: []atom{{Number: 1}, {Number: 2}}}, {siteKey: siteKey{"n", whole, 0}, Scale: unit[0]},
			{siteKey: siteKey{"x", continuous, 0}, Scale: unit[0]}, {siteKey: siteKey{"x", continuous, 1}, Scale: unit[0]},
		},
	}}
	g.build()
	options := []option{{view.Outcome{Score: -1}, atom{Number: 1}}, {view.Outcome{Score: -2}, atom{Number: 2}}, {view.Outcome{Score: -1}, atom{Number: 9}}}
	choices := []choice{{name: "x", form: continuous, point: []float64{0.3, -2}}, {name: "c", form: classes, options: options, chosen: 1}, {name: "n", form: whole, point: []float64{4}}}
	inputs, runs := make([][][]atom, 4), make([][]step, 3)
	for i := range runs {
		for k := range choices[:i+1] {
			runs[i] = g.appendSteps(runs[i], &choices[k])
		}
		for k, size := range []int{3, 18 * 17, 4 * i, 3 - i} {
			atoms := make([]atom, size)
			for n := range atoms {
				atoms[n].Number = r.NormFloat64()
			}
			inputs[k] = append(inputs[k], atoms)
		}
	}
	weights := g.Start(r)
	for i := range weights { // which moves the biases off the rectifier's corner
		weights[i] += 0.01 * r.NormFloat64()
	}
	p, scratch := &neural.Pass{Weights: weights, Gradient: make([]float64, g.Size)}, &neural.Pass{Gradient: make([]float64, g.Size)}
	g.learn(p, inputs, runs)
	for from := 0; from < g.Size; from += 4000 {
		const h = 1e-7
		direction := make([]float64, g.Size)
		for i := from; i < min(from+4000, g.Size); i++ {
			direction[i] = r.NormFloat64()
		}
		at := func(step float64) float64 {
			scratch.Reset()
			scratch.Weights = floats.AddScaledTo(make([]float64, g.Size), weights, step, direction)
			return floats.Sum(g.learn(scratch, inputs, runs))
		}
		if got, want := floats.Dot(p.Gradient, direction), (at(-h)-at(h))/(2*h); !(math.Abs(got-want) < 1e-6+1e-4*math.Abs(want)) {
			t.Errorf("from weight %d: got %v, want %v", from, got, want)
		}
	}
}
