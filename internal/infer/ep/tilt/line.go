package tilt

import (
	"math"
	"slices"

	"github.com/hunch/hunch/internal/special"
)

// Integrand returns the log of a density at t, and fills in the features whose means are wanted. NaN counts as −∞.
type Integrand func(t float64, features []float64) float64

// Line integrates over the real numbers. It holds working memory, and its zero value is ready.
type Line struct {
	f       Integrand
	width   int       // of a record: a log density, and then the features
	values  []float64 // the records
	panels  []panel
	moments [2]float64
}

// panel is an interval, with the records of its nodes.
type panel struct {
	lo, hi           float64
	records          [7]int
	peak, mass, miss float64 // the mass and its error are in units of exp(peak)
}

// The Lobatto rule of four nodes, with Kronrod's extension to seven. Because the ends are nodes, a peak that one
// panel finds at its edge shows in its neighbour too.
func panelNodes() [7]float64 {
	const outer, inner = 0.816496580927726, 0.4472135954999579
	return [7]float64{-1, -outer, -inner, 0, inner, outer, 1}
}

func panelWeights() [7]float64 {
	return [7]float64{11.0 / 210, 72.0 / 245, 125.0 / 294, 16.0 / 35, 125.0 / 294, 72.0 / 245, 11.0 / 210}
}

func lobattoWeights() [7]float64 { return [7]float64{1.0 / 6, 0, 5.0 / 6, 0, 5.0 / 6, 0, 1.0 / 6} }

const (
	gridReach, gridStep = 12, 0.6
	// The tolerances are for the cruder rule of a pair. On a smooth density the finer one is far better.
	gridTolerance, panelTolerance = 2e-5, 2e-6
	maxPanels                     = 160
)

// Average returns the log of a density's mass, and fills in the means of its features. It is quickest for a density near
// the standard normal, but follows one that is narrow, far away, heavy in its tails or cut off.
func (l *Line) Average(f Integrand, means []float64) float64 {
	l.f, l.width, l.values = f, len(means)+1, l.values[:0]
	clear(means)
	if logMass, ok := l.onGrid(means); ok {
		return logMass
	}
	l.panels = l.panels[:0]
	for k := 0; k < 2*gridReach; k += 3 {
		l.panels = append(l.panels, l.panel(float64(k-gridReach)*gridStep, float64(k+3-gridReach)*gridStep, k*l.width, (k+3)*l.width))
	}
	peak, mass := l.total()
	for len(l.panels) < maxPanels && l.refine(peak, mass) {
		peak, mass = l.total()
	}
	if mass == 0 {
		return math.Inf(-1)
	}
	for _, p := range l.panels {
		for i, record := range p.records {
			l.gather(means, record, panelWeights()[i]*(p.hi-p.lo)/2*math.Exp(l.values[record]-peak)/mass)
		}
	}
	return peak + math.Log(mass)
}

// Shift is that by any factor, given its log.
func (l *Line) Shift(m, v float64, logFactor func(x float64) float64) Shift {
	if v == 0 {
		return Shift{LogMass: logFactor(m), Keep: 1}
	}
	sd := math.Sqrt(v)
	logMass := l.Average(func(t float64, features []float64) float64 {
		features[0], features[1] = t, t*t
		return logFactor(m+sd*t) - t*t/2
	}, l.moments[:])
	return standardised(logMass-special.LogSqrt2Pi, l.moments[0], l.moments[1]-l.moments[0]*l.moments[0], v)
}

func (l *Line) evaluate(t float64) (record int) {
	record = len(l.values)
	l.values = slices.Grow(l.values, l.width)[:record+l.width]
	if l.values[record] = l.f(t, l.values[record+1:]); !(l.values[record] < math.Inf(1)) {
		l.values[record] = math.Inf(-1)
	}
	return record
}

func (l *Line) gather(means []float64, record int, weight float64) {
	if weight > 0 {
		for k := range means {
			means[k] += weight * l.values[record+1+k]
		}
	}
}

// onGrid is the trapezoid rule, which is trusted if half of its nodes agree with the rest and its ends are empty.
func (l *Line) onGrid(means []float64) (float64, bool) {
	var weights [2*gridReach + 1]float64
	peak := math.Inf(-1)
	for k := range weights {
		record := l.evaluate(float64(k-gridReach) * gridStep)
		weights[k] = l.values[record]
		peak = max(peak, weights[k])
	}
	var halves [2]float64
	for k := range weights {
		weights[k] = math.Exp(weights[k] - peak)
		halves[k%2] += weights[k]
	}
	mass := halves[0] + halves[1]
	if !(math.Abs(halves[0]-halves[1]) < gridTolerance*mass && weights[0]+weights[2*gridReach] < 1e-7*mass) {
		return 0, false
	}
	for k, weight := range weights {
		l.gather(means, k*l.width, weight/mass)
	}
	return peak + math.Log(mass*gridStep), true
}

func (l *Line) panel(lo, hi float64, first, last int) panel {
	p := panel{lo: lo, hi: hi, records: [7]int{0: first, 6: last}, peak: max(l.values[first], l.values[last], -math.MaxFloat64)}
	for i := 1; i < 6; i++ {
		p.records[i] = l.evaluate((lo+hi)/2 + panelNodes()[i]*(hi-lo)/2)
		p.peak = max(p.peak, l.values[p.records[i]])
	}
	crude := 0.0
	for i, record := range p.records {
		height := math.Exp(l.values[record]-p.peak) * (hi - lo) / 2
		p.mass, crude = p.mass+panelWeights()[i]*height, crude+lobattoWeights()[i]*height
	}
	p.miss = math.Abs(p.mass - crude)
	return p
}

func (l *Line) total() (peak, mass float64) {
	peak = -math.MaxFloat64
	for i := range l.panels {
		peak = max(peak, l.panels[i].peak)
	}
	for i := range l.panels {
		mass += l.panels[i].mass * math.Exp(l.panels[i].peak-peak)
	}
	return peak, mass
}

// refine reaches further at each end that is not yet empty, and halves the panels that are too rough. It reports
// whether there were any.
func (l *Line) refine(peak, mass float64) bool {
	count := len(l.panels)
	open := func(t float64, record int) bool {
		return math.Abs(t) < 1e6 && (mass == 0 || t*t*math.Exp(l.values[record]-peak) > 1e-8*mass)
	}
	if p := l.panels[0]; open(p.lo, p.records[0]) {
		l.panels = slices.Insert(l.panels, 0, l.panel(2*p.lo, p.lo, l.evaluate(2*p.lo), p.records[0]))
	}
	if p := l.panels[len(l.panels)-1]; open(p.hi, p.records[6]) {
		l.panels = append(l.panels, l.panel(p.hi, 2*p.hi, p.records[6], l.evaluate(2*p.hi)))
	}
	for i := len(l.panels) - 1; i >= 0; i-- {
		p := l.panels[i]
		if middle := (p.lo + p.hi) / 2; p.miss*math.Exp(p.peak-peak) > panelTolerance*mass {
			l.panels[i] = l.panel(p.lo, middle, p.records[0], p.records[3])
			l.panels = slices.Insert(l.panels, i+1, l.panel(middle, p.hi, p.records[3], p.records[6]))
		}
	}
	return len(l.panels) > count
}
