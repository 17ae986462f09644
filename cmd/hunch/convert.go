package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hunch/hunch"
	"github.com/hunch/hunch/internal/source"
)

func newConvertCommand() *cobra.Command {
	var in inputs
	var output string
	command := &cobra.Command{
		Use:     "convert MODEL",
		Short:   "Write a Bayesian network as BIF",
		Long:    "Write a Bayesian network as BIF. It may be a network file, or a finite WebPPL or Church model.",
		Example: "  hunch convert clinic.xdsl --output clinic.bif",
		RunE: func(command *cobra.Command, _ []string) error {
			if sameFile(output, in.model) {
				return misuse("--output %s could overwrite the input %s; choose another name", output, in.model)
			}
			model, err := hunch.Load(in.model)
			if err != nil {
				return err
			}
			prepared, err := in.prepare(command.Context(), model, hunch.Options{})
			if err != nil {
				return err
			}
			var renamed []string
			if output == "" {
				renamed, err = prepared.WriteBIF(command.Context(), os.Stdout)
			} else {
				renamed, err = prepared.SaveBIF(command.Context(), output)
			}
			if err == nil && renamed != nil {
				warnOfNames(renamed)
			}
			return err
		},
	}
	in.declareUnbound(command)
	command.Flags().Var(pathFlag(&output), "output", "save it as .bif or .bif.gz (default: standard output)")
	return command
}

func warnOfNames(renamed []string) {
	const shown = 8
	list := strings.Join(renamed[:min(len(renamed), shown)], ", ")
	if len(renamed) > shown {
		list += fmt.Sprintf(" and %d more", len(renamed)-shown)
	}
	fmt.Fprintln(os.Stderr, "warning: some names were changed, so that other programs can read them:", source.Plain(list))
}
