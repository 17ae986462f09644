package graph

import (
	"context"
	"fmt"

	"github.com/hunch/hunch/internal/expr"
	"github.com/hunch/hunch/internal/view"
)

// Density returns the density of a graph whose data are constants, as those of a trace are.
func (c Compiler) Density(ctx context.Context, g *Graph, replayer Replayer) (*Density, error) {
	density, tables, err := findLiteral(ctx, c, tracedDensity, g, func(general *Graph) (*Density, error) { return general.Density(c) })
	if err != nil {
		return nil, err
	}
	return density.as(g, tables, replayer), nil
}

// Report is Density for the graph of a report.
func (c Compiler) Report(ctx context.Context, g *Graph, slow view.Report) (*Report, error) {
	report, tables, err := findLiteral(ctx, c, tracedReport, g, func(general *Graph) (*Report, error) { return general.Report(c) })
	if err != nil {
		return nil, err
	}
	return report.On(tables, slow), nil
}

// findLiteral finds the code that a graph shares with all that differ from it only in their numbers.
func findLiteral[C Code](ctx context.Context, c Compiler, part Part, g *Graph, compile func(general *Graph) (C, error)) (C, *expr.Tables, error) {
	sites := fmt.Append(nil, g.Dimension, g.Values.Size)
	for _, site := range g.Sites {
		sites = fmt.Appendf(sites, ",%d %p %t %t", site.Pos, site.Family, site.Fatal, site.Jacobian)
	}
	return FindPattern(ctx, c, part, expr.NewPattern(g.Program, sites), func(program *expr.Program) (C, error) {
		general := *g
		general.Program = program
		return compile(&general)
	})
}
