package flow

import (
	"slices"

	"github.com/hunch/hunch/internal/lang/stan/syntax"
)

// Constant is a variable of the data that does not belong to the rows, so that a fit holds only for its value.
type Constant struct {
	Name         string
	CountsGroups bool
	Groups       []bool // whether each axis runs over groups, which a prediction may add to
}

// Constants lists them. If no outcome has rows, all the data are one row, and there are none.
func (p Program) Constants() (all []Constant) {
	outcomes, _ := p.Outcomes()
	groups, counts, rowSizes := p.GroupCounts(), Set{}, map[string]bool{}
	for _, d := range p.Declared(syntax.Data) {
		if outcomes[p.Symbols[d.Name]] && Sizes(d) != nil {
			rows := Sizes(d)[max(slices.IndexFunc(Sizes(d), func(e syntax.Expr) bool { _, fixed := p.literal(e); return !fixed }), 0)]
			rowSizes[p.spelling(rows)] = true
			p.reads(rows, func(name *syntax.Ident) { counts[p.Symbols[name]] = true }, nil)
		}
	}
	countsRows := func(e syntax.Expr) bool { return isName(e) && counts[p.Symbols[e.(*syntax.Ident)]] }
	isRows := func(size syntax.Expr) bool { return rowSizes[p.spelling(size)] || syntax.Find(size, countsRows) != nil }
	for _, d := range p.Declared(syntax.Data) {
		symbol := p.Symbols[d.Name]
		if len(rowSizes) == 0 || outcomes[symbol] || counts[symbol] || slices.ContainsFunc(Sizes(d), isRows) {
			continue
		}
		c := Constant{Name: symbol.Name, CountsGroups: groups[symbol]}
		for _, size := range Sizes(d) {
			c.Groups = append(c.Groups, groups[p.Count(size)])
		}
		all = append(all, c)
	}
	return all
}
