package main

import (
	"encoding/csv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hunch/hunch"
)

// binding is the flags that join a table to a Stan model.
type binding struct {
	columns, levels map[string][]string
	dropMissing     bool
}

func (b *binding) declare(command *cobra.Command) {
	b.columns, b.levels = map[string][]string{}, map[string][]string{}
	flags := command.Flags()
	flags.Var(listFlag(b.columns, "COLUMN"), "bind", "give a variable a column of another name, or a matrix several; repeatable")
	flags.Var(listFlag(b.levels, "LABEL"), "levels", "number a variable's labels in this order; repeatable")
	flags.BoolVar(&b.dropMissing, "drop-missing", false, "leave out the rows that lack a cell which the model reads")
}

// listFlag takes a name and a list, whose items are quoted as in CSV if they hold commas.
func listFlag(lists map[string][]string, item string) checkedFlag {
	form := "NAME=" + item + ",..."
	return checkedFlag{form, form + ", once for each name", func(text string) bool {
		name, list, _ := strings.Cut(text, "=")
		name = strings.TrimSpace(name)
		reader := csv.NewReader(strings.NewReader(list))
		reader.TrimLeadingSpace, reader.LazyQuotes = true, true
		items, err := reader.Read()
		for i := range items {
			items[i] = strings.TrimSpace(items[i])
		}
		_, twice := lists[name]
		lists[name] = items
		return err == nil && name != "" && !twice
	}}
}

func (b *binding) apply(data hunch.Data) hunch.Data {
	for name, columns := range b.columns {
		data = data.Bind(name, columns...)
	}
	for name, labels := range b.levels {
		data = data.Levels(name, labels...)
	}
	if b.dropMissing {
		return data.DropMissing()
	}
	return data
}
