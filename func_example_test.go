package hunch_test

import (
	"context"
	"fmt"
	"iter"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch"
	"github.com/hunch/hunch/dist"
)

// answerTo prepares a model with no data, and asks it one question.
func answerTo(model *hunch.Model, question hunch.Question) *hunch.Result {
	prepared, err := model.Prepare(context.Background(), hunch.Data{}, hunch.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := prepared.Query(context.Background(), question)
	if err != nil {
		log.Fatal(err)
	}
	return result
}

func ExampleFunc() {
	model := hunch.Func(func(r *hunch.Run) int {
		first := hunch.Sample(r, "first", dist.UniformInt(1, 6))
		second := hunch.Sample(r, "second", dist.UniformInt(1, 6))
		hunch.Record(r, "double", first == second)
		return first + second
	})
	result := answerTo(model, hunch.Question{Observe: hunch.Evidence{hunch.Returned: 10}})
	p, _ := result.Probability("double", true)
	fmt.Printf("%.4f, exact: %v\n", p, result.Exact())
	// Output: 0.3333, exact: true
}

func ExampleFuncOf() {
	type survey struct {
		Counts []int `hunch:"visits"`
	}
	model := hunch.FuncOf(func(r *hunch.Run, data survey) float64 {
		rate := hunch.Sample(r, "rate", dist.Gamma(2, 1))
		for _, count := range data.Counts {
			hunch.Observe(r, dist.Poisson(rate), count)
		}
		return math.Exp(-rate) // the chance of a day with none
	})
	result := answerTo(model, hunch.Question{Data: hunch.Values(survey{[]int{3, 5, 4, 6}})})
	rate, _ := result.Summary("rate")
	fmt.Printf("%.1f\n", rate.Mean)
	// Output: 4.0
}

func ExampleRun_Scope() {
	pump := func(r *hunch.Run) (works bool) {
		return hunch.Sample(r, "powered", dist.Bernoulli(0.9)) && !hunch.Sample(r, "blocked", dist.Bernoulli(0.2))
	}
	model := hunch.Func(func(r *hunch.Run) (working int) {
		for i := range 2 {
			if pump(r.Scope(hunch.Name("pump", i))) {
				working++
			}
		}
		r.Condition(working < 2)
		return working
	})
	p, _ := answerTo(model, hunch.Question{}).Probability("pump[0].powered", false)
	fmt.Printf("%.4f\n", p)
	// Output: 0.2076
}

// outbreak is a simulator that knows nothing of Hunch. Each case meets three people, for three generations.
func outbreak(random *rand.Rand, contagion float64) (total int) {
	for generation, cases := 0, 1; generation < 3; generation++ {
		contacts := 3 * cases
		cases = 0
		for range contacts {
			if random.Float64() < contagion {
				cases++
			}
		}
		total += cases
	}
	return total
}

func ExampleRun_Source() {
	model := hunch.Func(func(r *hunch.Run) int {
		contagion := hunch.Sample(r, "contagion", dist.Uniform(0, 1))
		return outbreak(rand.New(r.Source()), contagion)
	})
	// With no further cases, the posterior is Beta(1, 4).
	result := answerTo(model, hunch.Question{Observe: hunch.Evidence{hunch.Returned: 0}})
	contagion, _ := result.Summary("contagion")
	fmt.Printf("%.1f\n", contagion.Mean)
	// Output: 0.2
}

func ExampleOutcomes() {
	type suspect struct {
		Name  string
		Armed float64
	}
	model := hunch.Func(func(r *hunch.Run) suspect {
		who := hunch.Sample(r, "", dist.Weighted([]suspect{{"butler", 0.03}, {"cook", 0.8}}, []float64{0.3, 0.7}))
		hunch.Observe(r, dist.Bernoulli(who.Armed), false)
		return who
	})
	outcomes, _ := hunch.Outcomes[suspect](answerTo(model, hunch.Question{}), hunch.Returned)
	for _, o := range outcomes {
		fmt.Printf("%s %.3f\n", o.Value.Name, o.Probability)
	}
	// Output:
	// butler 0.675
	// cook 0.325
}

// benford is the distribution of the first digit of many kinds of data.
type benford struct{}

func (benford) Sample(r *rand.Rand) int { return int(math.Pow(10, r.Float64())) }

func (benford) LogDensity(digit int) float64 {
	if digit < 1 || digit > 9 {
		return math.Inf(-1)
	}
	return math.Log(math.Log10(1 + 1/float64(digit)))
}

// Support makes it a dist.Finite, so that answers can be exact.
func (benford) Support() iter.Seq[int] { return slices.Values([]int{1, 2, 3, 4, 5, 6, 7, 8, 9}) }

func ExampleSample_ownDistribution() {
	model := hunch.Func(func(r *hunch.Run) bool {
		digit := hunch.Sample(r, "digit", benford{})
		r.Condition(digit <= 3)
		return digit == 1
	})
	result := answerTo(model, hunch.Question{})
	p, _ := result.Probability(hunch.Returned, true)
	fmt.Printf("%.4f, exact: %v\n", p, result.Exact())
	// Output: 0.5000, exact: true
}
