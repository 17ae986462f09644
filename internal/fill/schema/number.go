package schema

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// numeral is a number as it is written.
type numeral struct {
	negative       bool
	prefix, suffix string // a currency, or per cent
	digits         string // with their marks and any exponent
	mark           byte   // the decimal mark, if this numeral alone shows which that is
	unsure         bool   // its one mark may be for decimals or for thousands
}

func splitNumeral(text string) (n numeral, ok bool) {
	const signs, spaces = "$€£¥₹%", " \u00a0\u202f"
	takeSign := func() {
		if rest := strings.TrimLeft(text, "+-−"); len(text)-len(rest) == 1 || text == "−"+rest {
			n.negative, text = text[0] != '+', rest
		}
	}
	takeSign()
	if rest := strings.TrimLeft(text, signs+spaces); rest != text {
		n.prefix, text = text[:len(text)-len(rest)], rest
		takeSign()
	}
	n.digits = strings.TrimRight(text, signs+spaces)
	n.suffix = text[len(n.digits):]
	if n.digits == "" || strings.Trim(n.digits, "0123456789.,'’eE+-"+spaces) != "" || strings.ContainsAny(n.digits[:1], "+-") {
		return n, false
	}
	last := strings.LastIndexAny(n.digits, ".,")
	switch {
	case last < 0:
	case strings.IndexByte(n.digits, n.digits[last]) < last: // a decimal mark is never repeated
		n.mark = '.' + ',' - n.digits[last]
	case last >= 1 && last <= 3 && len(n.digits)-last == 4 && n.digits[0] != '0' && isDigits(n.digits[:last]+n.digits[last+1:]):
		n.unsure = true
	default:
		n.mark = n.digits[last]
	}
	_, ok = n.value('.')
	return n, ok
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// IsNumeral reports whether a cell is a number, perhaps with a currency, a per cent sign or marks for thousands.
func IsNumeral(text string) bool {
	_, ok := splitNumeral(text)
	return ok
}

// Plain respells a numeral of a column with some decimal mark, to have a point and no marks for thousands. It reports
// whether there were any of those. Other text stays as it is.
func Plain(text string, mark byte) (_ string, grouped bool) {
	if n, ok := splitNumeral(text); ok {
		if digits, ok := n.plain(mark); ok {
			return strings.Replace(text, n.digits, digits, 1), len(digits) < len(n.digits)
		}
	}
	return text, false
}

// plain takes the column's decimal mark, for a numeral that does not show its own.
func (n numeral) plain(mark byte) (string, bool) {
	if n.mark != 0 {
		mark = n.mark
	}
	whole, fraction, hasMark := strings.Cut(n.digits, string(mark))
	if groups := strings.FieldsFunc(whole, func(r rune) bool { return strings.ContainsRune(".,'’ \u00a0\u202f", r) }); len(groups) > 1 {
		// Groups of two are as in 12,34,567.
		if len(groups[0]) > 3 || len(groups[len(groups)-1]) != 3 || groups[0][0] == '0' ||
			slices.ContainsFunc(groups[1:], func(g string) bool { return len(g) != 3 && (len(g) != 2 || mark == ',') }) {
			return "", false
		}
		whole = strings.Join(groups, "")
	}
	if hasMark {
		whole += "." + fraction
	}
	return whole, true
}

func (n numeral) value(mark byte) (float64, bool) {
	const largest = 1e100 // whose square is still finite
	digits, ok := n.plain(mark)
	x, err := strconv.ParseFloat(digits, 64)
	if n.negative {
		x = 0 - x
	}
	return x, ok && err == nil && math.Abs(x) < largest
}

// isCode reports whether reading it as a number would lose leading zeros, or digits.
func (n numeral) isCode() bool {
	return isDigits(n.digits) && (len(n.digits) > 15 || len(n.digits) > 2 && n.digits[0] == '0')
}

// numerals describes those of a column.
type numerals struct {
	marks
	count, codes       int
	unsureComma        int // the first row that has one, from 1
	prefixes, suffixes map[string]int
}

func surveyNumerals(texts []string) numerals {
	s := numerals{prefixes: map[string]int{}, suffixes: map[string]int{}}
	for row, text := range texts {
		n, ok := splitNumeral(text)
		if !ok {
			continue
		}
		s.count++
		s.add(n)
		s.prefixes[n.prefix]++
		s.suffixes[n.suffix]++
		if n.isCode() {
			s.codes++
		}
		if n.unsure && s.unsureComma == 0 && strings.Contains(n.digits, ",") {
			s.unsureComma = row + 1
		}
	}
	return s
}

// readNumbers takes a cell with another currency than the column's to be bad.
func (c *Column) readNumbers(s numerals, mark byte) {
	prefix, suffix := commonest(s.prefixes), commonest(s.suffixes)
	unit := strings.TrimSpace(prefix + suffix)
	c.readAll(func(text string) (float64, bool) {
		n, ok := splitNumeral(text)
		if own := strings.TrimSpace(n.prefix + n.suffix); !ok || own != unit && own != "" {
			return 0, false
		}
		return n.value(mark)
	})
	c.Mark = mark
	decimals := c.findStep()
	c.spell = func(x float64) string {
		steps := math.Round(x / c.Step)
		text := prefix + strings.Replace(strconv.FormatFloat(math.Abs(steps)*c.Step, 'f', decimals, 64), ".", string(mark), 1) + suffix
		if steps < 0 {
			return "-" + text
		}
		return text
	}
}

// mergesLabels reports whether two labels would be one number, as the versions 1.1 and 1.10 would.
func (c *Column) mergesLabels(mark byte) bool {
	labels := map[float64]string{}
	for _, text := range c.texts {
		if n, ok := splitNumeral(text); ok {
			x, _ := n.value(mark)
			if other, seen := labels[x]; seen && other != fold(n.digits) {
				return true
			}
			labels[x] = fold(n.digits)
		}
	}
	return false
}

// findStep returns the decimals that the numbers need. With enough of them, their common divisor is no accident.
func (c *Column) findStep() (decimals int) {
	const significant, enough, exact = 12, 20, 1e15
	distinct := slices.Compact(c.Sorted())
	for _, x := range distinct {
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(math.Abs(x), 'e', significant, 64), "e")
		power, _ := strconv.Atoi(exponent)
		decimals = max(decimals, len(strings.TrimRight(mantissa, "0"))-len("0.")-power)
	}
	unit := math.Pow10(-min(decimals, 100))
	c.Step = unit
	if len(distinct) >= enough && max(-distinct[0], distinct[len(distinct)-1])/unit < exact {
		var divisor int64
		for _, x := range distinct {
			for rest := int64(math.Round(math.Abs(x) / unit)); rest != 0; {
				divisor, rest = rest, divisor%rest
			}
		}
		c.Step *= float64(max(divisor, 1))
	}
	return min(decimals, 100)
}
