package expo

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hunch/hunch/internal/families"
	"github.com/hunch/hunch/internal/special"
)

// Dirichlet is on so many shares. It has the log of each as its statistics, and so the natural parameters α − 1.
type Dirichlet int

// Len implements Family.
func (d Dirichlet) Len() int { return int(d) }

// Statistics implements Family.
func (d Dirichlet) Statistics(x, stats []float64) {
	for k, share := range x[:d] {
		stats[k] = math.Log(share)
	}
}

func (d Dirichlet) proper(natural []float64) bool {
	return !slices.ContainsFunc(natural[:d], func(n float64) bool { return !positive(n + 1) })
}

// Expect implements Family.
func (d Dirichlet) Expect(natural, stats []float64) float64 {
	if !d.proper(natural) {
		return math.NaN()
	}
	total := floats.Sum(natural[:d]) + float64(d)
	logNormaliser, whole := -special.Lgamma(total), special.Digamma(total)
	for k, n := range natural[:d] {
		logNormaliser += special.Lgamma(n + 1)
		stats[k] = special.Digamma(n+1) - whole
	}
	return logNormaliser
}

// Mean implements Family.
func (d Dirichlet) Mean(natural, x []float64) {
	total := floats.Sum(natural[:d]) + float64(d)
	for k, n := range natural[:d] {
		x[k] = (n + 1) / total
	}
}

// Draw implements Family.
func (d Dirichlet) Draw(r *rand.Rand, natural, x []float64) bool {
	if !d.proper(natural) {
		return false
	}
	x = x[:d]
	inLogs := slices.Max(natural[:d]) < 0 // then all of the gammas may underflow
	for k, n := range natural[:d] {
		if inLogs {
			x[k] = families.DrawLogGamma(r, n+1)
		} else {
			x[k] = families.DrawGamma(r, n+1)
		}
	}
	if inLogs {
		Categorical(d).Expect(x, x)
	}
	scale := 1 / floats.Sum(x)
	for k := range x {
		x[k] = max(x[k]*scale, tiny)
	}
	return true
}

// Categorical is on so many states from 0. It has an indicator of each as its statistics. Its natural parameters are
// log weights, and may be −∞.
type Categorical int

// Len implements Family.
func (c Categorical) Len() int { return int(c) }

// Statistics implements Family.
func (c Categorical) Statistics(x, stats []float64) {
	clear(stats[:c])
	stats[int(x[0])] = 1
}

// Expect implements Family. The two slices may be the same.
func (c Categorical) Expect(natural, stats []float64) float64 {
	top, total := slices.Max(natural[:c]), 0.0
	for k, n := range natural[:c] {
		stats[k] = math.Exp(n - top)
		total += stats[k]
	}
	floats.Scale(1/total, stats[:c])
	return top + math.Log(total)
}

// Mean implements Family.
func (c Categorical) Mean(natural, x []float64) {
	total := floats.LogSumExp(natural[:c])
	x[0] = 0
	for k, n := range natural[:c] {
		x[0] += float64(k) * math.Exp(n-total)
	}
}

// Draw implements Family.
func (c Categorical) Draw(r *rand.Rand, natural, x []float64) bool {
	if c == 2 && math.Abs(natural[0]-natural[1]) < math.Inf(1) {
		x[0] = drawOfTwo(r, natural[1]-natural[0])
		return true
	}
	const negligible = -37 // a weight that adds nothing to 1 in a float64
	var few [32]float64
	sums, top, total := few[:0], math.Inf(-1), 0.0
	for _, n := range natural[:c] {
		if n > top {
			top = n
		}
	}
	for _, n := range natural[:c] {
		if n -= top; n == 0 {
			total++
		} else if !(n < negligible) {
			total += math.Exp(n)
		}
		sums = append(sums, total)
	}
	if !(total >= 1) {
		return false
	}
	k, u := 0, r.Float64()*total
	for k < len(sums)-1 && sums[k] <= u {
		k++
	}
	x[0] = float64(k)
	return true
}

// drawOfTwo gives 1 with some log odds, and otherwise 0. With a = |log odds|, the rarer has the chance 1/(1+eᵃ), and a
// bound on that from the series of eᵃ rules it out in most draws.
func drawOfTwo(r *rand.Rand, logOdds float64) float64 {
	a, u := math.Abs(logOdds), r.Float64()
	if rarer := u*(2+a*(1+a*(0.5+a/6))) < 1 && u*(1+math.Exp(a)) < 1; rarer == (logOdds < 0) {
		return 1
	}
	return 0
}
