package typed

import (
	"context"
	"slices"
	"sync"

	"github.com/hunch/hunch/internal/ask"
	"github.com/hunch/hunch/internal/lang/elements"
	"github.com/hunch/hunch/internal/plan"
	"github.com/hunch/hunch/internal/view"
)

// conditioned is a network with some evidence. It has some marginals, and works out all else when that is asked for.
type conditioned struct {
	*network
	given     view.Question
	options   plan.FactorOptions
	count     int // of the draws
	asked     []int
	marginals [][]float64 // of those variables

	once  sync.Once
	drawn *table
	err   error
}

func (c *conditioned) joint(nodes []*elements.Node) (*table, error) {
	variables, sizes := c.variablesOf(nodes), c.factors.Sizes
	joint := []float64{1}
	if slot, known := slices.BinarySearch(c.asked, slices.Max(append(variables[:len(variables):len(variables)], -1))); known && len(variables) == 1 {
		joint = c.marginals[slot]
	} else if view.Count(sizes, variables) > maxJointStates {
		return c.draws()
	} else if len(variables) > 0 {
		question := c.given
		question.Joint = variables
		found, err := c.prepared.Answer(context.Background(), question, c.options)
		if err != nil {
			return nil, err
		}
		joint = found.Joint
	}
	var states [][]int32
	var weights []float64
	for entry, p := range joint {
		if p == 0 {
			continue
		}
		row := make([]int32, len(variables))
		for slot, variable := range slices.Backward(variables) {
			row[slot], entry = int32(entry%sizes[variable]), entry/sizes[variable]
		}
		states, weights = append(states, row), append(weights, p)
	}
	return c.table(nodes, variables, states, weights), nil
}

func (c *conditioned) draws() (*table, error) {
	c.once.Do(func() {
		question, states := c.given, make([][]int32, c.count)
		question.Drawn, question.Draws = c.variables, c.count
		if c.err = ask.CheckDrawnValues(c.count, len(c.variables)); c.err == nil && len(c.variables) > 0 {
			var found *plan.FactorResult
			if found, c.err = c.prepared.Answer(context.Background(), question, c.options); c.err == nil {
				states = found.Draws
			}
		}
		c.drawn = c.table(c.nodes, c.variables, states, nil)
	})
	return c.drawn, c.err
}
