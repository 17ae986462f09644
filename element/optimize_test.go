package element_test

import (
	"math"
	"testing"

	"github.com/hunch/hunch/element"
)

func TestOptimizeServesBothKindsOfChoice(t *testing.T) {
	rate, broken := element.Gamma(2, 1), element.Flip(0.2)
	alarm := element.Flip(element.If(broken, element.Constant(0.8), element.Constant(0.2)))
	answer := query(t, rate, broken, element.Method("optimize"), element.Is(element.Poisson(rate), 4), element.Is(alarm, true))
	sampledMean(t, "the rate", rate.In(answer), 3, math.Sqrt(1.5))
	near(t, "the chance that it is broken", broken.In(answer).Probability(true), 0.5, 0.04)
}
