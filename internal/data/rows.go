package data

import (
	"slices"
	"strings"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/source"
)

// Rows is a table as a Tree.
type Rows struct {
	Names []string
	Cells [][]core.Value
}

// ParseRows reads a table for a program whose values have no declared types. A column is of Booleans, or of numbers,
// if all its cells that are not missing are, and is otherwise of strings. A missing Boolean or number is Null.
func ParseRows(file *source.File) (Rows, error) {
	t, err := readTable(file, true)
	if err != nil {
		return Rows{}, err
	}
	var names []string
	rows := make([][]core.Value, len(t.lines))
	commas := t.hasDecimalCommas()
	for _, c := range t.columns {
		if c.name == "" {
			continue
		}
		if slices.Contains(names, c.name) {
			return Rows{}, t.namedTwice(c)
		}
		values, err := c.typed(commas)
		if err != nil {
			return Rows{}, err
		}
		for i, v := range values {
			rows[i] = append(rows[i], v)
		}
		names = append(names, c.name)
	}
	return Rows{names, rows}, nil
}

func (c *column) typed(commas bool) (values []core.Value, _ error) {
	numbers, given, numeric, truths := column{name: c.name, variable: variable{origin: c.origin}}, 0, 0, 0
	for _, each := range c.cells {
		if !isMissing(each.text) {
			numbers.add(each)
			if given++; isNumber(each.text) {
				numeric++
			}
			if strings.EqualFold(each.text, "true") || strings.EqualFold(each.text, "false") {
				truths++
			}
		}
	}
	if 2*numeric <= given && numbers.fault != nil {
		for _, each := range c.cells {
			values = append(values, core.Text(strings.Clone(each.text)))
		}
		return values, nil
	}
	// A few cells of text among numbers are more likely to be mistakes than labels.
	if numbers.checkDecimalMarks(commas || numbers.hasDecimalComma); numbers.fault != nil {
		return nil, numbers.fault
	}
	for _, each := range c.cells {
		switch {
		case isMissing(each.text):
			values = append(values, core.Value{}) // which, unlike null, arithmetic does not take for 0
		case truths == given:
			values = append(values, core.Bool(strings.EqualFold(each.text, "true")))
		default:
			values, numbers.values = append(values, core.Real(numbers.values[0])), numbers.values[1:]
		}
	}
	return values, nil
}
