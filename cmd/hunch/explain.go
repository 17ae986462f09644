package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/hunch/hunch"
)

type explainCommand struct {
	runCommand
	dot bool
}

func newExplainCommand() *cobra.Command {
	var c explainCommand
	command := &cobra.Command{
		Use:   "explain MODEL",
		Short: "Show a model's structure, and the plan for it",
		Long: `Check a model and its data, and show its variables and plates, the method for
each part, the reason, and the estimated time and memory.`,
		Example:    "  hunch explain model.stan --data data.json\n  hunch explain kick.wppl --observe goal=false\n  hunch explain clinic.bif --dot | dot -Tsvg >clinic.svg",
		SuggestFor: []string{"plan", "check"},
		RunE:       func(command *cobra.Command, _ []string) error { return c.explain(command.Context()) },
	}
	c.inputs.declare(command)
	c.display.declare(command)
	flags := command.Flags()
	flags.BoolVar(&c.dot, "dot", false, "print the graph for Graphviz in place of the text")
	c.question.declare(flags)
	flags.Var(nameFlag(&c.method), "method", "plan for this method (default auto)")
	return command
}

func (c *explainCommand) explain(ctx context.Context) error {
	if c.dot && c.json {
		return misuse("give --json or --dot, but not both")
	}
	model, err := hunch.Load(c.model)
	if err != nil {
		return err
	}
	plan, err := c.foresee(ctx, model)
	switch {
	case err != nil:
		return err
	case c.dot:
		return plan.WriteDOT(os.Stdout)
	case c.json:
		return plan.WriteJSON(os.Stdout)
	}
	return plan.WriteText(os.Stdout, c.textOptions(os.Stdout))
}

func (c *explainCommand) foresee(ctx context.Context, model *hunch.Model) (*hunch.Plan, error) {
	if c.cases != "" {
		return nil, misuse("the plan depends on the evidence, so give one case with --observe in place of --cases")
	}
	question, err := c.ask(model)
	if err != nil {
		return nil, err
	}
	prepared, err := c.prepare(ctx, model, hunch.Options{OneQuery: true})
	if err != nil {
		return nil, err
	}
	return prepared.Explain(ctx, question)
}
