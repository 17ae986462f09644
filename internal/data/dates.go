package data

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hunch/hunch/internal/data/spelling"
)

// timeline gives each label of a group its place in time. Two spellings of one date have the same.
type timeline map[string]int

// timelineOf returns nil unless the known labels and those of the columns are all dates, or all names of months.
// Known labels already have their order, so then it matters only which spellings are of one date.
func timelineOf(columns []picked, known []string) (timeline, error) {
	labels := slices.Clone(known)
	for _, p := range columns {
		if !p.holdsLabels() {
			return nil, nil
		}
		seen := map[string]bool{}
		for place, label := range p.labels() {
			if !seen[label] && !p.lacks(p.row(place)) {
				labels, seen[label] = append(labels, label), true
			}
		}
	}
	if len(labels) == 0 || !strings.ContainsAny(labels[0], "0123456789") {
		return rankDates(labels, readMonth), nil
	}
	calendar := spelling.NewCalendar()
	inOrder := func(order spelling.Order) timeline {
		return rankDates(labels, func(label string) (time.Time, bool) {
			t, _, ok := calendar.Read(label, order)
			return t, ok
		})
	}
	one, other := inOrder(spelling.DayFirst), inOrder(spelling.MonthFirst)
	switch {
	case one == nil:
		return other, nil
	case other == nil:
		return one, nil
	}
	toOther, toOne := map[int]int{}, map[int]int{}
	for _, label := range labels {
		a, b := one[label], other[label]
		if toOther[a], toOne[b] = cmp.Or(toOther[a], b), cmp.Or(toOne[b], a); toOther[a] != b || toOne[b] != a || known == nil && a != b {
			return nil, fmt.Errorf("%s has dates such as %s, and none shows whether the day or the month is first; write them as 2020-12-31, or list them in order with --levels",
				columns[0].name, quote(label))
		}
	}
	return one, nil
}

func readMonth(label string) (time.Time, bool) {
	t, err := time.Parse("January", label)
	if err != nil {
		t, err = time.Parse("Jan", label)
	}
	return t, err == nil
}

// rankDates counts from 1. It returns nil if a label is no date.
func rankDates(labels []string, read func(string) (time.Time, bool)) timeline {
	dates := map[string]time.Time{}
	for _, label := range labels {
		t, ok := read(label)
		if !ok {
			return nil
		}
		dates[label] = t
	}
	sorted, ranks := slices.CompactFunc(slices.SortedFunc(maps.Values(dates), time.Time.Compare), time.Time.Equal), timeline{}
	for label, t := range dates {
		before, _ := slices.BinarySearchFunc(sorted, t, time.Time.Compare)
		ranks[label] = before + 1
	}
	return ranks
}
