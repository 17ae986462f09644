package mixture

import (
	"math"
	"testing"
)

func TestQuantilesOfPartsThatAreFarApart(t *testing.T) {
	parts := normals{{1, -50, 0.01}, {2, 0, 1}, {1, 30, 5}}
	for p, want := range map[float64]float64{0.125: -50, 0.5: 0, 0.25 + 0.5*0.975: 1.95996, 0.75 + 0.25*0.05: 30 - 5*1.64485} {
		if got := parts.quantile(p); math.Abs(got-want) > 1e-3 {
			t.Errorf("the quantile %v is %v, want %v", p, got, want)
		}
	}
}
