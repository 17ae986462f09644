package ask

import (
	"fmt"
	"math"

	"github.com/hunch/hunch/internal/data"
	"github.com/hunch/hunch/internal/expr"
)

// withConstants adds some scalar data to a fit's statistics, less any that JSON cannot hold.
func withConstants(statistics map[string][]float64, names []string, inputs *data.Bound) map[string][]float64 {
	for _, name := range names {
		if values, err := inputs.Read(name, expr.Real, nil); err == nil && !math.IsNaN(values[0]-values[0]) {
			if statistics == nil {
				statistics = map[string][]float64{}
			}
			statistics[name] = values
		}
	}
	return statistics
}

// changedConstants gives a sentence for each constant that differs from the fit's. It is no error, since a change may be meant.
func changedConstants(statistics map[string][]float64, names []string, inputs *data.Bound) (notes []string) {
	for _, name := range names {
		now, err := inputs.Read(name, expr.Real, nil)
		if fitted := statistics[name]; err == nil && len(fitted) == 1 && fitted[0] != now[0] {
			notes = append(notes, fmt.Sprintf("%s was %v in the fit, but is now %v. These predictions use the new value with parameters "+
				"that were fitted to the old one; unless you mean that, give the fit's value or fit again.", name, fitted[0], now[0]))
		}
	}
	return notes
}
