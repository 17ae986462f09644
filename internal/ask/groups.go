package ask

import (
	"cmp"
	"slices"

	"github.com/hunch/hunch/internal/core"
)

// Group is the rows of a table that have one value.
type Group struct {
	First  int // of its rows
	Weight float64
}

// Groups joins the rows that have equal keys, and returns the heaviest first.
func Groups(rows int, describe func(row int) (key core.Digest, weight float64)) (groups []Group) {
	var keys core.Numbering
	for row := range rows {
		key, weight := describe(row)
		place, added := keys.Add(key)
		if added {
			groups = append(groups, Group{First: row})
		}
		groups[place].Weight += weight
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(b.Weight, a.Weight) })
	return groups
}
