package data

import (
	"math"
	"slices"
	"strings"
)

// IsTotalLabel reports whether a cell says that its row is of totals.
func IsTotalLabel(text string) bool {
	if text == "" || text[0] <= '9' {
		return false
	}
	text = strings.TrimSuffix(text, ":")
	return slices.ContainsFunc([]string{"total", "totals", "grand total", "sum", "average", "mean"}, func(label string) bool {
		return strings.EqualFold(text, label)
	})
}

// SumRow follows the place of a number for which [EndsInSum] holds, in a message.
const SumRow = "is the sum of those above it, so its row seems to be of totals; remove the row, or if it is data move it up"

// EndsInSum reports whether a column's last number is the sum of the others, and chance would hardly make it so: they are
// several, none is negative, and they do not merely double. A gap is NaN.
func EndsInSum(column []float64) bool {
	const fewest, rounding = 5, 1e-4
	if len(column) <= fewest {
		return false
	}
	last, sum, terms := column[len(column)-1], 0.0, 0
	for _, x := range column[:len(column)-1] {
		if x < 0 || 2*x >= last {
			return false
		} else if x > 0 {
			sum, terms = sum+x, terms+1
		}
	}
	return terms >= fewest && math.Abs(sum-last) <= rounding*sum
}
