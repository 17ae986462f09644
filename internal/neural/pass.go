package neural

import (
	"math"
	"math/rand/v2"
)

// Plan lays out the weights of a network in one vector. It holds none of them, so a network's size is known before
// anything is allocated.
type Plan struct {
	Size   int
	blocks []Block
}

// Block is the place of a matrix among the weights.
type Block struct {
	offset, rows, columns int
	spread                float64
}

// Block adds a matrix, whose elements start with some standard deviation.
func (p *Plan) Block(rows, columns int, spread float64) Block {
	b := Block{p.Size, rows, columns, spread}
	p.Size, p.blocks = p.Size+rows*columns, append(p.blocks, b)
	return b
}

// Start returns random weights.
func (p *Plan) Start(r *rand.Rand) []float64 {
	weights := make([]float64, p.Size)
	for _, b := range p.blocks {
		for i := range b.rows * b.columns {
			weights[b.offset+i] = b.spread * r.NormFloat64()
		}
	}
	return weights
}

// In views the block in some weights, or in their gradient.
func (b Block) In(weights []float64) Matrix { return Over(weights[b.offset:], b.rows, b.columns) }

// Pass takes a batch through a network, and back. Each row of a matrix is one case.
type Pass struct {
	Weights  []float64
	Gradient []float64 // which the backward passes add to
	memory   []float64
	used     int
}

// Back is the backward pass of a layer. It takes the gradient of the output, which it may change, and gives the input's.
type Back func(Matrix) Matrix

// Reset frees the matrices of the last batch.
func (p *Pass) Reset() {
	if p.used > len(p.memory) {
		p.memory = make([]float64, p.used+p.used/4)
	}
	p.used = 0
}

// Zeros returns a matrix that lasts until the next Reset.
func (p *Pass) Zeros(rows, columns int) Matrix {
	from := p.used
	if p.used += rows * columns; p.used > len(p.memory) {
		return Zeros(rows, columns)
	}
	clear(p.memory[from:p.used])
	return Over(p.memory[from:], rows, columns)
}

// Layer is a function of a batch.
type Layer interface {
	Forward(p *Pass, x Matrix) (Matrix, Back)
}

// Stack applies layers in turn.
type Stack []Layer

// Forward implements Layer.
func (s Stack) Forward(p *Pass, x Matrix) (Matrix, Back) {
	backs := make([]Back, len(s))
	for i, layer := range s {
		x, backs[len(s)-1-i] = layer.Forward(p, x)
	}
	return x, func(d Matrix) Matrix {
		for _, back := range backs {
			d = back(d)
		}
		return d
	}
}

// Dense is x·W + b.
type Dense struct {
	weights, bias Block
	// First spares the gradient of the input, which is data.
	First bool
}

// Dense adds a layer. A gain of 1 keeps the scale of the input.
func (p *Plan) Dense(in, out int, gain float64) Dense {
	return Dense{weights: p.Block(in, out, gain/math.Sqrt(float64(max(in, 1)))), bias: p.Block(1, out, 0)}
}

// Apply puts the output in y.
func (l Dense) Apply(weights []float64, x, y Matrix) {
	bias := l.bias.In(weights).Values
	for i := range y.Rows {
		copy(y.Row(i), bias)
	}
	AddProduct(y, x, l.weights.In(weights))
}

// Forward implements Layer.
func (l Dense) Forward(p *Pass, x Matrix) (Matrix, Back) {
	y := p.Zeros(x.Rows, l.weights.columns)
	l.Apply(p.Weights, x, y)
	return y, func(dy Matrix) (dx Matrix) {
		AddProduct(l.weights.In(p.Gradient), x.T(), dy)
		AddProduct(l.bias.In(p.Gradient), Matrix{Rows: 1, Columns: dy.Rows, Values: []float64{1}}, dy)
		if !l.First {
			dx = p.Zeros(x.Rows, x.Columns)
			AddProduct(dx, dy, l.weights.In(p.Weights).T())
		}
		return dx
	}
}

// Rectifier shrinks the negative numbers to a tenth, in place.
type Rectifier struct{}

// Forward implements Layer.
func (Rectifier) Forward(_ *Pass, x Matrix) (Matrix, Back) {
	rectify(x, x)
	return x, func(d Matrix) Matrix {
		rectify(d, x)
		return d
	}
}

func rectify(x, signs Matrix) {
	slopes := [2]float64{1, 0.1} // a branch would be mispredicted half the time
	for i := range x.Rows {
		row := x.Row(i)
		for k, sign := range signs.Row(i)[:len(row)] {
			row[k] *= slopes[math.Float64bits(sign)>>63]
		}
	}
}
