package ranks

// Calibration is the outcome of fitting many simulated data sets.
type Calibration struct {
	Model       string
	Observed    []string // the variables that were simulated, and given to each fit
	Simulations int
	Draws       int // of each fit, among which the truth is ranked
	Untrusted   int // fits that failed their own checks; their ranks count
	Failed      int // fits that gave no draws
	// FalseAlarm bounds the probability that right inference gives any quantity a Fault.
	FalseAlarm float64
	Quantities []Quantity
	Warnings   []string
	Problems   []string // what is wrong, in plain words
}

// Quantity is one element of a variable, or the log likelihood.
type Quantity struct {
	Name  string
	Ranks Tally
	P     float64 // of the test of uniformity, multiplied by the number of quantities
	Fault Shape   // empty unless P is below the rate of false alarms
}

// Judge tests each quantity.
func (c *Calibration) Judge() {
	for i := range c.Quantities {
		q := &c.Quantities[i]
		p, shape := q.Ranks.Test()
		if q.P = min(p*float64(len(c.Quantities)), 1); q.P < c.FalseAlarm {
			q.Fault = shape
		}
	}
}
