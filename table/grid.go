package table

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/hunch/hunch/internal/data"
	"github.com/hunch/hunch/internal/fill/schema"
)

// A small file can stand for a huge table, so these bound what it unpacks to.
const (
	maxCells = 50_000_000
	maxBytes = 1 << 30
)

var (
	errManyCells = errors.New("it has more than the limit of 50 million cells")
	errManyBytes = errors.New("it unpacks to more than the limit of 1 GiB")
)

// cell is a value that a file stored with its type.
type cell struct {
	text string
	kind kind
}

// grid is the cells of a sheet or of a Parquet file. Its rows may differ in length.
type grid struct {
	rows  [][]cell
	named bool // the first row is the schema's names, and so is no row of the file
	mark  byte // the decimal mark that stored numbers were given
}

func (g *grid) at(row, column int) cell {
	if column < len(g.rows[row]) {
		return g.rows[row][column]
	}
	return cell{}
}

// csv writes each row as one line, so that the reader of CSV judges every format, and its line numbers are the sheet's.
func (g *grid) csv() (string, error) {
	width, size := g.crop()
	switch {
	case width == 0:
		return "", errors.New("it has no cells")
	case width*len(g.rows) > maxCells:
		return "", errManyCells
	case size > maxBytes:
		return "", errManyBytes
	}
	g.spellAlike(width)
	var out strings.Builder
	out.Grow(size + width*len(g.rows))
	quoted := strings.NewReplacer(`"`, `""`, "\r\n", " ", "\n", " ", "\r", " ")
	for row := range g.rows {
		for column := range width {
			if column > 0 {
				out.WriteByte(',')
			}
			if c := g.at(row, column); strings.ContainsAny(c.text, ",;|\t\"\r\n") {
				out.WriteString(`"` + quoted.Replace(c.text) + `"`)
			} else if c.text == "" && width == 1 && g.named { // a null, where a blank line would be in doubt
				out.WriteString("NA")
			} else {
				out.WriteString(c.text)
			}
		}
		out.WriteByte('\n')
	}
	return out.String(), nil
}

// crop drops the empty columns at the left, and returns the width and the bytes of what remains.
func (g *grid) crop() (width, size int) {
	margin := maxCells
	for _, row := range g.rows {
		for column, c := range row {
			if c.text != "" {
				margin, width, size = min(margin, column), max(width, column+1), size+len(c.text)
			}
		}
	}
	if width == 0 {
		return 0, 0
	} else if g.named && strings.HasPrefix(g.rows[0][margin].text, "#") { // at the start of a line, that would be a comment
		for i, row := range g.rows {
			g.rows[i] = slices.Insert(row, 0, cell{})
		}
		return width + 1, size
	}
	for i, row := range g.rows {
		g.rows[i] = row[min(margin, len(row)):]
	}
	return width - margin, size
}

// spellAlike gives stored numbers the decimal mark of those that were typed as text, and leaves the time
// out of a column whose moments are all at midnight.
func (g *grid) spellAlike(width int) {
	timed := make([]bool, width)
	g.mark = g.typedMark(width)
	for _, row := range g.rows {
		for column, c := range row {
			if c.kind == momentCell && !strings.HasSuffix(c.text, midnight) {
				timed[column] = true
			}
		}
	}
	for _, row := range g.rows {
		for column := range row {
			if c := &row[column]; c.kind == realCell && g.mark == ',' {
				c.text = strings.Replace(c.text, ".", ",", 1)
			} else if c.kind == momentCell && !timed[column] {
				c.text = strings.TrimSuffix(c.text, midnight)
			}
		}
	}
}

// typedMark is a comma if one was typed as a decimal mark in a column that is mostly numbers. Among words, 1,2 is a list.
func (g *grid) typedMark(width int) byte {
	for column := range width {
		if !slices.ContainsFunc(g.rows, func(row []cell) bool {
			return column < len(row) && row[column].kind == textCell && data.ShowsDecimalComma(row[column].text)
		}) {
			continue
		}
		numbers, words := 0, -1 // the header is no cell
		for row := range g.rows {
			if text := strings.TrimSpace(g.at(row, column).text); schema.IsNumeral(text) {
				numbers++
			} else if !(data.Cell{Text: text}).IsMissing() {
				words++
			}
		}
		if numbers > words {
			return ','
		}
	}
	return '.'
}

// restore gives a table what a line of CSV could not carry: the line breaks in its cells, and how its columns were stored.
func (g *grid) restore(t *Table) {
	others, marks := make([]bool, len(t.Columns)), make([]byte, len(t.Columns))
	for i, row := range t.Rows {
		for column := range row {
			c := g.at(t.Lines[i]-1, column)
			row[column] = strings.TrimSpace(c.text)
			others[column] = others[column] || c.kind != textCell
			if c.kind == realCell && strings.IndexByte(c.text, g.mark) >= 0 {
				marks[column] = g.mark
			}
		}
		if g.named {
			t.Lines[i]--
		}
	}
	t.stored = map[string]schema.Storage{}
	for column, name := range t.Columns {
		namesake := t.stored[name]
		t.stored[name] = schema.Storage{Text: namesake.Text || !others[column], Mark: cmp.Or(namesake.Mark, marks[column])}
	}
	if g.named && t.Columns[0] == "" { // crop added it
		t.Columns = t.Columns[1:]
		for i, row := range t.Rows {
			t.Rows[i] = row[1:]
		}
	}
}
