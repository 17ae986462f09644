package mixture

import (
	"math"
	"slices"
)

// linkedColumns are those that other tables gave.
type linkedColumns struct {
	measures []*measure
	nominals []*nominal
}

// term is one column's part of a ridge regression: a slope for a number, or an effect for each bucket of labels.
type term struct {
	place   []int     // of each row's coefficient
	weights []float64 // which multiply it, and are 0 if the cell is empty
	size    int
}

func (l linkedColumns) terms(rows int) (terms []term) {
	for _, m := range l.measures {
		t := term{make([]int, rows), make([]float64, rows), 1}
		for row, x := range m.standard {
			if !math.IsNaN(x) {
				t.weights[row] = x
			}
		}
		terms = append(terms, t)
	}
	for _, n := range l.nominals {
		t := term{make([]int, rows), make([]float64, rows), n.buckets()}
		for row, label := range n.codes {
			if label >= 0 {
				t.place[row], t.weights[row] = n.bucket[label], 1
			}
		}
		terms = append(terms, t)
	}
	return append(terms, term{make([]int, rows), slices.Repeat([]float64{1}, rows), 1})
}

// explain predicts each row's number by a regression that saw no row of its group, so a given cell is predicted no better
// than an empty one.
func (l linkedColumns) explain(numbers []float64, group *nominal) []float64 {
	const folds = 5
	foldOf := func(row int) int {
		if g := group.codes[row]; g >= 0 {
			return g % folds
		}
		return row % folds
	}
	explained, terms := make([]float64, len(numbers)), l.terms(len(numbers))
	for fold := range folds {
		var seen []int
		for row, x := range numbers {
			if foldOf(row) != fold && !math.IsNaN(x) {
				seen = append(seen, row)
			}
		}
		for i, coefficients := range backfit(terms, numbers, seen) {
			for row, weight := range terms[i].weights {
				if foldOf(row) == fold {
					explained[row] += weight * coefficients[terms[i].place[row]]
				}
			}
		}
	}
	return explained
}

// backfit fits each term in turn to what the others leave of the numbers in some rows.
func backfit(terms []term, numbers []float64, rows []int) [][]float64 {
	const sweeps, ridge = 20, 0.3
	rests, all := slices.Clone(numbers), make([][]float64, len(terms))
	for i, t := range terms {
		all[i] = make([]float64, t.size)
	}
	for range sweeps {
		for i, t := range terms {
			steps, squares := make([]float64, t.size), make([]float64, t.size)
			for _, row := range rows {
				steps[t.place[row]] += t.weights[row] * rests[row]
				squares[t.place[row]] += t.weights[row] * t.weights[row]
			}
			for k := range steps {
				steps[k] = (steps[k] - ridge*all[i][k]) / (squares[k] + ridge)
				all[i][k] += steps[k]
			}
			for _, row := range rows {
				rests[row] -= steps[t.place[row]] * t.weights[row]
			}
		}
	}
	return all
}
