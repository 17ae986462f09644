package calibrate

import (
	"io"

	"github.com/hunch/hunch"
	"github.com/hunch/hunch/internal/posterior"
	"github.com/hunch/hunch/internal/posterior/ranks"
	"github.com/hunch/hunch/internal/report"
)

// Result has the Quantities that were tested, the numbers of Simulations and of Untrusted and Failed fits, and any Problems.
type Result ranks.Calibration

// Quantity is one element of a variable, or the "log likelihood". Ranks counts how often the truth had each rank. P is that of
// the test of uniformity, corrected for the number of quantities. Fault is empty if it passes, and is otherwise "too narrow",
// "too wide", "too low", "too high" or "uneven".
type Quantity = ranks.Quantity

func (r *Result) inner() *ranks.Calibration { return (*ranks.Calibration)(r) }

// Trusted is the verdict: every fit gave draws, and all the ranks seem uniform.
func (r *Result) Trusted() bool { return len(r.Problems) == 0 }

func layout(o hunch.TextOptions) report.Options {
	return report.Options{Width: o.Width, All: o.All, Colour: o.Colour}
}

// WriteText writes a histogram of each quantity's ranks, and the verdict.
func (r *Result) WriteText(w io.Writer, options hunch.TextOptions) error {
	return report.Calibration(w, r.inner(), layout(options))
}

// WriteAdvice writes the warnings, and what each fault means. It writes nothing if there are none.
func (r *Result) WriteAdvice(w io.Writer, options hunch.TextOptions) error {
	return report.Advice(w, &posterior.Summary{Warnings: r.Warnings, Problems: r.Problems}, layout(options))
}

// WriteJSON writes one object, with a member of "variables" for each quantity.
func (r *Result) WriteJSON(w io.Writer) error { return report.CalibrationJSON(w, r.inner()) }
