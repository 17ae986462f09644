package spelling

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Order settles a date such as 03/04/2020.
type Order uint8

// The orders.
const (
	DayFirst Order = iota + 1
	MonthFirst
)

// Layout is a spelling of dates.
type Layout struct {
	Text  string // in the notation of package time
	Order Order  // or 0, unless the other order would have the same shape
}

// dateLayouts lists the spellings. Of two that read a date alike, the earlier is the one that it is written in.
func dateLayouts() (layouts []Layout) {
	days := []Layout{{Text: "2006-01-02"}, {Text: "2006-1-2"}, {Text: "2006/01/02"}, {Text: "2006/1/2"}, {Text: "2006.01.02"}}
	for _, year := range []string{"2006", "06"} {
		days = append(days, Layout{Text: "02.01." + year})
		for _, form := range []string{"%[1]s/%[2]s/", "%[1]s-%[2]s-"} {
			for _, parts := range [][2]string{{"02", "01"}, {"2", "1"}} {
				days = append(days, Layout{fmt.Sprintf(form, parts[0], parts[1]) + year, DayFirst}, Layout{fmt.Sprintf(form, parts[1], parts[0]) + year, MonthFirst})
			}
		}
		for _, form := range []string{"2 Jan ", "2 January ", "02-Jan-", "2-Jan-", "Jan 2, ", "January 2, ", "Jan 2 ", "January 2 "} {
			days = append(days, Layout{Text: form + year})
		}
	}
	days = append(days, Layout{Text: "2.1.2006"}, Layout{Text: "Monday, January 2, 2006"}, Layout{Text: "Mon, 2 Jan 2006"}, Layout{Text: "Monday, 2 January 2006"})
	for _, clock := range []string{"", " 15:04", " 15:04:05", "T15:04", "T15:04:05", "T15:04:05Z07:00", " 15:04:05Z07:00", " 3:04 PM", " 3:04:05 PM"} {
		for _, day := range days {
			layouts = append(layouts, Layout{day.Text + clock, day.Order})
		}
	}
	return append(layouts, Layout{Text: "2006-01"}, Layout{Text: "Jan 2006"}, Layout{Text: "January 2006"})
}

// Calendar reads the dates of a column, whose cells may differ in their spelling.
type Calendar struct {
	shapes map[string][]Layout // those that may read a text of each shape
}

// shapeOf is a text with each run of digits as 0, and each run of letters as a.
func shapeOf(text string) string {
	shape := make([]byte, 0, len(text))
	for _, b := range []byte(text) {
		if b >= '0' && b <= '9' {
			b = '0'
		} else if lower := b | ' '; lower >= 'a' && lower <= 'z' {
			b = 'a'
		}
		if len(shape) == 0 || shape[len(shape)-1] != b {
			shape = append(shape, b)
		}
	}
	return string(shape)
}

// NewCalendar returns one that knows the usual spellings, in English.
func NewCalendar() *Calendar {
	c := &Calendar{shapes: map[string][]Layout{}}
	for _, l := range dateLayouts() {
		var shapes []string
		for _, offset := range []int{0, 3600, -3600} {
			for _, seconds := range []string{"05", "05.000"} {
				sample := time.Date(2001, 2, 3, 4, 5, 6, 0, time.FixedZone("", offset))
				shapes = append(shapes, shapeOf(sample.Format(strings.Replace(l.Text, "05", seconds, 1))))
			}
		}
		slices.Sort(shapes)
		for _, shape := range slices.Compact(shapes) {
			c.shapes[shape] = append(c.shapes[shape], l)
		}
	}
	return c
}

// Read takes the first layout that serves, and is not of the other order.
func (c *Calendar) Read(text string, order Order) (_ time.Time, _ Layout, ok bool) {
	for _, l := range c.shapes[shapeOf(text)] {
		if l.Order == 0 || l.Order == order {
			if t, err := time.Parse(l.Text, text); err == nil {
				return t, l, true
			}
		}
	}
	return time.Time{}, Layout{}, false
}
