package sweep

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hunch/hunch/internal/families/expo"
	"github.com/hunch/hunch/internal/form"
	"github.com/hunch/hunch/internal/special"
)

// chain is a point, and the statistics of the rows that hold there.
type chain struct {
	*Plan
	*workspace
	r          *rand.Rand
	point      []float64
	holds      []bool // for each case
	totals     []total
	moments    []moments
	precisions []precision
	widths     []float64 // of the slices
	adapting   bool
	work       int64 // the pools and rows that it has weighed
}

// workspace is the memory of one thread.
type workspace struct {
	eval                         *form.Evaluator
	shifts, cross, scatter, pull []float64 // see chain.residuals and chain.pullOf
	vector, natural, spare       []float64
	line                         line
}

// total is the weight of some rows. It is exactly 0 when there are none, whatever has been added and taken away.
type total struct {
	weight float64
	rows   int
}

func (t *total) add(weight, sign float64) {
	if t.weight, t.rows = t.weight+sign*weight, t.rows+int(sign); t.rows == 0 {
		t.weight = 0
	}
}

// moments are a bell's sufficient statistics. Each row gives a vector u of its multiples, and then its residuals when
// the atoms are at an origin. Raw sums of squares lose their digits far from that origin, so it follows the chain.
type moments struct {
	total
	shared bool      // with other chains
	sums   []float64 // Σ uuᵀ, then the origin, then for each component the squares that have been taken away
}

func (b *bell) parts(sums []float64) (products, origin, removed []float64) {
	width := len(b.slots) + b.order
	return sums[:width*width], sums[width*width:][:len(b.slots)], sums[width*width+len(b.slots):]
}

// precision is a spread at the present point.
type precision struct {
	fresh   bool
	matrix  []float64
	logPeak float64 // the log density of a residual of 0; −∞ if the spread is not valid
}

// set moves a number.
func (c *chain) set(v *variable, x float64) {
	c.point[v.First] = x
	c.moved(v)
}

// moved forgets what depends on a variable.
func (c *chain) moved(v *variable) {
	for _, s := range v.spreads {
		c.precisions[s].fresh = false
	}
	c.eval.Move(c.point)
}

func (c *chain) open(gate form.Term) bool { return gate == form.True || c.eval.Number(gate) != 0 }

func (c *chain) atom(s slot) float64 {
	if s.element < 0 {
		return c.eval.Number(s.atom)
	}
	return c.point[s.element]
}

func (c *chain) slope(s slope) float64 {
	if s.term == form.True {
		return 1
	}
	return c.eval.Number(s.term)
}

// caseOf returns the case of a fork that the point is in.
func (c *chain) caseOf(f *fork) int32 {
	when, stride := f.first, int32(1)
	for _, i := range f.variables {
		if i == 0 {
			break
		}
		v := &c.Variables[i-1]
		when, stride = when+stride*int32(c.point[v.First]), stride*int32(v.States())
	}
	return when
}

// count adds the rows of a case to their pools or, with a sign of −1, takes them out.
func (c *chain) count(when int32, sign float64) {
	c.holds[when] = sign > 0
	rows := c.rowsOf(when)
	for i := range rows {
		if r := &rows[i]; r.numbers < 0 {
			c.totals[r.pool].add(r.weight, sign)
		} else {
			c.accumulate(r, sign)
		}
	}
}

func (c *chain) own(m *moments) {
	if m.shared {
		m.sums, m.shared = slices.Clone(m.sums), false
	}
}

func (c *chain) accumulate(r *row, sign float64) {
	b, m := &c.bells[r.pool], &c.moments[r.pool]
	c.own(m)
	products, origin, removed := b.parts(m.sums)
	if m.add(r.weight, sign); m.rows == 0 {
		clear(products)
		clear(removed)
		return
	}
	u := append(c.vector[:0], c.numbers[r.numbers:][:len(origin)+b.order]...)
	c.vector = u
	for j, s := range b.slots {
		u[len(origin)+int(s.component)] += u[j] * origin[j]
	}
	for i, x := range u {
		x *= sign * r.weight
		for j, row := 0, products[i*len(u):][:len(u)]; j < len(u); j++ {
			row[j] += x * u[j]
		}
	}
	for d := 0; sign < 0 && d < b.order; d++ {
		removed[d] += r.weight * u[len(origin)+d] * u[len(origin)+d]
	}
}

// recentre counts a bell's rows afresh, with its origin at the present point.
func (c *chain) recentre(pool int32) {
	b, m := &c.bells[pool], &c.moments[pool]
	c.own(m)
	clear(m.sums)
	_, origin, _ := b.parts(m.sums)
	for j, s := range b.slots {
		origin[j] = c.atom(s)
	}
	m.total = total{}
	for _, i := range b.rows {
		if c.holds[c.rows[i].when] {
			c.accumulate(&c.rows[i], 1)
		}
	}
}

// residuals sums, over a bell's rows at the present point, each multiple times each residual into the workspace's cross,
// and the products of the residuals into its scatter.
func (c *chain) residuals(pool int32) {
	if !c.tryResiduals(pool) {
		c.recentre(pool)
		c.tryResiduals(pool)
	}
}

// leastLeft is the share of its terms' size that a sum of squares must keep.
const leastLeft = 1e-6

// tryNumbers is tryResiduals for a bell of one component.
func (c *chain) tryNumbers(slots []slot, sums []float64) bool {
	n := len(slots)
	width := n + 1
	last, origin := sums[n*width:][:width], sums[width*width:][:width]
	shifts, cross := c.shifts[:n], c.cross[:n]
	for j, s := range slots {
		shifts[j] = c.atom(s) - origin[j]
	}
	scatter := last[n]
	size := scatter + origin[n]
	for j, shift := range shifts {
		row, sum := sums[j*width:][:n], last[j]
		for l, x := range row {
			sum += x * shifts[l]
		}
		cross[j] = sum
		scatter += shift * (sum + last[j])
		size += shift * shift * row[j]
	}
	c.scatter[0] = scatter
	return !(scatter < leastLeft*size && size <= math.MaxFloat64)
}

// tryResiduals reports false if too many digits have cancelled.
func (c *chain) tryResiduals(pool int32) bool {
	b := &c.bells[pool]
	if c.work++; b.order == 1 {
		return c.tryNumbers(b.slots, c.moments[pool].sums)
	}
	products, origin, removed := b.parts(c.moments[pool].sums)
	slots, order := len(b.slots), b.order
	width, shifts := slots+order, c.shifts[:slots]
	for j, s := range b.slots {
		shifts[j] = c.atom(s) - origin[j]
	}
	for d := range order {
		first := 0
		for first < slots && int(b.slots[first].component) < d {
			first++
		}
		end, size := first, removed[d]+products[(slots+d)*(width+1)]
		for ; end < slots && int(b.slots[end].component) == d; end++ {
			size += shifts[end] * shifts[end] * products[end*(width+1)]
		}
		column := c.cross[d*width:][:width] // Σ u·(residual d)
		copy(column, products[(slots+d)*width:])
		for j := first; j < end; j++ {
			for i, x := range products[j*width:][:width] {
				column[i] += shifts[j] * x
			}
		}
		scatter := c.scatter[d*order:][:order]
		copy(scatter, column[slots:])
		for j, s := range b.slots {
			scatter[s.component] += shifts[j] * column[j]
		}
		if scatter[d] < leastLeft*size && size <= math.MaxFloat64 {
			return false
		}
	}
	return true
}

// pullOf returns the slope of a bell's log density in each of its atoms, and the bell's precision.
func (c *chain) pullOf(pool int32) (pull, precision []float64) {
	c.residuals(pool)
	b := &c.bells[pool]
	pull, precision = c.pull[:len(b.slots)], c.precision(b.spread).matrix
	for j, s := range b.slots {
		pull[j] = 0
		for d, p := range precision[int(s.component)*b.order:][:b.order] {
			pull[j] -= p * c.cross[d*(len(pull)+b.order)+j]
		}
	}
	return pull, precision
}

// stiffness is minus the second derivative of a bell's log density in two of its atoms.
func (c *chain) stiffness(pool int32, precision []float64, j, l int32) float64 {
	b := &c.bells[pool]
	return c.moments[pool].sums[int(j)*(len(b.slots)+b.order)+int(l)] * precision[int(b.slots[j].component)*b.order+int(b.slots[l].component)]
}

func (c *chain) precision(i int32) *precision {
	p := &c.precisions[i]
	if !p.fresh {
		c.refresh(p, c.spreads[i])
	}
	return p
}

func (c *chain) refresh(p *precision, s spread) {
	if p.fresh = true; s.joint == form.Scalar {
		sd := c.eval.Number(s.term)
		p.matrix, p.logPeak = append(p.matrix[:0], 1/(sd*sd)), -math.Log(sd)-special.LogSqrt2Pi
	} else {
		p.matrix = c.eval.Numbers(s.term, p.matrix[:0])
		order := form.Order(len(p.matrix))
		if s.joint == form.MultiNormal {
			p.logPeak = -expo.Invert(p.matrix, order) / 2
		} else {
			c.spare = append(c.spare[:0], p.matrix...)
			p.logPeak = expo.Cholesky(c.spare, order) / 2
		}
		p.logPeak -= float64(order) * special.LogSqrt2Pi
	}
	if !(p.logPeak <= math.MaxFloat64) {
		p.logPeak = math.Inf(-1)
	}
}

// ringing reports whether a bell counts here.
func (c *chain) ringing(pool int32) bool {
	return c.moments[pool].rows > 0 && c.open(c.bells[pool].gate)
}

func (c *chain) bellDensity(pool int32) (logDensity float64) {
	if !c.ringing(pool) {
		return 0
	}
	c.residuals(pool)
	p := c.precision(c.bells[pool].spread)
	for i, x := range p.matrix {
		logDensity -= x * c.scatter[i] / 2
	}
	return logDensity + c.moments[pool].weight*p.logPeak
}

// weight is that of a heap here.
func (c *chain) weight(pool int32) float64 {
	if c.work++; !c.open(c.heaps[pool].gate) {
		return 0
	}
	return c.totals[pool].weight
}

func (c *chain) heapDensity(pool int32) float64 {
	if weight := c.weight(pool); weight != 0 {
		return weight * c.eval.Number(c.heaps[pool].term)
	}
	return 0
}

// density adds up some pools.
func (c *chain) density(among *touching) (logDensity float64) {
	for _, pool := range among.heaps {
		logDensity += c.heapDensity(pool)
	}
	for _, pool := range among.bells {
		logDensity += c.bellDensity(pool)
	}
	return possible(logDensity)
}

// possible takes an undefined log density for −∞.
func possible(logDensity float64) float64 {
	if logDensity <= math.MaxFloat64 {
		return logDensity
	}
	return math.Inf(-1)
}

// caseDensity adds up the rows of a case, whether or not it holds.
func (c *chain) caseDensity(when int32) (logDensity float64) {
	rows := c.rowsOf(when)
	c.work += int64(len(rows))
	for i := range rows {
		if r := &rows[i]; r.numbers >= 0 {
			logDensity += c.residualDensity(r)
		} else if h := &c.heaps[r.pool]; r.weight != 0 && c.open(h.gate) {
			logDensity += r.weight * c.eval.Number(h.term)
		}
	}
	return possible(logDensity)
}

func (c *chain) residualDensity(r *row) float64 {
	b := &c.bells[r.pool]
	if !c.open(b.gate) {
		return 0
	}
	p, numbers := c.precision(b.spread), c.numbers[r.numbers:]
	if b.order == 1 {
		residual := numbers[len(b.slots)]
		for j, s := range b.slots {
			residual += numbers[j] * c.atom(s)
		}
		return r.weight * (p.logPeak - 0.5*p.matrix[0]*residual*residual)
	}
	residuals, squares := c.scatter[:b.order], 0.0
	copy(residuals, numbers[len(b.slots):])
	for j, s := range b.slots {
		residuals[s.component] += numbers[j] * c.atom(s)
	}
	for d, x := range residuals {
		for e, y := range residuals {
			squares += p.matrix[d*b.order+e] * x * y
		}
	}
	return r.weight * (p.logPeak - 0.5*squares)
}
