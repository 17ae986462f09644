package library_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hunch/hunch/internal/data"
	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/lang/stan"
	"github.com/hunch/hunch/internal/plan"
	"github.com/hunch/hunch/internal/source"
	"github.com/hunch/hunch/internal/view"
)

// inOrder gives each variable that is read the next of some numbers.
type inOrder []float64

func (numbers *inOrder) Read(_ string, _ expr.Type, dims []int) (read []float64, _ error) {
	size := view.Variable{Dims: dims}.Size()
	read, *numbers = (*numbers)[:size], (*numbers)[size:]
	return read, nil
}

func pointOf(t *testing.T, text string, values []float64) ([]float64, error) {
	program, err := stan.CompileChoices(&source.File{Name: "test.stan", Text: text})
	if err != nil {
		t.Fatal(err)
	}
	model, err := plan.Prepare(t.Context(), program, data.FromValues(nil), plan.Options{Backend: plan.Tape})
	if err != nil {
		t.Fatal(err)
	}
	return model.Parameters(nil).Point(t.Context(), new(inOrder(values)))
}

func TestTransformsGoThereAndBack(t *testing.T) {
	for declarations, dimension := range map[string]int{
		"real<lower=2> x; real<upper=x> y; vector<lower=y, upper=x>[2] z":                                   4,
		"vector<lower=[negative_infinity(), 0]', upper=[1, positive_infinity()]'>[2] x":                     2,
		"real m; real<lower=0> s; row_vector<offset=m, multiplier=s>[2] x; real<multiplier=3> y":            5,
		"array[2] matrix<lower=0>[2, 3] x; matrix[3, 2] y; array[2, 3] real z; vector[0] e; simplex[1] one": 24,
		"ordered[3] x; positive_ordered[3] y; array[2] simplex[4] p; sum_to_zero_vector[4] z":               15,
		"array[2] sum_to_zero_matrix[3, 4] x":                                                               12,
		"row_stochastic_matrix[2, 3] x; column_stochastic_matrix[4, 2] y":                                   10,
		"cholesky_factor_corr[4] x; corr_matrix[4] y; corr_matrix[1] z":                                     12,
		"cholesky_factor_cov[4, 2] x; array[2] cov_matrix[3] y":                                             19,
	} {
		text := "parameters { " + declarations + "; }"
		onEachBackend(t, text, func(m model) {
			want := scattered(dimension, 0)
			got, err := pointOf(t, text, m.report(want, 1)[0])
			if err != nil || !slices.EqualFunc(got, want, func(a, b float64) bool { return near(a, b, 1e-9) }) {
				t.Errorf("%s: got %v and %v, want %v", declarations, got, err, want)
			}
		})
	}
}

func TestAValueOutsideItsConstraintHasNoPoint(t *testing.T) {
	for declarations, values := range map[string][]float64{
		"real a; real<lower=a> x": {1, 0}, "simplex[2] x": {0.5, 0.6}, "unit_vector[2] x": {1, 1}, "cov_matrix[2] x": {1, 2, 2, 1},
	} {
		if _, err := pointOf(t, "parameters { "+declarations+"; }", values); err == nil || !strings.Contains(err.Error(), "x does not meet") {
			t.Errorf("%s: got %v", declarations, err)
		}
	}
}
