package tilt

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/hunch/hunch/internal/special"
)

// Field is an Integrand of several coordinates.
type Field func(t, features []float64) float64

// Space integrates over any number of coordinates. It holds working memory, and its zero value is ready.
type Space struct {
	Doubtful bool // some cloud has had few points with any weight
	lines    [2]Line
	scores   [][]float64 // of the cloud, for each coordinate
}

const (
	cloudSize, cloudRounds = 2048, 12
	// The effective size of a cloud, as a share of it, that is good enough to keep, and that is too poor to trust.
	goodCloud, poorCloud = 0.5, 0.02
)

// Average is Line's. Beyond two coordinates it weighs a fixed cloud of points, and has only two or three digits.
func (s *Space) Average(dimension int, f Field, means []float64) float64 {
	var t [2]float64
	innermost := func(u float64, features []float64) float64 {
		t[0] = u
		return f(t[:dimension], features)
	}
	switch dimension {
	case 0:
		return f(nil, means)
	case 1:
		return s.lines[0].Average(innermost, means)
	case 2:
		return s.lines[1].Average(func(u float64, features []float64) float64 {
			t[1] = u
			return s.lines[0].Average(innermost, features)
		}, means)
	}
	return s.byCloud(dimension, f, means)
}

// byCloud is importance sampling, whose proposal moves towards the density until it fits.
func (s *Space) byCloud(dimension int, f Field, means []float64) (logMass float64) {
	for len(s.scores) < dimension {
		own := special.NormalScores(cloudSize, cloudSize)
		shuffle(rand.New(rand.NewPCG(uint64(len(s.scores)), 0)), own)
		// With exact second moments, the error is in proportion to what the density has changed.
		for _, other := range s.scores[:min(len(s.scores), cloudSize/4)] {
			floats.AddScaled(own, -floats.Dot(own, other)/cloudSize, other)
		}
		floats.Scale(math.Sqrt(cloudSize)/floats.Norm(own, 2), own)
		s.scores = append(s.scores, own)
	}
	centre, logScale, t := make([]float64, dimension), make([]float64, dimension), make([]float64, dimension)
	weights, features := make([]float64, cloudSize), make([]float64, cloudSize*len(means))
	for round := range cloudRounds {
		for i := range weights {
			logProposal := 0.0
			for k := range t {
				z := s.scores[k][i]
				t[k] = centre[k] + math.Exp(logScale[k])*z
				logProposal -= z*z/2 + logScale[k] + special.LogSqrt2Pi
			}
			if weights[i] = f(t, features[i*len(means):][:len(means)]) - logProposal; !(weights[i] < math.Inf(1)) {
				weights[i] = math.Inf(-1)
			}
		}
		if logMass = floats.LogSumExp(weights); math.IsInf(logMass, -1) {
			return logMass
		}
		clear(means)
		for i := range weights {
			if weights[i] = math.Exp(weights[i] - logMass); weights[i] > 0 {
				floats.AddScaled(means, weights[i], features[i*len(means):][:len(means)])
			}
		}
		if share := 1 / (floats.Dot(weights, weights) * cloudSize); share > goodCloud {
			break
		} else if round == cloudRounds-1 && share < poorCloud {
			s.Doubtful = true
		}
		for k := range t {
			var z sums
			for i, weight := range weights {
				z.add(s.scores[k][i], weight)
			}
			mean, variance := z.moments()
			centre[k] += math.Exp(logScale[k]) * mean
			logScale[k] += math.Log(max(1.2*variance, 0.2)) / 2
		}
	}
	return logMass - math.Log(cloudSize)
}

// shuffle puts scores in a random order, in which the second half still mirrors the first.
func shuffle(r *rand.Rand, scores []float64) {
	n := len(scores)
	for i := range n / 2 {
		j := i + r.IntN(n-2*i)
		score := scores[j]
		scores[j], scores[n-1-j] = scores[i], -scores[i]
		scores[i], scores[n-1-i] = score, -score
	}
}
