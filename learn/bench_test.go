package learn_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hunch/hunch/learn"
)

// benchmark fits a model to its own synthetic data, at a usual size and at ten times that.
func benchmark[W, X, Y any](b *testing.B, m learn.Model[W, X, Y], usual int, inputs func(rows int) []X) {
	b.Helper()
	for _, rows := range []int{usual, 10 * usual} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			xs := inputs(rows)
			_, ys := simulate(b, m, xs)
			for b.Loop() {
				train(b, m.Learner(learn.Options{Threads: 1}), xs, ys)
			}
		})
	}
}

func tenFeatures(rows int) [][]float64 { return features(rows, 10) }

func BenchmarkRegression(b *testing.B) { benchmark(b, learn.Regression(10), 10_000, tenFeatures) }

func BenchmarkClassifier(b *testing.B) { benchmark(b, learn.Classifier(10), 10_000, tenFeatures) }

func BenchmarkGaussianMixture(b *testing.B) {
	benchmark(b, learn.GaussianMixture(3, 2), 1000, func(rows int) []learn.None { return make([]learn.None, rows) })
}

func BenchmarkTrueSkill(b *testing.B) {
	benchmark(b, learn.TrueSkill(200), 5000, func(rows int) []learn.Match { return matches(rows, 200) })
}

func BenchmarkTopics(b *testing.B) {
	benchmark(b, learn.Topics(10, 1000), 200, func(rows int) []int { return slices.Repeat([]int{100}, rows) })
}
