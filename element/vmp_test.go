package element_test

import (
	"math"
	"testing"

	"github.com/hunch/hunch/dist"
	"github.com/hunch/hunch/element"
)

func TestVMPKeepsVectorsWhole(t *testing.T) {
	shares := element.Dirichlet(1, 1, 2)
	point := element.From(dist.MultiNormal([]float64{0, 0}, [][]float64{{1, 0.5}, {0.5, 1}}))
	share, x := element.At(shares, 0), element.At(point, 0)
	answer := ask(share, x, element.Is(element.Categorical(shares), 0), element.Is(element.Normal(element.At(point, 1), 1.0), 2), element.Method("vmp"))
	if p, m := share.In(answer).Mean(), x.In(answer).Mean(); math.Abs(p-0.4) > 1e-3 || math.Abs(m-0.5) > 1e-3 {
		t.Errorf("the means are %g and %g, not 0.4 and 0.5", p, m)
	}
}
