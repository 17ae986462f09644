package neural

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestBackwardPassesAgreeWithFiniteDifferences(t *testing.T) {
	ragged := NewRagged([]int{2, 0, 5, 1, 5})
	for name, build := range map[string]func(*Plan) (_ Layer, rows, columns int){
		"dense": func(p *Plan) (Layer, int, int) { return Stack{p.Dense(5, 18, 1), Rectifier{}, p.Dense(18, 3, 1)}, 9, 5 },
		"convolutional": func(p *Plan) (Layer, int, int) {
			first := p.Convolution(Grid{5, 8, 2}, 4, 3)
			return Stack{first, Rectifier{}, p.Convolution(first.Out, 3, 2)}, 2, first.In.Size()
		},
		"recurrent": func(p *Plan) (Layer, int, int) {
			return Stack{p.Dense(3, 8, 1), p.Recurrent(4).Along(ragged), Pool{ragged}}, ragged.Rows(), 3
		},
	} {
		r, plan := rand.New(rand.NewPCG(5, 6)), &Plan{}
		layer, rows, columns := build(plan)
		p := &Pass{Weights: plan.Start(r), Gradient: make([]float64, plan.Size)}
		noise := func(n int) []float64 { return random(r, 1, n).Row(0) }
		x := Over(noise(rows*columns), rows, columns)
		y, back := layer.Forward(p, x)
		direction := noise(len(y.Values))
		dx := slices.Clone(back(Over(slices.Clone(direction), y.Rows, y.Columns)).Values)
		loss := func() float64 {
			p.Reset()
			y, _ := layer.Forward(p, x)
			return floats.Dot(y.Values, direction)
		}
		for _, pair := range [][2][]float64{{p.Weights, p.Gradient}, {x.Values, dx}} {
			for i, at := range pair[0] {
				const h = 1e-6
				pair[0][i] = at + h
				above := loss()
				pair[0][i] = at - h
				if want := (above - loss()) / (2 * h); !(math.Abs(pair[1][i]-want) < 1e-6) {
					t.Fatalf("%s: derivative %d of %d is %v, want %v", name, i, len(pair[0]), pair[1][i], want)
				}
				pair[0][i] = at
			}
		}
	}
}

func TestAConvolutionSumsTheSquareAboutEverySecondPixel(t *testing.T) {
	plan := &Plan{}
	layer := plan.Convolution(Grid{3, 3, 1}, 3, 1)
	y, _ := layer.Forward(&Pass{Weights: slices.Repeat([]float64{1}, plan.Size)}, Over([]float64{1, 2, 3, 4, 5, 6, 7, 8, 9}, 1, 9))
	if want := []float64{13, 17, 25, 29}; !slices.Equal(y.Values, want) {
		t.Errorf("got %v, want %v", y.Values, want)
	}
}
