package sweep_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hunch/hunch/internal/families"
	"github.com/hunch/hunch/internal/form"
	"github.com/hunch/hunch/internal/infer/sweep"
)

// Two standard normals are all but equal, and the source has their marginals but not their correlation.
func TestResumingFromRightMarginalsDoesNotWidenThem(t *testing.T) {
	b, normal := form.NewBuilder(nil), form.Law{Family: families.Lookup("normal")}
	free := form.Variable{Kind: form.Real, Lo: math.Inf(-1), Hi: math.Inf(1)}
	x, y := b.Add(free), b.Add(free)
	b.Weigh(b.Score(normal, x, form.False, form.True), 1, form.True)
	b.Weigh(b.Score(normal, y, x, b.Const(0.01)), 1, form.True)
	for _, term := range []form.Term{x, y} { // which says next to nothing, but calls for slice steps
		b.Weigh(b.Score(form.Law{Family: families.Lookup("cauchy")}, term, form.False, b.Const(1000)), 1, form.True)
	}
	planned, err := sweep.Prepare(t.Context(), b.Form)
	if err != nil {
		t.Fatal(err)
	}
	const count = 4000
	chains, err := planned.Resume(t.Context(), func(r *rand.Rand, point []float64) { point[0], point[1] = r.NormFloat64(), r.NormFloat64() }, count, 1, 1)
	if err != nil {
		t.Fatal(err)
	}
	variance := 0.0
	if err := chains.Advance(t.Context(), 1, func(_ int, state sweep.State) { variance += state.Point()[1] * state.Point()[1] / count }); err != nil {
		t.Fatal(err)
	}
	if planned.Sliced != 2 || !(math.Abs(variance-1) < 4*math.Sqrt(2.0/count)) {
		t.Errorf("after slice steps of %d variables the variance is %.3f", planned.Sliced, variance)
	}
}
