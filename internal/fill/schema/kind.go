package schema

// Kind is the type of a column.
type Kind string

// The kinds.
const (
	Number     Kind = "number"
	Amount     Kind = "amount" // never negative, and skewed
	Count      Kind = "count"
	Date       Kind = "date"
	Category   Kind = "category"
	Boolean    Kind = "boolean"
	Key        Kind = "key" // of a linked table
	Identifier Kind = "identifier"
	Text       Kind = "text"
	Empty      Kind = "empty"

	// These settle the order in a date such as 03/04/2020. The column is then a Date.
	DayFirst   Kind = "day-first"
	MonthFirst Kind = "month-first"
)

// Declarable lists the kinds that a user may give a column.
func Declarable() []Kind {
	return []Kind{Number, Amount, Count, Date, DayFirst, MonthFirst, Category, Boolean, Identifier, Text}
}

// IsNumber reports whether the values are on a scale.
func (k Kind) IsNumber() bool { return k == Number || k == Amount || k == Count || k == Date }

// IsFilled reports whether other cells can tell what an empty one holds.
func (k Kind) IsFilled() bool { return k.IsNumber() || k == Category || k == Boolean || k == Key }

// IsSkewed reports whether the upper tail of some sorted numbers is over twice as long as the lower.
func IsSkewed(sorted []float64) bool {
	tail, median := len(sorted)/20, sorted[len(sorted)/2]
	return sorted[len(sorted)-1-tail]-median > 2*(median-sorted[tail])
}
