package element_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hunch/hunch/dist"
	"github.com/hunch/hunch/element"
)

// formula is an element, beside the function of one unknown that it stands for.
type formula struct {
	element.Element[float64]
	at func(unknown float64) float64
}

func fixed(e element.Element[float64], x float64) formula {
	return formula{e, func(float64) float64 { return x }}
}

// randomFormula takes its operations from one source and its numbers from another, so that rows can share a shape.
func randomFormula(shape, numbers *rand.Rand, depth int, leaves [2]formula) formula {
	if depth == 0 || shape.IntN(4) == 0 {
		a, b, x := numbers.IntN(5), 1+numbers.IntN(3), numbers.Float64()
		mixed := []formula{fixed(element.Pow(2, -a), math.Exp2(-float64(a))), fixed(element.Pow(2, x), math.Exp2(x))}[numbers.IntN(2)]
		return []formula{leaves[0], leaves[1], fixed(element.Div(a, b), float64(a)/float64(b)), mixed, leaves[numbers.IntN(2)]}[shape.IntN(5)]
	}
	a, b := randomFormula(shape, numbers, depth-1, leaves), randomFormula(shape, numbers, depth-1, leaves)
	return []formula{
		{element.Add(a.Element, b.Element), func(x float64) float64 { return a.at(x) + b.at(x) }},
		{element.Sub(a.Element, b.Element), func(x float64) float64 { return a.at(x) - b.at(x) }},
		{element.Mul(a.Element, b.Element), func(x float64) float64 { return a.at(x) * b.at(x) }},
		{element.Tanh(a.Element), func(x float64) float64 { return math.Tanh(a.at(x)) }},
	}[shape.IntN(4)]
}

func TestRolledObservationsKeepTheirDensity(t *testing.T) {
	for seed := range uint64(100) {
		numbers, mu := rand.New(rand.NewPCG(seed, 0)), element.Normal(0, 1)
		leaves := [2]formula{{mu, func(x float64) float64 { return x }}, fixed(element.Constant(0.5), 0.5)}
		var seen []element.Evidence
		var misses []func(float64) float64
		for row := range uint64(18) { // of one shape or of two, and each may read the one before
			mean, y := randomFormula(rand.New(rand.NewPCG(seed, 1+row%(1+seed%2))), numbers, 2, leaves), numbers.NormFloat64()
			leaves[1] = fixed(element.Normal(element.Add(mu, mean.Element), 1), y)
			seen, misses = append(seen, element.Is(leaves[1].Element, y)), append(misses, func(x float64) float64 { return y - x - mean.at(x) })
		}
		model, err := element.Prepare(t.Context(), element.All(seen))
		if err != nil {
			t.Fatal(seed, err)
		}
		answer, err := model.MostProbable(t.Context())
		if err != nil {
			t.Fatal(seed, err)
		}
		mode := mu.In(answer).Mean()
		want := dist.Normal(0, 1).LogDensity(mode)
		for _, miss := range misses {
			want += dist.Normal(0, 1).LogDensity(miss(mode))
		}
		got, _ := answer.LogProbability()
		near(t, fmt.Sprint("the log density with seed ", seed), got, want, 1e-7)
	}
}
