package hunch_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hunch/hunch"
)

// Fit a model to a spreadsheet.
func Example() {
	ctx := context.Background()
	model, err := hunch.Load("examples/seedlings.stan")
	if err != nil {
		log.Fatal(err)
	}
	data, err := hunch.ReadData("examples/seedlings.csv")
	if err != nil {
		log.Fatal(err)
	}
	posterior, err := model.Prepare(ctx, data, hunch.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := posterior.Query(ctx, hunch.Question{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	boost, err := result.Summary("boost")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("trusted:", result.Trusted())
	fmt.Println("fertiliser helps:", boost.Q5 > 0)
	// Output:
	// trusted: true
	// fertiliser helps: true
}

const coin = `
data { int N; array[N] int<lower=0, upper=1> heads; }
parameters { real<lower=0, upper=1> p; }
model { heads ~ bernoulli(p); }`

// tossed returns the posterior of a coin that gave three heads in four tosses: Beta(4, 2).
func tossed() *hunch.Prepared {
	model, err := hunch.Parse("coin.stan", coin)
	if err != nil {
		log.Fatal(err)
	}
	data := hunch.Values(map[string]any{"N": 4, "heads": []bool{true, true, false, true}})
	posterior, err := model.Prepare(context.Background(), data, hunch.Options{})
	if err != nil {
		log.Fatal(err)
	}
	return posterior
}

// Data are checked against the model's declarations when the two are bound.
func ExampleValues() {
	model, err := hunch.Parse("coin.stan", coin)
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range []int{3, 4} {
		data := hunch.Values(map[string]any{"N": n, "heads": []int{1, 0, 1}})
		_, err = model.Prepare(context.Background(), data, hunch.Options{})
		fmt.Printf("N = %d fits: %t\n", n, err == nil)
	}
	// Output:
	// N = 3 fits: true
	// N = 4 fits: false
}

// The unconstrained coordinate of p is its log odds, so 0 is p = 1/2.
func ExamplePrepared_Density() {
	density, err := tossed().Density(context.Background(), []float64{0})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f %.4f\n", density.Log, density.Gradient)
	// Output: -4.1589 [1.0000]
}

func ExampleResult_Draws() {
	result, err := tossed().Query(context.Background(), hunch.Question{Seed: 1, Draws: 10_000, Sampler: hunch.Sampler{Chains: 4}})
	if err != nil {
		log.Fatal(err)
	}
	chains, err := result.Draws("p")
	if err != nil {
		log.Fatal(err)
	}
	biased := 0.0
	for _, chain := range chains {
		for _, p := range chain {
			if p > 0.5 {
				biased++
			}
		}
	}
	fmt.Printf("%d chains of %d; P(p > 0.5) = %.1f\n", len(chains), len(chains[0]), biased/10_000)
	// Output: 4 chains of 2500; P(p > 0.5) = 0.8
}

// A file with no query is itself the model. A goal was missed: was the cross accurate?
func ExamplePrepared_Query() {
	model, err := hunch.Parse("kick.wppl", `
const tall = flip(0.3), cross = flip(0.5), keeper = flip(0.6)
const header = flip(tall && cross ? 0.8 : 0.1)
const goal = flip(header && !keeper ? 0.7 : 0.3)`)
	if err != nil {
		log.Fatal(err)
	}
	prepared, err := model.Prepare(context.Background(), hunch.Data{}, hunch.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := prepared.Query(context.Background(), hunch.Question{Observe: hunch.Evidence{"goal": false}})
	if err != nil {
		log.Fatal(err)
	}
	cross, err := result.Probabilities("cross")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f, exact: %t\n", cross["true"], result.Exact())
	// Output: 0.4874, exact: true
}

// Ask a Bayesian network why a loaf was dense.
func ExamplePrepared_Query_network() {
	model, err := hunch.Load("examples/bakery.bif")
	if err != nil {
		log.Fatal(err)
	}
	evidence := hunch.Evidence{"loaf": "dense"}
	prepared, err := model.Prepare(context.Background(), hunch.Data{}, hunch.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := prepared.Query(context.Background(), hunch.Question{Observe: evidence})
	if err != nil {
		log.Fatal(err)
	}
	yeast, err := result.Probabilities("yeast")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("stale yeast: %.4f\n", yeast["stale"])
	// Output: stale yeast: 0.2687
}
