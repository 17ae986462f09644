package neural

import "math"

// Grid is the shape of an image. A row of a batch holds its pixels row by row, each with all its channels.
type Grid struct{ Height, Width, Channels int }

// Size is the number of values.
func (g Grid) Size() int { return g.Height * g.Width * g.Channels }

// Convolution applies one dense layer to a square about every second pixel. Beyond the edges are zeros.
type Convolution struct {
	Dense
	In, Out Grid
	side    int
}

// Convolution adds a layer whose squares have some side.
func (p *Plan) Convolution(in Grid, side, channels int) Convolution {
	return Convolution{p.Dense(side*side*in.Channels, channels, math.Sqrt2), in, Grid{(in.Height + 1) / 2, (in.Width + 1) / 2, channels}, side}
}

// Forward implements Layer. It lays the squares out as rows, so that the work is one product.
func (l Convolution) Forward(p *Pass, x Matrix) (Matrix, Back) {
	places := l.Out.Height * l.Out.Width
	squares := p.Zeros(x.Rows*places, l.weights.rows)
	l.pair(x, squares, false)
	y, back := l.Dense.Forward(p, squares)
	return Over(y.Values, x.Rows, l.Out.Size()), func(dy Matrix) (dx Matrix) {
		if d := back(Over(dy.Values, y.Rows, y.Columns)); !l.First {
			dx = p.Zeros(x.Rows, x.Columns)
			l.pair(dx, d, true)
		}
		return dx
	}
}

// pair copies the images to the squares or, backwards, adds the squares to the images.
func (l Convolution) pair(images, squares Matrix, backwards bool) {
	channels, margin, row := l.In.Channels, (l.side-1)/2, 0
	for i := range images.Rows {
		image := images.Row(i)
		for top := -margin; top+margin < l.In.Height; top += 2 {
			for left := -margin; left+margin < l.In.Width; left += 2 {
				square, from := squares.Row(row), max(left, 0)
				n := (min(left+l.side, l.In.Width) - from) * channels
				for y := max(top, 0); y < min(top+l.side, l.In.Height); y++ {
					pixels, part := image[(y*l.In.Width+from)*channels:][:n], square[((y-top)*l.side+from-left)*channels:][:n]
					if !backwards {
						copy(part, pixels)
						continue
					}
					for k, d := range part {
						pixels[k] += d
					}
				}
				row++
			}
		}
	}
}
