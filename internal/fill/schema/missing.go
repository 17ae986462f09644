package schema

import (
	"slices"
	"strings"

	"github.com/hunch/hunch/internal/data"
)

// IsMissing reports whether a cell is empty, or has one of the sheet's marks for that.
func (s Sheet) IsMissing(text string) bool {
	if text = strings.TrimSpace(text); s.Missing != nil {
		return text == "" || slices.Contains(s.Missing, text)
	}
	return data.Cell{Text: text}.IsMissing() || strings.EqualFold(text, "nan")
}

// reclaimLabels gives back the usual marks that are labels in their column: None, as among treatments, and - beside +.
func (s Sheet) reclaimLabels(c *Column, i int) {
	if s.Missing != nil {
		return
	}
	signs := slices.ContainsFunc(c.texts, func(text string) bool {
		return strings.ContainsAny(text, "+＋±") && strings.Trim(text, "+＋±-−/() ") == ""
	})
	c.Empty = slices.DeleteFunc(c.Empty, func(row int) bool {
		if text := strings.TrimSpace(s.Rows[row][i]); strings.EqualFold(text, "none") || signs && text == "-" {
			c.texts[row] = text
		}
		return c.texts[row] != ""
	})
}
