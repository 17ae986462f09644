package ask

import (
	"cmp"
	"math"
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

// DoubtBest returns a problem if some effective draws are too few to tell the heaviest of several groups from the next.
func DoubtBest(groups []Group, effective float64) []string {
	// The difference of two shares has a variance of about their sum, over the number of draws.
	if first, second := groups[0].Weight, groups[1].Weight; first-second < 3*math.Sqrt((first+second)/effective) {
		return []string{"The draws are too few to tell these values from the next most probable. Query fewer variables, or ask for more draws."}
	}
	return nil
}
