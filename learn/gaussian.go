package learn

import (
	"fmt"

	"github.com/hunch/hunch/element"
)

// Cluster holds the parameters of [Gaussian].
type Cluster struct {
	Mean      element.Element[[]float64]
	Precision element.Element[[][]float64] // the inverse of the covariance
}

// Gaussian is the model of points that are normal, with a full covariance.
func Gaussian(dimensions int) Model[Cluster, None, []float64] {
	return Model[Cluster, None, []float64]{
		Name: fmt.Sprintf("Gaussian(%d)", dimensions), Method: "vmp", Draws: 1000, // in a mixture, each draws a cluster for every point
		invalid:     sized("a Gaussian", "dimensions", dimensions, 1),
		CheckOutput: func(_ None, point []float64) error { return checkFeatures(dimensions)(point) },
		Prior: func(_ []None, points [][]float64) Cluster {
			mean, scale := make([]element.Element[float64], dimensions), make([][]float64, dimensions)
			for j := range dimensions {
				numbers := column(points, j)
				axis := unitsOf(numbers)
				grain := grainOf(numbers, axis.spread)
				mean[j], scale[j] = element.Normal(axis.centre, 2*axis.spread), make([]float64, dimensions)
				scale[j][j] = 1 / (grain * grain)
			}
			// These are the fewest whole degrees of freedom that give the covariance a mean, which is the grains' squares.
			return Cluster{element.Inject(mean...), element.Wishart(float64(dimensions+2), scale)}
		},
		Generate: func(w Cluster, _ element.Element[None]) element.Element[[]float64] {
			return element.MultiNormalPrecision(w.Mean, w.Precision)
		},
	}
}

// GaussianMixture is a [Mixture] of k [Gaussian] clusters.
func GaussianMixture(k, dimensions int) Model[Alike[Component[Cluster]], None, []float64] {
	return Mixture(k, Gaussian(dimensions))
}
