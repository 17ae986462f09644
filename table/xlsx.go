package table

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Excel's limits.
const (
	maxSheetRows    = 1 << 20
	maxSheetColumns = 1 << 14
	maxCellLength   = 1<<15 - 1 // in UTF-16
)

const rootLinks = "_rels/.rels"

// epoch1900 is the day from which a workbook counts, unless it says 1904.
func epoch1900() time.Time { return time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC) }

// appendCellName writes a place, counted from 1, as in AB12.
func appendCellName(out []byte, column, row int) []byte {
	return strconv.AppendInt(appendLetters(out, column), int64(row), 10)
}

func appendLetters(out []byte, column int) []byte {
	if column == 0 {
		return out
	}
	return append(appendLetters(out, (column-1)/26), byte('A'+(column-1)%26))
}

func parseCellName(name string) (column, row int, err error) {
	digits := name
	for ; digits != "" && digits[0] >= 'A' && digits[0] <= 'Z' && column <= maxSheetColumns; digits = digits[1:] {
		column = 26*column + int(digits[0]-'A') + 1
	}
	if row, err = strconv.Atoi(digits); err != nil || column == 0 || row < 1 {
		return 0, 0, fmt.Errorf("%q names no cell", name)
	}
	return column, row, nil
}

// escapeLength is that of _x000D_ and the like, which stand for characters that XML cannot hold.
const escapeLength = len("_x000D_")

func escapeAt(text string) (_ rune, found bool) {
	if len(text) < escapeLength || text[:2] != "_x" || text[escapeLength-1] != '_' {
		return 0, false
	}
	code, err := strconv.ParseUint(text[2:escapeLength-1], 16, 16)
	return rune(code), err == nil
}

func unescape(text string) string {
	return withEscapes(text, func(r rune) (string, int) { return string(r), escapeLength })
}

// escape hides the underscore of text that only looks like an escape.
func escape(text string) string {
	return withEscapes(text, func(rune) (string, int) { return "_x005F_", 1 })
}

// withEscapes replaces so many bytes at the start of each.
func withEscapes(text string, replace func(rune) (with string, length int)) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	var out strings.Builder
	for text != "" {
		piece, length := text[:1], 1
		if r, found := escapeAt(text); found {
			piece, length = replace(r)
		}
		out.WriteString(piece)
		text = text[length:]
	}
	return out.String()
}
