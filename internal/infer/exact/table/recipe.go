package table

import "slices"

// Recipe is the loops of one contraction, kept for other tables of the same shapes. The zero value has none.
type Recipe struct {
	run
	block, starts []offsets
	products      float64
}

// Record gives the loops for tables like these, unless they are so long that choosing them again costs nothing.
// An operand that is sparse must stay the same.
func (e *Engine) Record(out, a, b *Table, maximum bool) Recipe {
	if b.sparse() {
		a, b = b, a
	}
	products := e.begin(out.Scope, a, b)
	if products == 0 || products > shared {
		return Recipe{}
	}
	r := Recipe{run: run{length: 1, maximum: maximum}, starts: []offsets{{}}, products: float64(products)}
	e.takeRun(&r.run)
	e.sortAxes(out, a, b)
	e.takeBlock(max(products/r.length, tiny*tiny/8))
	r.block = slices.Clone(e.block)
	for _, x := range e.axes {
		r.starts = expand(r.starts, x)
	}
	return r
}

// Follow is Contract. It reports false, and does nothing, if there are no loops or an operand's weights are too far
// apart for them.
func (r *Recipe) Follow(out, a, b *Table) bool {
	if r.block == nil || a.wide() || b.wide() {
		return false
	}
	if b.sparse() {
		a, b = b, a
	}
	clear(out.Values)
	for _, at := range r.starts {
		r.accumulate(out.Values[at.out:], a.Values[at.a:], b.Values[at.b:], r.block)
	}
	out.rare = nil
	out.settle(a, b, r.products)
	return true
}
