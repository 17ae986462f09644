// Package bridge estimates the mass of a density from its draws, by bridge sampling (Meng and Wong, 1996).
//
// The first half of each chain fits a normal or Student's distribution. The second half and as many draws of that
// then give the ratio of the two masses. Unlike importance sampling, this has a finite variance whichever
// has the heavier tails.
package bridge

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hunch/hunch/internal/view"
)

const (
	batches = 20 // whose means give the error of correlated draws
	// leastOverlap is how many draws of each kind must lie where both distributions have mass, for the error to mean anything.
	leastOverlap = 10
)

// Mass is the log of an integral, and the standard error of that log.
type Mass struct {
	Log, Error float64
	// Ceiling is the log of the reciprocal estimate (Gelfand and Dey, 1994), which needs no overlap. Its reciprocal is
	// unbiased, so the truth is above it by t with a chance of at most exp(−t). It is NaN if there is none.
	Ceiling float64
}

// Estimate returns the mass of the modes that some chains have explored. Each chain is its points, end to end.
// The error is infinite if the draws are too few, or too unlike the proposal's.
func Estimate(ctx context.Context, density view.Density, chains [][]float64, r *rand.Rand) (Mass, error) {
	dimension := density.Dimension()
	var fitted, held []float64
	for _, chain := range chains {
		half := len(chain) / max(dimension, 1) / 2 * dimension
		fitted, held = append(fitted, chain[:half]...), append(held, chain[half:]...)
	}
	proposal := fit(fitted, dimension)
	if proposal == nil {
		return Mass{math.Inf(-1), math.Inf(1), math.NaN()}, nil
	}
	proposed := make([]float64, len(held))
	for i := 0; i < len(proposed); i += dimension {
		proposal.draw(proposed[i:i+dimension], r)
	}
	ratios, err := logRatios(ctx, density.NewEvaluator(1), proposal, append(held, proposed...))
	if err != nil {
		return Mass{}, err
	}
	return solve(ratios[:len(ratios)/2], ratios[len(ratios)/2:]), nil
}

// logRatios returns the log of the density over the proposal's, at each of some points.
func logRatios(ctx context.Context, e view.Evaluator, proposal *proposal, points []float64) ([]float64, error) {
	dimension := len(proposal.mean)
	ratios := make([]float64, len(points)/dimension)
	for first := 0; first < len(ratios); first += view.Lanes {
		lanes := min(view.Lanes, len(ratios)-first)
		for lane := range lanes {
			point := points[(first+lane)*dimension:][:dimension]
			view.SetLane(e.Position(), lane, point)
			ratios[first+lane] = -proposal.logDensity(point)
		}
		if err := e.Evaluate(ctx, view.AllLanes>>(view.Lanes-lanes)); err != nil {
			return nil, err
		}
		floats.Add(ratios[first:first+lanes], e.LogDensity()[:lanes])
	}
	return ratios, nil
}

// solve finds the mass at which the density's own draws are as often taken for the proposal's as the reverse.
// The error is that of Frühwirth-Schnatter (2004).
func solve(own, proposed []float64) Mass {
	lost, gained := make([]float64, len(own)), make([]float64, len(proposed))
	logMass, ceiling := stat.Mean(own, nil), math.Log(float64(len(own)))-floats.LogSumExp(floats.ScaleTo(lost, -1, own))
	for range 1000 {
		for i := range own {
			lost[i], gained[i] = 1/(1+math.Exp(own[i]-logMass)), 1/(1+math.Exp(logMass-proposed[i]))
		}
		step := math.Log(floats.Sum(gained) / floats.Sum(lost))
		if !(math.Abs(step) > 1e-6) || math.IsInf(step, 0) {
			break
		}
		logMass += step / 2 // a whole step swings to and fro when the overlap is small
	}
	if !(min(floats.Sum(lost), floats.Sum(gained)) >= leastOverlap) || len(own) < batches {
		return Mass{logMass, math.Inf(1), ceiling}
	}
	means := make([]float64, batches)
	for i := range means {
		means[i] = stat.Mean(lost[i*len(lost)/batches:(i+1)*len(lost)/batches], nil)
	}
	return Mass{logMass, math.Hypot(relativeError(means), relativeError(gained)), ceiling}
}

// relativeError is that of the mean of some independent numbers.
func relativeError(xs []float64) float64 {
	mean, sd := stat.MeanStdDev(xs, nil)
	return sd / mean / math.Sqrt(float64(len(xs)))
}
