package mixture

import (
	"math"

	"github.com/hunch/hunch/internal/special"
)

type normal struct{ weight, mean, sd float64 }

// normals is a mixture, whose weights need not add up to 1.
type normals []normal

// at returns the distribution function and the density.
func (ns normals) at(x float64) (below, density float64) {
	total := 0.0
	for _, n := range ns {
		z := (x - n.mean) / (n.sd * math.Sqrt2)
		total += n.weight
		below += n.weight * math.Erfc(-z) / 2
		density += n.weight * math.Exp(-z*z) / (n.sd * math.Sqrt2 * math.SqrtPi)
	}
	return below / total, density / total
}

// quantile is Newton's method, kept within a bracket that the parts' own quantiles begin.
func (ns normals) quantile(p float64) float64 {
	p = min(max(p, 1e-12), 1-1e-12)
	z, tolerance := special.InvPhi(p), 1e-3
	low, high, x, total := math.Inf(1), math.Inf(-1), 0.0, 0.0
	for _, n := range ns {
		own := n.mean + z*n.sd
		low, high, tolerance = min(low, own), max(high, own), min(tolerance, n.sd/100)
		x, total = x+n.weight*own, total+n.weight
	}
	x /= total
	for range 100 {
		below, density := ns.at(x)
		if below < p {
			low = x
		} else {
			high = x
		}
		next := x + (p-below)/density
		if !(next >= low && next <= high) {
			next = (low + high) / 2
		}
		if math.Abs(next-x) < tolerance {
			return next
		}
		x = next
	}
	return x
}
