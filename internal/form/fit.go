package form

import (
	"math"
	"math/rand/v2"
)

// Fit is an approximation to the posterior of a Form.
type Fit struct {
	// Draw sets a point to a draw. It is safe for concurrent use.
	Draw func(r *rand.Rand, point []float64)
	Mean []float64 // a point's expectation
	// SD has the standard deviation of each element that is an unbounded Real. It may be nil.
	SD          []float64
	LogEvidence float64 // an estimate or a bound; NaN if there is none
	Sweeps      int
	Fault       string // why it is not to be trusted, if it is not
}

// fewestMatched is the fewest draws that are worth correcting.
const fewestMatched = 20

// Drawer returns a function that gives each of so many draws, and is safe for concurrent use. The draws are
// corrected so that together they have the fit's own means, as nearly as the variables' domains allow.
func (fit *Fit) Drawer(f *Form, count int, seed uint64) func(i int, point []float64) {
	plain := func(i int, point []float64) { fit.Draw(rand.New(rand.NewPCG(seed, mix(seed, uint64(i)))), point) }
	if count < fewestMatched {
		return plain
	}
	var continuous []*Variable
	for i := range f.Variables {
		if v := &f.Variables[i]; v.Kind == Real || v.Kind == Simplex {
			continuous = append(continuous, v)
		}
	}
	// The errors of the draws have the mean shift, and the mean square stretch.
	point, shift, stretch := make([]float64, f.Size), make([]float64, f.Size), make([]float64, f.Size)
	for i := range count {
		plain(i, point)
		for _, v := range continuous {
			for k := v.First; k < v.First+v.Size; k++ {
				gap := point[k] - fit.Mean[k]
				shift[k], stretch[k] = shift[k]+gap/float64(count), stretch[k]+gap*gap/float64(count)
			}
		}
	}
	for k, mean := range shift { // a summary divides the squares by one less than the count
		if sd := math.Sqrt((stretch[k] - mean*mean) * float64(count) / float64(count-1)); fit.SD != nil && fit.SD[k] > 0 && sd > 0 {
			stretch[k] = fit.SD[k] / sd
		} else {
			stretch[k] = 1
		}
	}
	return func(i int, point []float64) {
		plain(i, point)
		for _, v := range continuous {
			total := 0.0
			for k := v.First; k < v.First+v.Size; k++ {
				if x := corrected(v, point[k], fit.Mean[k], fit.Mean[k]+shift[k], stretch[k]); x > v.Lo && x < v.Hi {
					point[k] = x
				}
				total += point[k]
			}
			for k := v.First; v.Kind == Simplex && k < v.First+v.Size; k++ {
				point[k] /= total
			}
		}
	}
}

// corrected maps a draw so that an average goes to a mean, and the nearest end of the domain stays.
func corrected(v *Variable, x, mean, average, stretch float64) float64 {
	if math.IsInf(v.Lo, 0) && math.IsInf(v.Hi, 0) {
		return mean + (x-average)*stretch
	}
	end := v.Lo
	if v.Kind == Real && (math.IsInf(v.Lo, 0) || v.Hi-average < average-v.Lo) {
		end = v.Hi
	}
	// With a heavy tail the average says little of the bulk.
	if ratio := (mean - end) / (average - end); ratio > 0.8 && ratio < 1.25 {
		return end + (x-end)*ratio
	}
	return x
}
