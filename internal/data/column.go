package data

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// cell is the text of a table's cell, and its place.
type cell struct {
	text      string
	line, row int
}

// column turns cells into a variable. It keeps the first fault.
type column struct {
	variable
	name            string
	table           *table
	gaps            []int32 // the rows, from 0, whose cells are missing
	nones           []int32 // those of them that say None
	minuses         []int32 // or are a minus sign
	hasPlus         bool
	words, numerals int   // how many of the others are text, and numbers
	broken          error // a fault that stands even if it is read as labels
	texts           func() []string
	point, comma    cell // the first number that has each mark
	hasDecimalComma bool // some comma cannot be one that groups thousands
}

func (c *column) add(at cell) {
	text := strings.Replace(at.text, "−", "-", 1)
	c.hasPlus = c.hasPlus || text == "+"
	whole, fraction, hasComma := strings.Cut(text, ",")
	if hasComma {
		text = whole + "." + fraction
	}
	x, ok := parseNumber(text)
	switch {
	case !ok && isMissing(at.text), math.IsNaN(x):
		if x, c.gaps = math.NaN(), append(c.gaps, int32(at.row-1)); strings.EqualFold(text, "none") {
			c.nones = append(c.nones, int32(at.row-1))
		} else if text == "-" {
			c.minuses = append(c.minuses, int32(at.row-1))
		}
	case !ok:
		if c.words++; isSheetError(at.text) && c.broken == nil {
			c.broken = c.errorAt(at, "is a spreadsheet's error; mend its formula, or empty the cell")
			c.fault, c.values = cmp.Or(c.fault, c.broken), nil
		}
		c.fail(at, "is not a number; write numbers with no units or separators, or for labels declare a list of integers")
		return
	case hasComma:
		if c.comma.row == 0 {
			c.comma = at
		}
		c.hasDecimalComma = c.hasDecimalComma || !mayGroupThousands(whole, fraction)
	case c.point.row == 0 && strings.Contains(text, "."):
		c.point = at
	}
	if !math.IsNaN(x) {
		c.numerals++
	}
	if c.fault == nil {
		c.values = append(c.values, x)
	}
}

// holdsLabels reports whether the column is of text. A few words among numbers are more likely to be mistakes.
func (c *column) holdsLabels() bool { return c.words > 0 && c.words >= c.numerals }

// settleNones takes None for a label among other labels, as it is in a column of treatments, and − for one beside +.
func (c *column) settleNones() {
	if c.hasPlus {
		c.nones = slices.Sorted(slices.Values(slices.Concat(c.nones, c.minuses)))
	}
	if c.holdsLabels() {
		c.gaps = slices.DeleteFunc(c.gaps, func(row int32) bool { _, isNone := slices.BinarySearch(c.nones, row); return isNone })
	}
	if c.nones, c.minuses = nil, nil; len(c.gaps) == 0 {
		c.gaps = nil
	}
}

// mayBeKey reports whether the column may name rows, since it has text or whole numbers.
func (c *column) mayBeKey() bool {
	return c.words > 0 || c.numerals > 0 && c.fault == nil && !slices.ContainsFunc(c.values, func(x float64) bool { return x != math.Trunc(x) && !math.IsNaN(x) })
}

// namesRows reports whether each row has a label of its own.
func (c *column) namesRows() bool {
	return c.gaps == nil && c.mayBeKey() && len(c.firstRows()) == len(c.table.lines)
}

func (c *column) lacks(row int32) bool {
	_, found := slices.BinarySearch(c.gaps, row)
	return found
}

func (c *column) cellAt(row int32) cell {
	return cell{c.texts()[row], int(c.table.lines[row]), int(row) + 1}
}

// firstRows finds the first row that has each text.
func (c *column) firstRows() map[string]int32 {
	rows := map[string]int32{}
	for row, text := range slices.Backward(c.texts()) {
		rows[text] = int32(row)
	}
	return rows
}

func isMissing(text string) bool {
	return len(text) <= len("NULL") && slices.ContainsFunc([]string{"", "NA", "N/A", "#N/A", "NULL", "NONE", ".", "-", "?"}, func(word string) bool {
		return len(word) == len(text) && strings.EqualFold(word, text)
	})
}

// mayGroupThousands says whether a comma between these digits could be as in 1,234.
func mayGroupThousands(whole, fraction string) bool {
	whole = strings.TrimLeft(whole, "+-")
	return len(fraction) == 3 && whole != "" && len(whole) <= 3 && whole[0] != '0'
}

// checkDecimalMarks refuses numbers whose mark could group thousands instead: a comma, unless the
// table is known to use decimal commas, and a point, if it is.
func (c *column) checkDecimalMarks(decimalCommas bool) {
	switch {
	case decimalCommas && c.point.row != 0:
		c.fail(c.point, "has a point, but other numbers have a decimal comma; use one decimal mark, and none for thousands")
	case !decimalCommas && c.comma.row != 0:
		c.fail(c.comma, "is ambiguous: its comma may mark decimals or thousands; use a decimal point, and no mark for thousands")
	}
}

func (c *column) fail(at cell, cause string) {
	if c.fault == nil {
		c.fault, c.values = c.errorAt(at, cause), nil
	}
}

func (c *column) errorAt(at cell, cause string) error {
	shown := ""
	if at.text != "" {
		shown = ", " + quote(at.text) + ","
	}
	return fmt.Errorf("%s in row %d %s%s %s", c.name, at.row, c.table.where("line "+strconv.Itoa(at.line)), shown, cause)
}
