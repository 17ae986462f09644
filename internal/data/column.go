package data

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hunch/hunch/internal/data/spelling"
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
	words, numerals int     // how many of the others are text, and numbers
	hasGrades       bool
	broken          error // a fault that stands even if it is read as labels
	texts           func() []string
	marks           spelling.Marks
	unit            string // a currency, or per cent
	bare            int    // the first row, from 1, whose number has no unit and is not 0
	markedGaps      bool   // some gap has text, which may be a label
}

func (c *column) add(at cell) {
	n, ok := spelling.Split(at.text)
	x := n.Value(0)
	if !ok {
		x, ok = spelling.Number(at.text)
	}
	switch unit := n.Unit(); {
	case !ok && spelling.IsMissing(at.text), math.IsNaN(x):
		x, c.gaps = math.NaN(), append(c.gaps, int32(at.row-1))
		c.markedGaps = c.markedGaps || spelling.IsLabelAmong(at.text, true)
	case !ok:
		c.addWord(at)
		return
	default:
		c.numerals++
		c.marks.Add(&n, at.row)
		switch {
		case unit == "" && c.bare == 0 && x != 0:
			c.bare = at.row
		case unit == "":
		case c.unit == "":
			c.unit = strings.Clone(unit)
		case unit != c.unit:
			c.fail(at, "is in another currency or unit than the "+c.unit+" above it; convert it")
		}
	}
	if c.fault == nil {
		c.values = append(c.values, x)
	}
}

func (c *column) addWord(at cell) {
	c.words++
	c.hasGrades = c.hasGrades || spelling.IsGrade(at.text)
	if isSheetError(at.text) && c.broken == nil {
		c.broken = c.errorAt(at, "is a spreadsheet's error; mend its formula, or empty the cell")
		c.fault, c.values = cmp.Or(c.fault, c.broken), nil
	}
	c.fail(at, "is not a number; write numbers with no units, or for labels declare a list of integers")
}

// holdsLabels reports whether the column is of text. A few words among numbers are more likely to be mistakes.
func (c *column) holdsLabels() bool { return c.words > 0 && c.words >= c.numerals }

// settle reads the cells whose meaning depends on the others, given the decimal marks of the whole table.
func (c *column) settle(table spelling.Marks) {
	if c.markedGaps && c.holdsLabels() {
		c.gaps = c.gapsBut(func(mark string) bool { return spelling.IsLabelAmong(mark, c.hasGrades) })
	}
	if mark, doubt := c.marks.Settle(table); doubt > 0 && c.fault == nil {
		c.fail(c.cellAt(int32(doubt-1)), spelling.Ambiguous)
	} else if c.marks.HasThousands(mark) && c.fault == nil {
		for row, text := range c.texts() {
			if n, ok := spelling.Split(text); ok {
				c.values[row] = n.Value(mark)
			}
		}
	}
	if c.isPercent() && c.bare > 0 {
		c.fail(c.cellAt(int32(c.bare-1)), "has no %, as others in its column do, so it may be a fraction or a count of hundredths; write them all alike")
	}
	for row := 0; c.isPercent() && row < len(c.values); row++ {
		c.values[row] /= 100
	}
}

// isPercent reports whether its numbers are read as fractions, which is how a workbook stores the same cells.
func (c *column) isPercent() bool { return c.unit == "%" }

// gapsBut returns the gaps whose text is no label, or nil.
func (c *column) gapsBut(isLabel func(mark string) bool) (gaps []int32) {
	for _, row := range c.gaps {
		if !isLabel(c.texts()[row]) {
			gaps = append(gaps, row)
		}
	}
	return gaps
}

// withLabels returns the column in which a mark such as NA is no gap, if it is spelt exactly as one of some labels.
func (c *column) withLabels(labels []string) *column {
	marks := slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label == "" || !spelling.IsMissing(label) })
	if len(marks) == 0 {
		return c
	}
	own := *c
	own.gaps = c.gapsBut(func(mark string) bool { return slices.Contains(marks, mark) })
	return &own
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
