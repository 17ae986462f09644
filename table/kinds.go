package table

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hunch/hunch/internal/data/spelling"
	"github.com/hunch/hunch/internal/fill/schema"
)

// kind is the type with which Excel or Parquet stores a cell.
type kind uint8

const (
	textCell kind = iota
	codeCell      // text that a number would spoil, such as 007
	truthCell
	integerCell
	realCell
	dateCell
	momentCell // a date and a time, in no zone
	utcCell    // a date and a time in UTC
)

// The spellings of ISO 8601.
const (
	timeLayout   = "15:04:05.999999999"
	momentLayout = time.DateOnly + "T" + timeLayout
	midnight     = "T00:00:00"
)

func (k kind) layout() string {
	return [...]string{dateCell: time.DateOnly, momentCell: momentLayout, utcCell: momentLayout + "Z"}[k]
}

func timeOf(t time.Time, k kind) cell { return cell{t.UTC().Format(k.layout()), k} }

func truthOf(truth bool) cell {
	if truth {
		return cell{"TRUE", truthCell}
	}
	return cell{"FALSE", truthCell}
}

// realOf writes the shortest text that gives back a float of so many bits.
func realOf(x float64, bits int) cell {
	format := byte('f')
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e21) {
		format = 'e'
	}
	return cell{strings.TrimPrefix(strconv.FormatFloat(x, format, -1, bits), "+"), realCell}
}

// value is a cell's text, read as the type that loses none of it.
type value struct {
	kind    kind
	integer int64 // also a truth
	real    float64
	time    time.Time
}

// reading says how to take the cells of a column.
type reading struct {
	schema.Storage
	grouped bool // its cells are known to be numbers, so marks for thousands can go
	literal bool // NA and the like are values
}

func (r reading) isMissing(text string) bool {
	return text == "" || !r.literal && spelling.IsMissing(text)
}

func (r reading) valueOf(text string) value {
	switch {
	case strings.EqualFold(text, "true"):
		return value{kind: truthCell, integer: 1}
	case strings.EqualFold(text, "false"):
		return value{kind: truthCell}
	case len(text) >= len(time.DateOnly) && text[4] == '-' && text[7] == '-':
		for k := dateCell; k <= utcCell; k++ {
			if t, err := time.Parse(k.layout(), strings.Replace(text, " ", "T", 1)); err == nil && t.Nanosecond()%1e3 == 0 {
				return value{kind: k, time: t}
			}
		}
	case text == "Inf" || text == "-Inf" || text == "NaN":
		x, _ := spelling.NonFinite(text)
		return value{kind: realCell, real: x}
	}
	return r.numberOf(text)
}

func (r reading) numberOf(text string) value {
	n, ok := spelling.Split(text)
	if !ok || n.Unit() != "" || r.Mark == 0 && n.Mark() == ',' {
		return value{}
	}
	mark := cmp.Or(r.Mark, '.')
	digits, x := n.Plain(mark), n.Value(mark)
	switch {
	case len(digits) < len(n.Digits) && !r.grouped:
		return value{}
	case text[0] == '+' || len(digits) > 1 && digits[0] == '0' && digits[1] != '.':
		return value{kind: codeCell}
	case !spelling.IsDigits(digits):
		return value{kind: realCell, real: x}
	case x < 0:
		digits = "-" + digits
	}
	if integer, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return value{kind: integerCell, integer: integer, real: x}
	}
	return value{kind: codeCell}
}

// respells reports whether a cell would read back otherwise, if it were stored with its type.
func respells(text string) bool {
	switch v := (reading{}).valueOf(text); v.kind {
	case textCell, codeCell:
		return false
	case truthCell:
		return text != truthOf(v.integer == 1).text
	case integerCell:
		return text != strconv.FormatInt(v.integer, 10)
	case realCell:
		return text != realOf(v.real, 64).text
	default:
		return text != timeOf(v.time, v.kind).text || strings.HasSuffix(text, midnight)
	}
}

// exactInteger bounds the integers of 15 digits, which are all that Excel keeps.
const exactInteger = 1e15

// survey is what one column holds, apart from its missing cells.
type survey struct {
	reading
	has  [utcCell + 1]bool
	long bool // it has an integer that a float would round
}

// only reports whether the column has cells, and all are of some kinds.
func (s survey) only(kinds ...kind) bool {
	for k, has := range s.has {
		if has && !slices.Contains(kinds, kind(k)) {
			return false
		}
	}
	return slices.Contains(s.has[:], true)
}

func (t *Table) surveys() []survey {
	columns, marks := make([]survey, len(t.Columns)), schema.Sheet{Columns: t.Columns, Rows: t.Rows}.DecimalMarks()
	for i, name := range t.Columns {
		r, known := t.read[name]
		if !known {
			r.Storage = t.stored[name]
			r.Mark = cmp.Or(r.Mark, marks[i])
		}
		columns[i].reading, columns[i].has[codeCell] = r, r.Text
	}
	for _, row := range t.Rows {
		for i, text := range row {
			if s := &columns[i]; !s.has[codeCell] && !s.isMissing(text) {
				v := s.valueOf(text)
				s.has[v.kind], s.long = true, s.long || v.kind == integerCell && math.Abs(v.real) >= exactInteger
			}
		}
	}
	return columns
}
