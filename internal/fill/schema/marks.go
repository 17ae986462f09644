package schema

import (
	"cmp"
	"slices"
	"strings"
)

// marks counts the numerals that show each decimal mark.
type marks struct{ points, commas int }

func (m *marks) add(n numeral) {
	switch n.mark {
	case '.':
		m.points++
	case ',':
		m.commas++
	}
}

// only returns the one mark that has been seen, or 0.
func (m marks) only() byte {
	switch {
	case m.points > 0 && m.commas == 0:
		return '.'
	case m.commas > 0 && m.points == 0:
		return ','
	}
	return 0
}

// survey also returns the marks of the whole table, which only its columns of numbers show.
func (s Sheet) survey() (columns []*Column, surveys []numerals, all marks) {
	columns, surveys = make([]*Column, len(s.Columns)), make([]numerals, len(s.Columns))
	for i := range columns {
		columns[i] = s.column(i)
		if surveys[i] = surveyNumerals(columns[i].texts); columns[i].isMostly(surveys[i].count) {
			all.points += surveys[i].points
			all.commas += surveys[i].commas
		}
	}
	return columns, surveys, all
}

// within returns a column's decimal mark, or else its table's, or 0.
func (m marks) within(table marks) byte { return cmp.Or(m.only(), table.only()) }

// DecimalMarks returns the mark that each column shows, or else its table. It is 0 for a column of words, and for all if
// no cell could show any mark but a point.
func (s Sheet) DecimalMarks() []byte {
	found := make([]byte, len(s.Columns))
	mayShowComma := func(text string) bool { return strings.Contains(text, ",") || strings.Count(text, ".") > 1 }
	if !slices.ContainsFunc(s.Rows, func(row []string) bool { return slices.ContainsFunc(row, mayShowComma) }) {
		return found
	}
	columns, surveys, all := s.survey()
	for i, c := range columns {
		if words := len(c.texts) - len(c.Empty) - surveys[i].count; !c.isMostly(words) {
			found[i] = cmp.Or(surveys[i].within(all), '.')
		}
	}
	return found
}
