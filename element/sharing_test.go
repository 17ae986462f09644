package element_test

import (
	"math"
	"testing"

	"github.com/hunch/hunch/dist"
	"github.com/hunch/hunch/element"
)

type coin = element.Element[bool]

// A state forgets the elements that it does not hold, but Go code may hand one back.
func TestAnElementKeepsItsValueWhereverItWasKept(t *testing.T) {
	t.Parallel()
	type cell struct{ coin }
	same, inside := func(c coin) coin { return c }, func(c *cell) coin { return c.coin }
	for name, through := range map[string]func(coin) coin{
		"OneOf": func(c coin) coin { return element.Chain(element.OneOf(c, c), same) },
		"From":  func(c coin) coin { return element.Chain(element.From(dist.OneOf(c, c)), same) },
		"Given": func(c coin) coin {
			return element.Chain(element.Given(element.Flip(0.5), func(bool) dist.Distribution[coin] { return dist.OneOf(c, c) }), same)
		},
		"Apply": func(c coin) coin {
			return element.Chain(element.Apply(element.Flip(0.5), func(bool) coin { return c }), same)
		},
		"a pointer": func(c coin) coin { return element.Chain(element.OneOf(&cell{c}, &cell{c}), inside) },
		"a map": func(c coin) coin {
			return element.Chain(element.Constant(map[int]coin{1: c}), func(m map[int]coin) coin { return m[1] })
		},
		"a closure": opened[bool],
	} {
		c, yes := element.Flip(0.3), element.Constant(true)
		again := element.If(element.If(c, yes, yes), afterEndless(through(c)), yes)
		near(t, name, again.In(query(t, element.Only(again), element.Tolerance(1e-9))).Probability(true), 0.3, 1e-8)
	}
}

func TestAChainIsGivenNaN(t *testing.T) {
	root := element.Sqrt(element.Sub(1, element.UniformInt(0, 2)))
	undefined := element.Chain(root, func(x float64) coin { return element.Constant(math.IsNaN(x)) })
	near(t, "the chance of NaN", undefined.In(query(t, undefined)).Probability(true), 1.0/3, 1e-12)
}

func TestTheFunctionOfARepeatMayRememberItsResults(t *testing.T) {
	made := map[element.Element[int]]coin{}
	count := element.Count(element.Repeat(3, func(i element.Element[int]) coin {
		if _, known := made[i]; !known {
			made[i] = element.Flip(element.Div(i, 4))
		}
		return made[i]
	}))
	near(t, "the chance of none", count.In(query(t, count)).Probability(0), 0.75*0.5, 1e-12)
}
