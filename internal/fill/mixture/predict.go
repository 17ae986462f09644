package mixture

import (
	"context"

	"github.com/hunch/hunch/internal/parallel"
)

// reading is what the model makes of one row.
type reading struct {
	guesses []Guess
	odd     oddity // the most surprising of its given cells
}

// read predicts some rows, in batches whose generated quantities take bounded memory.
func (f *fitter) read(ctx context.Context, p *program, points [][]float64, classes int, sights []sight) ([]reading, error) {
	const mostValues = 4 << 20
	perRow := len(points) * (classes*(1+len(f.measures)) + len(f.measures) + mostCommon*len(f.nominals)/2)
	size := max(mostValues/perRow, 64)
	readings := make([]reading, len(sights))
	err := parallel.Each((len(sights)+size-1)/size, f.Threads, func(_, job int) error {
		batch := sights[job*size : min((job+1)*size, len(sights))]
		b, err := p.bind(ctx, f.inputs(batch, 0, true))
		if err != nil {
			return err
		}
		out, err := b.generate(ctx, points)
		if err != nil {
			return err
		}
		f.readBatch(b.in, out, batch, readings[job*size:])
		return nil
	})
	return readings, err
}

func (f *fitter) readBatch(in *inputs, out *outputs, sights []sight, readings []reading) {
	var parts normals
	for i, s := range sights {
		r := &readings[i]
		r.odd = f.oddCell(in, out, i, s.row, 1)
		for d, m := range f.measures {
			if gap := int(in.Gap[i][d]); gap > 0 {
				parts = out.partsOf(i, gap-1, parts[:0])
				g := m.guess(s.row, parts)
				g.Row, g.Column = s.row, m.column
				r.guesses = append(r.guesses, g)
			}
		}
	}
	var offers []offer
	for o, label := range in.offered {
		i, c := in.OfferRow[o]-1, in.OfferColumn[o]-1
		n := f.nominals[c]
		offers = append(offers, offer{label, out.mean(out.offerChance, o) * n.part(label)})
		if o+1 == in.Offers || in.OfferRow[o+1] != i+1 || in.OfferColumn[o+1] != c+1 {
			g := n.guess(offers)
			g.Row, g.Column = sights[i].row, n.column
			readings[i].guesses, offers = append(readings[i].guesses, g), offers[:0]
		}
	}
}

// partsOf appends an empty cell's predictive distribution: a normal for each class that its row may be in, at each point.
func (o *outputs) partsOf(row, gap int, parts normals) normals {
	for k := range o.classes {
		for point := range o.points {
			if weight := o.membership.at(row*o.classes+k, point); weight > 0.01/float64(o.classes) {
				parts = append(parts, normal{weight, o.gapMean.at(gap*o.classes+k, point), o.gapSD.at(gap*o.classes+k, point)})
			}
		}
	}
	return parts
}
