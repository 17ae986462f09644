package element_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/hunch/hunch"
	"github.com/hunch/hunch/dist"
	"github.com/hunch/hunch/element"
)

// ask prepares a model and queries it once.
func ask(terms ...element.Term) *element.Answer {
	model, err := element.Prepare(context.Background(), terms...)
	if err != nil {
		log.Fatal(err)
	}
	answer, err := model.Query(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	return answer
}

// A corner kick: prediction, diagnosis and soft evidence on one prepared model.
func Example() {
	tall, cross, keeper := element.Flip(0.3), element.Flip(0.5), element.Flip(0.6)
	header := element.If(element.And(tall, cross), element.Flip(0.8), element.Flip(0.1))
	goal := element.If(element.And(header, element.Not(keeper)), element.Flip(0.7), element.Flip(0.3))
	model, err := element.Prepare(context.Background(), goal)
	if err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	before, _ := model.Query(ctx)
	missed, _ := model.Query(ctx, element.Is(goal, false))
	scored, _ := model.Query(ctx, element.Is(goal, true), element.Odds(keeper, 3))
	fmt.Printf("%.4f %.10f %.10f\n", goal.In(before).Probability(true), cross.In(missed).Probability(true), cross.In(scored).Probability(true))
	// Output: 0.3328 0.4874100719 0.5121247113
}

// A murder mystery: four algorithms, and one answer.
func ExampleMethod() {
	alice := element.Flip(0.3)
	gun := element.If(alice, element.Flip(0.03), element.Flip(0.8))
	for _, method := range []string{"enumerate", "rejection", "smc", "mcmc"} {
		answer := ask(element.Is(gun, false), element.Method(method), element.Draws(40_000))
		fmt.Println(method, math.Abs(alice.In(answer).Probability(true)-0.291/0.431) < 0.02)
	}
	// Output:
	// enumerate true
	// rejection true
	// smc true
	// mcmc true
}

// Track fragments choose their successors and their predecessors, and the choices must agree.
func ExampleAt() {
	forward := element.Constant([][]float64{{0.6, 0.3, 0.1}, {0.5, 0.4, 0.1}, {0.2, 0.2, 0.6}})
	backward := element.Constant([][]float64{{0.5, 0.4, 0.1}, {0.3, 0.5, 0.2}, {0.1, 0.3, 0.6}})
	next, previous := element.Map(forward, element.Categorical), element.Map(backward, element.Categorical)
	back := element.Map(next, func(j element.Element[int]) element.Element[int] { return element.At(previous, j) })
	fmt.Printf("%.10f\n", element.At(next, 0).In(ask(element.Is(back, []int{0, 1, 2}))).Probability(0))
	// Output: 0.7674564898
}

type tree struct {
	word        string
	left, right element.Element[tree]
}

func sentence() element.Element[tree] {
	return element.Chain(element.Flip(0.6), func(branches bool) element.Element[tree] {
		if branches {
			return element.Constant(tree{left: sentence(), right: sentence()})
		}
		return element.OneOf(tree{word: "a"}, tree{word: "b"})
	})
}

// One sentence in three of this grammar is infinite. Does "a b" occur in one? The true chance is 0.49024.
func ExampleRecursive2() {
	after := map[[2]string]string{{"start", "a"}: "after a", {"start", "b"}: "start", {"after a", "a"}: "after a", {"after a", "b"}: "found"}
	var scan func(element.Element[tree], string) element.Element[string]
	scan = element.Recursive2(func(t element.Element[tree], state string) element.Element[string] {
		if state == "found" {
			return element.Constant(state)
		}
		return element.Chain(t, func(t tree) element.Element[string] {
			if t.word != "" {
				return element.Constant(after[[2]string{state, t.word}])
			}
			return element.Chain(scan(t.left, state), func(state string) element.Element[string] { return scan(t.right, state) })
		})
	})
	last := scan(sentence(), "start")
	lower, upper := last.In(ask(last, element.Tolerance(0.01))).Bounds("found")
	fmt.Println(lower <= 0.4902417811, 0.4902417811 <= upper, upper-lower <= 0.01)
	// Output: true true true
}

func ExampleApply() {
	type hand struct{ low, high int }
	dice := element.Apply2(element.UniformInt(1, 6), element.UniformInt(1, 6), func(a, b int) hand { return hand{min(a, b), max(a, b)} })
	answer := ask(element.Where(dice, func(h hand) bool { return h.low+h.high == 4 }))
	for h, p := range dice.In(answer).Outcomes() {
		fmt.Printf("%v %.3f\n", h, p)
	}
	// Output:
	// {1 3} 0.667
	// {2 2} 0.333
}

// Elements sit in your own structs, and it may be uncertain which struct is meant.
func ExampleChain() {
	type sensor struct {
		name   string
		faulty element.Element[bool]
	}
	old, fresh := &sensor{"old", element.Flip(0.3)}, &sensor{"fresh", element.Flip(0.01)}
	used := element.OneOf(old, fresh)
	alarm := element.Chain(used, func(s *sensor) element.Element[bool] { return s.faulty })
	answer := ask(old.faulty, element.Is(alarm, true))
	fmt.Printf("%s %.3f\n", used.In(answer).Mode().name, old.faulty.In(answer).Probability(true))
	// Output: old 0.977
}

// Either may cause the other, and which does is itself uncertain.
func ExampleLazy() {
	var rain, clouds element.Element[bool]
	cloudsFirst := element.Flip(0.9)
	follows := func(cause *element.Element[bool]) element.Element[bool] {
		return element.If(element.Lazy(func() element.Element[bool] { return *cause }), element.Flip(0.8), element.Flip(0.1))
	}
	rain = element.If(cloudsFirst, follows(&clouds), element.Flip(0.2))
	clouds = element.If(cloudsFirst, element.Flip(0.5), follows(&rain))
	fmt.Printf("%.3f\n", rain.In(ask(rain, clouds)).Probability(true))
	// Output: 0.425
}

// A collection of random size.
func ExampleRepeat() {
	guests := element.UniformInt(1, 10)
	hungry := element.Repeat(guests, func(element.Element[int]) element.Element[bool] { return element.Flip(0.5) })
	fmt.Printf("%.2f\n", guests.In(ask(element.Is(element.Count(hungry), 3))).Mean())
	// Output: 6.27
}

func ExampleInject() {
	coins := element.Inject(element.Flip(0.5), element.Flip(0.5), element.Flip(0.9))
	fmt.Printf("%.3f\n", coins.In(ask(element.Is(element.Count(coins), 1))).Probability([]bool{false, false, true}))
	// Output: 0.818
}

// A regression is prepared once, and fitted to each query's own data.
func ExampleInput() {
	slope, noise, xs := element.Normal(0, 10), element.HalfNormal(1), element.Input[[]float64]()
	ys := element.Map(xs, func(x element.Element[float64]) element.Element[float64] {
		return element.Normal(element.Mul(slope, x), noise)
	})
	model, err := element.Prepare(context.Background(), ys)
	if err != nil {
		log.Fatal(err)
	}
	answer, err := model.Query(context.Background(), element.Set(xs, []float64{1, 2, 3, 4, 5, 6}), element.Is(ys, []float64{2.1, 3.9, 6.2, 7.9, 10.1, 11.9}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f %.0f %v\n", slope.In(answer).Mean(), element.Mul(slope, 10).In(answer).Quantile(0.5), answer.Trusted())
	// Output: 2.0 20 true
}

// Seeing the grass wet tells of rain. Wetting it does not.
func ExampleSet() {
	rain := element.Flip(0.2)
	wet := element.If(rain, element.Flip(0.9), element.Flip(0.1))
	fmt.Printf("%.2f %.2f\n", rain.In(ask(rain, element.Is(wet, true))).Mean(), rain.In(ask(rain, element.Set(wet, true))).Mean())
	// Output: 0.69 0.20
}

func ExampleWeigh() {
	die := element.UniformInt(1, 6)
	fmt.Printf("%.3f\n", die.In(ask(element.Weigh(die, func(face int) float64 { return float64(face) }))).Probability(6))
	// Output: 0.286
}

func ExampleGiven() {
	size := element.OneOf("small", "large")
	count := element.Given(size, func(s string) dist.Distribution[int] {
		return dist.Poisson(map[string]float64{"small": 2, "large": 6}[s])
	})
	fmt.Printf("%.3f\n", size.In(ask(element.Is(count, 5))).Probability("large"))
	// Output: 0.817
}

func ExampleModel_MostProbable() {
	flu, cold := element.Flip(0.1), element.Flip(0.3)
	fever := element.If(flu, element.Flip(0.9), element.If(cold, element.Flip(0.2), element.Flip(0.01)))
	model, err := element.Prepare(context.Background(), fever)
	if err != nil {
		log.Fatal(err)
	}
	best, _ := model.MostProbable(context.Background(), element.Is(fever, true))
	fmt.Println(flu.In(best).Mode(), cold.In(best).Mode())
	// Output: true false
}

func ExampleModel_ByName() {
	rain := element.Flip(0.2).Named("rain")
	model, err := element.Prepare(context.Background(), element.If(rain, element.Flip(0.9), element.Flip(0.1)).Named("wet"))
	if err != nil {
		log.Fatal(err)
	}
	named, _ := model.ByName()
	prepared, _ := named.Prepare(context.Background(), hunch.Data{}, hunch.Options{})
	result, _ := prepared.Query(context.Background(), hunch.Question{Observe: hunch.Evidence{"wet": true}})
	p, _ := result.Probability("rain", true)
	fmt.Printf("%.2f\n", p)
	// Output: 0.69
}
