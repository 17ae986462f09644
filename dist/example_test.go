package dist_test

import (
	"fmt"
	"math"

	"github.com/hunch/hunch/dist"
)

func Example() {
	weather := dist.Weighted([]string{"sun", "rain"}, []float64{3, 1})
	for day := range weather.Support() {
		fmt.Printf("%s %.2f\n", day, math.Exp(weather.LogDensity(day)))
	}
	fmt.Println(dist.Normal(0, -1).Err())
	// Output:
	// sun 0.75
	// rain 0.25
	// the parameter sd of Normal is -1, but it must be positive and finite
}
