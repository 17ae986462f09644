package mixture

import (
	"fmt"
	"math"
)

// oddity is a given cell that is less probable than its limit allows. Its zero value is no cell.
type oddity struct {
	found  bool
	column int
	ratio  float64 // of the probability to the limit
}

func (o *oddity) consider(column int, ratio float64) {
	if ratio < 1 && (!o.found || ratio < o.ratio) {
		*o = oddity{true, column, ratio}
	}
}

// oddTail is the two-sided tail probability that a true model would pass in one table of ten.
func (e *encoding) oddTail() float64 { return min(0.1/float64(e.rows*len(e.measures)), 1e-4) }

// oddChance is the probability below which a label is out of place, and not merely rare. A wrong label teaches the
// model that it happens once in its class, so the limit is some cells' share of the column.
func (n *nominal) oddChance(label int) float64 { return min(8/float64(n.given), n.frequency(label)/8) }

// sureLabel is how probable another label must be, for a given one to look wrong.
const sureLabel = 0.9

// miscalibrated names the columns whose 90% intervals held under 80% of the numbers that were held out, by more than
// chance explains.
func (e *encoding) miscalibrated(t *trial) (problems []string) {
	const tolerated, standardErrors = 0.8, 3
	for d, m := range e.measures {
		inside, cells := 0.0, float64(len(t.ranks[d]))
		for _, rank := range t.ranks[d] {
			if rank >= 0.05 && rank <= 0.95 {
				inside++
			}
		}
		if m.column < e.own && len(m.Empty) > 0 && inside < tolerated*cells-standardErrors*math.Sqrt(cells*tolerated*(1-tolerated)) {
			problems = append(problems, fmt.Sprintf("The 90%% intervals of %q held only %.0f of %.0f numbers that the fit had not seen. Check the column's type, or edit the model.", m.Name, inside, cells))
		}
	}
	return problems
}
