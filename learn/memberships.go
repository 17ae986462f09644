package learn

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hunch/hunch/internal/families/builtin"
)

// Memberships gives, for each point, the probability that it comes from each cluster of a [GaussianMixture]. It averages
// over the draws of the posterior.
func Memberships(p Posterior[Alike[Component[Cluster]]], points [][]float64) ([][]float64, error) {
	clusters, err := drawnClusters(p)
	if err != nil {
		return nil, err
	}
	all := make([][]float64, len(points))
	if err := eachRow(len(points), func(row int) error {
		if err := cmp.Or(checkFeatures(clusters[0][0].normal.Dimension())(points[row]), checkFinite("point", points[row])); err != nil {
			return err
		}
		all[row] = membership(clusters, points[row])
		return nil
	}); err != nil {
		return nil, err
	}
	return all, nil
}

func membership(clusters [][]drawnCluster, point []float64) []float64 {
	shares, logs, x := make([]float64, len(clusters)), make([]float64, len(clusters)), builtin.Reals(point)
	for draw := range clusters[0] {
		for k := range logs {
			logs[k] = clusters[k][draw].logWeight + clusters[k][draw].normal.LogDensity(builtin.Plain{}, x).Number
		}
		total := floats.LogSumExp(logs)
		for k, log := range logs {
			shares[k] += math.Exp(log-total) / float64(len(clusters[0]))
		}
	}
	return shares
}

type drawnCluster struct {
	logWeight float64
	normal    builtin.Multivariate
}

// drawnClusters has the same few hundred draws of each cluster.
func drawnClusters(p Posterior[Alike[Component[Cluster]]]) ([][]drawnCluster, error) {
	const enough = 200
	if len(p.Parameters) == 0 {
		return nil, errors.New("the posterior has no clusters")
	}
	clusters := make([][]drawnCluster, len(p.Parameters))
	for k, c := range p.Parameters {
		weights, noWeights := c.Weight.In(p.Answer).Draws()
		means, noMeans := c.Parameters.Mean.In(p.Answer).Draws()
		precisions, noPrecisions := c.Parameters.Precision.In(p.Answer).Draws()
		if err := cmp.Or(noWeights, noMeans, noPrecisions); err != nil {
			return nil, err
		}
		for i := 0; i < len(weights); i += max(len(weights)/enough, 1) {
			normal, err := builtin.NewMultiNormalPrecision(builtin.Reals(means[i]), builtin.Reals(slices.Concat(precisions[i]...))).Of()
			if err != nil {
				return nil, err
			}
			clusters[k] = append(clusters[k], drawnCluster{math.Log(weights[i]), normal})
		}
	}
	return clusters, nil
}
