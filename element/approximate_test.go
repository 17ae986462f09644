package element_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hunch/hunch/element"
)

// The posterior is Beta(12, 8). Maximum likelihood leaves the prior out.
func ExampleAnswer_ParetoK() {
	bias := element.Beta(5, 5)
	model, err := element.Prepare(context.Background(), element.Is(element.Binomial(10, bias), 7))
	if err != nil {
		log.Fatal(err)
	}
	for _, method := range []string{"laplace", "advi", "map", "mle"} {
		answer, err := model.Query(context.Background(), element.Method(method))
		if err != nil {
			log.Fatal(err)
		}
		k, weighed := answer.ParetoK()
		fmt.Printf("%s %.1f %v\n", answer.Method(), bias.In(answer).Mean(), weighed && k < 0.7)
	}
	// Output:
	// laplace 0.6 true
	// advi 0.6 true
	// map 0.6 false
	// mle 0.7 false
}
