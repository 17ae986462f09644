package report

import (
	"encoding/csv"
	"io"
	"iter"
	"strings"

	"github.com/hunch/hunch/internal/data/spelling"
)

// CSV writes rows so that a spreadsheet takes no text for a formula. It may change them.
func CSV(w io.Writer, rows iter.Seq[[]string]) error { return Separated(w, rows, ',') }

// Separated is CSV with any separator. A number, such as -5% or -$5.00, needs no escape.
func Separated(w io.Writer, rows iter.Seq[[]string], separator rune) error {
	out := csv.NewWriter(w)
	out.Comma = separator
	for row := range rows {
		for i, cell := range row {
			if trimmed := strings.TrimSpace(cell); len(trimmed) > 1 && strings.ContainsRune("=+-@", rune(trimmed[0])) && !spelling.IsNumeral(trimmed) && cell != "-Inf" {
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
