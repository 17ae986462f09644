package schema

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hunch/hunch/internal/data/spelling"
	"github.com/hunch/hunch/internal/source"
)

func (c *Column) readLabels() {
	places := map[string]int{}
	spellings := map[string]int{}
	c.Labels = nil
	c.readAll(func(text string) (float64, bool) {
		key := spelling.Fold(text)
		place, known := places[key]
		if !known {
			place, places[key], c.Labels = len(c.Labels), len(c.Labels), append(c.Labels, text)
		}
		if spellings[text]++; spellings[text] > spellings[c.Labels[place]] {
			c.Labels[place] = text
		}
		return float64(place), true
	})
}

// kindOfLabels tells categories, which repeat, from what does not.
func (c *Column) kindOfLabels() Kind {
	const fewest, sentence = 10, 4
	words := 0
	for _, label := range c.Labels {
		words += 1 + strings.Count(label, " ")
	}
	distinct, given := len(c.Labels), c.Known()
	switch {
	case isBoolean(c.Labels):
		return Boolean
	case words >= sentence*distinct && 2*distinct > given && given > 1:
		return Text
	case distinct == given && (given >= fewest || namesRows(c.Name)), given >= fewest && 10*distinct > 9*given:
		return Identifier
	}
	return Category
}

func isBoolean(labels []string) bool {
	return slices.ContainsFunc([][]string{{"true", "false"}, {"yes", "no"}, {"y", "n"}, {"t", "f"}, {"1", "0"}}, func(pair []string) bool {
		return len(labels) == 2 && slices.Contains(pair, spelling.Fold(labels[0])) && slices.Contains(pair, spelling.Fold(labels[1]))
	})
}

// wordsOf splits a name such as customer_id, CustomerID or "Customer id".
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// namesRows reports whether a column's name says that its numbers are labels.
func namesRows(name string) bool {
	words := wordsOf(name)
	return len(words) > 0 && slices.Contains([]string{"id", "key", "code", "zip", "postcode", "zipcode", "sku"}, words[len(words)-1])
}

// Misspelt finds the labels that appear once, and are nearly one that appears often. It maps their rows to that label.
func (c *Column) Misspelt() map[int]string {
	const often, mostLabels = 10, 50
	if c.Kind != Category || len(c.Labels) > mostLabels {
		return nil
	}
	counts, rows := make([]int, len(c.Labels)), make([]int, len(c.Labels))
	for row, text := range c.texts {
		if text != "" {
			counts[int(c.Values[row])]++
			rows[int(c.Values[row])] = row
		}
	}
	var common []string
	for place, label := range c.Labels {
		if counts[place] >= often && !strings.ContainsAny(label, "0123456789") {
			common = append(common, label)
		}
	}
	misspelt := map[int]string{}
	for place, label := range c.Labels {
		if meant := source.Nearest(label, common); counts[place] == 1 && meant != "" {
			misspelt[rows[place]] = meant
		}
	}
	return misspelt
}
