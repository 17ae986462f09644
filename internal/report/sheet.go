package report

import (
	"encoding/csv"
	"io"
	"iter"
	"strconv"
	"strings"
)

// CSV writes rows so that a spreadsheet takes no text for a formula. It may change them.
func CSV(w io.Writer, rows iter.Seq[[]string]) error { return Separated(w, rows, ',', isDecimal) }

// Separated is CSV with any separator, and a test for further spellings of a number, which need no escape.
func Separated(w io.Writer, rows iter.Seq[[]string], separator rune, isNumber func(string) bool) error {
	out := csv.NewWriter(w)
	out.Comma = separator
	for row := range rows {
		for i, cell := range row {
			if trimmed := strings.TrimSpace(cell); len(trimmed) > 1 && strings.ContainsRune("=+-@", rune(trimmed[0])) && !isDecimal(cell) && !isNumber(trimmed) {
				row[i] = "'" + cell
			}
		}
		if err := out.Write(row); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func isDecimal(text string) bool {
	text = strings.Replace(text, ",", ".", 1)
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && (strings.Trim(text, "+-.0123456789eE") == "" || text == "-Inf")
}
