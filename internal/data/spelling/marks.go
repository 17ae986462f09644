package spelling

import (
	"cmp"
	"strings"
)

// Ambiguous follows a numeral that [Marks.Settle] leaves in doubt, in a message.
const Ambiguous = "is ambiguous, since its mark may be for decimals or for thousands; use one decimal mark in the whole table, and none for thousands"

// Marks is what the numerals of a column, or of a table, show of their decimal mark.
type Marks struct {
	point, comma bool
	dotted       bool // as in 1.234.567, which could as well be an address or a telephone number
	// The first rows, from 1, that have a numeral such as 1.234 or 1,234.
	unsurePoint, unsureComma int
}

// Add takes a numeral of a column, and its row from 1.
func (m *Marks) Add(n *Numeral, row int) {
	switch {
	case n.mark == '.':
		m.point = true
	case n.mark == ',' && strings.Contains(n.Digits, ","):
		m.comma = true
	case n.mark == ',':
		m.dotted = true
	case n.unsure == '.' && m.unsurePoint == 0:
		m.unsurePoint = row
	case n.unsure == ',' && m.unsureComma == 0:
		m.unsureComma = row
	}
}

// Include adds a column's marks to those of its table.
func (m *Marks) Include(column Marks) {
	m.point, m.comma, m.dotted = m.point || column.point, m.comma || column.comma, m.dotted || column.dotted
}

// Settle returns the one decimal mark that a column shows, or else its table, or else a point. It also returns the first row
// that this leaves in doubt, from 1, or 0.
func (m Marks) Settle(table Marks) (mark byte, doubt int) {
	if mark = cmp.Or(only(m.point, m.comma || m.dotted), only(table.point, table.comma)); mark != 0 {
		return mark, 0
	} else if table.comma || table.dotted {
		return '.', cmp.Or(m.unsureComma, m.unsurePoint)
	}
	return '.', m.unsureComma
}

func only(point, comma bool) byte {
	switch {
	case point == comma:
		return 0
	case point:
		return '.'
	}
	return ','
}

// HasThousands reports whether a decimal mark makes some unsure mark of the column one for thousands.
func (m Marks) HasThousands(mark byte) bool {
	return mark == '.' && m.unsureComma > 0 || mark == ',' && m.unsurePoint > 0
}
