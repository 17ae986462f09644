package expo

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

var matrix = []float64{-2, 0.3, 0.5, 0.3, -1, -0.2, 0.5, -0.2, -1.5}

var members = []struct {
	family  Family
	size    int
	natural []float64
}{
	{Gaussian{}, 1, []float64{3, -0.7}},
	{Gamma{}, 1, []float64{-0.6, -2}},
	{InvGamma{}, 1, []float64{-7, -2}},
	{Beta{}, 1, []float64{2, 0.5}},
	{Dirichlet(3), 3, []float64{-0.9, 2, 0}},
	{Dirichlet(3), 3, []float64{-0.9, -0.8, -0.5}},
	{Categorical(2), 1, []float64{700, 701.5}},
	{Categorical(2), 1, []float64{0.3, -0.2}},
	{Categorical(3), 1, []float64{700, 701, 699}},
	{MultiGaussian(3), 3, append([]float64{1, -2, 0.5}, matrix...)},
	{Wishart(3), 9, append([]float64{0.4}, matrix...)},
	{InvWishart(3), 9, append([]float64{-8}, matrix...)},
}

func TestDrawsHaveTheExpectedStatisticsAndMeans(t *testing.T) {
	const draws = 20_000
	for _, m := range members {
		r, n := rand.New(rand.NewPCG(1, 2)), m.family.Len()
		want, row, columns := make([]float64, n+m.size), make([]float64, n+m.size), make([][]float64, n+m.size)
		m.family.Expect(m.natural, want[:n])
		m.family.Mean(m.natural, want[n:])
		for range draws {
			m.family.Draw(r, m.natural, row[n:])
			m.family.Statistics(row[n:], row[:n])
			for k, x := range row {
				columns[k] = append(columns[k], x)
			}
		}
		for k, column := range columns {
			if mean, sd := stat.MeanStdDev(column, nil); !(math.Abs(mean-want[k]) < 4*sd/math.Sqrt(draws)) {
				t.Errorf("%T: number %d has the mean %g, not %g", m.family, k, mean, want[k])
			}
		}
	}
}

func TestTheNormalisersSlopeIsTheExpectation(t *testing.T) {
	const step = 1e-6
	for _, m := range members {
		want, spare := make([]float64, m.family.Len()), make([]float64, m.family.Len())
		here := m.family.Expect(m.natural, want)
		for k := range want {
			moved := slices.Clone(m.natural)
			moved[k] += step
			if slope := (m.family.Expect(moved, spare) - here) / step; !(math.Abs(slope-want[k]) < 1e-3) {
				t.Errorf("%T: slope %d is %g, not %g", m.family, k, slope, want[k])
			}
		}
	}
}

func TestMatricesOfOrderOneAreNumbers(t *testing.T) {
	for i, family := range []Family{MultiGaussian(1), Wishart(1), InvWishart(1)} {
		stats, natural := make([]float64, 2), members[i].natural
		if got, want := family.Expect(natural, stats), members[i].family.Expect(natural, stats); !(math.Abs(got-want) < 1e-12) {
			t.Errorf("%T has the log normaliser %g, not %g", family, got, want)
		}
	}
}

func TestImproperMembersAreRefused(t *testing.T) {
	for _, m := range members {
		natural := slices.Repeat([]float64{math.Inf(-1)}, m.family.Len())
		if !math.IsNaN(m.family.Expect(natural, make([]float64, len(natural)))) || m.family.Draw(rand.New(rand.NewPCG(1, 2)), natural, make([]float64, m.size)) {
			t.Errorf("%T takes %v", m.family, natural)
		}
	}
}
