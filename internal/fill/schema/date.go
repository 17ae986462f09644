package schema

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hunch/hunch/internal/data/spelling"
)

// layout is a spelling of dates, in the notation of package time.
type layout struct {
	text  string
	order Kind // DayFirst or MonthFirst, if the other order would have the same shape
}

// dateLayouts lists the spellings. Of two that read a date alike, the earlier is the one that it is written in.
func dateLayouts() (layouts []layout) {
	days := []layout{{text: "2006-01-02"}, {text: "2006-1-2"}, {text: "2006/01/02"}, {text: "2006/1/2"}, {text: "2006.01.02"}}
	for _, year := range []string{"2006", "06"} {
		days = append(days, layout{text: "02.01." + year})
		for _, form := range []string{"%[1]s/%[2]s/", "%[1]s-%[2]s-"} {
			for _, parts := range [][2]string{{"02", "01"}, {"2", "1"}} {
				days = append(days, layout{fmt.Sprintf(form, parts[0], parts[1]) + year, DayFirst}, layout{fmt.Sprintf(form, parts[1], parts[0]) + year, MonthFirst})
			}
		}
		for _, form := range []string{"2 Jan ", "2 January ", "02-Jan-", "2-Jan-", "Jan 2, ", "January 2, ", "Jan 2 ", "January 2 "} {
			days = append(days, layout{text: form + year})
		}
	}
	days = append(days, layout{text: "2.1.2006"}, layout{text: "Monday, January 2, 2006"}, layout{text: "Mon, 2 Jan 2006"}, layout{text: "Monday, 2 January 2006"})
	for _, clock := range []string{"", " 15:04", " 15:04:05", "T15:04", "T15:04:05", "T15:04:05Z07:00", " 15:04:05Z07:00", " 3:04 PM", " 3:04:05 PM"} {
		for _, day := range days {
			layouts = append(layouts, layout{day.text + clock, day.order})
		}
	}
	return append(layouts, layout{text: "2006-01"}, layout{text: "Jan 2006"}, layout{text: "January 2006"})
}

// calendar reads the dates of a column, whose cells may differ in their spelling.
type calendar struct {
	shapes map[string][]layout // those that may read a text of each shape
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

func newCalendar() *calendar {
	c := &calendar{shapes: map[string][]layout{}}
	for _, l := range dateLayouts() {
		var shapes []string
		for _, offset := range []int{0, 3600, -3600} {
			for _, seconds := range []string{"05", "05.000"} {
				sample := time.Date(2001, 2, 3, 4, 5, 6, 0, time.FixedZone("", offset))
				shapes = append(shapes, shapeOf(sample.Format(strings.Replace(l.text, "05", seconds, 1))))
			}
		}
		slices.Sort(shapes)
		for _, shape := range slices.Compact(shapes) {
			c.shapes[shape] = append(c.shapes[shape], l)
		}
	}
	return c
}

// read takes the first layout that serves, and is not of the other order.
func (c *calendar) read(text string, order Kind) (_ time.Time, _ layout, ok bool) {
	if t, ok := fromSerial(text); ok {
		return t, layout{text: serialLayout}, true
	}
	for _, l := range c.shapes[shapeOf(text)] {
		if l.order == "" || l.order == order {
			if t, err := time.Parse(l.text, text); err == nil {
				return t, l, true
			}
		}
	}
	return time.Time{}, layout{}, false
}

// A spreadsheet shows a date that has lost its format as the days since the end of 1899.
const (
	serialLayout = "serial"
	serialOf1970 = 25569
	day          = 24 * 60 * 60
)

// fromSerial takes those of five digits, which are from 1927 to 2173.
func fromSerial(text string) (time.Time, bool) {
	n, ok := spelling.Split(text)
	days := n.Value(0)
	return time.Unix(int64(math.Round((days-serialOf1970)*day)), 0).UTC(), ok && n.Unit() == "" && days >= 1e4 && days < 1e5
}

// dates describes those of a column.
type dates struct {
	count, serials       int
	dayFirst, monthFirst int // how many can be read only so
	unsure               int // the first row that can be read in two ways, from 1
}

func (c *calendar) survey(texts []string) (s dates) {
	for row, text := range texts {
		one, l, isOne := c.read(text, DayFirst)
		other, isOther := one, isOne
		if !isOne || l.order != "" {
			other, _, isOther = c.read(text, MonthFirst)
		}
		switch {
		case !isOne && !isOther:
			continue
		case !isOther:
			s.dayFirst++
		case !isOne:
			s.monthFirst++
		case s.unsure == 0 && !one.Equal(other):
			s.unsure = row + 1
		}
		if s.count++; l.text == serialLayout {
			s.serials++
		}
	}
	return s
}

func (c *Column) readDates(calendar *calendar, order Kind) {
	spellings, zone, offset := map[string]int{}, time.UTC, 0
	c.Kind, c.Step = Date, day
	firsts := true // of their months
	c.readAll(func(text string) (float64, bool) {
		t, l, ok := calendar.read(text, order)
		if ok {
			spellings[l.text]++
			_, offset = t.Zone()
			zone, firsts = time.FixedZone("", offset), firsts && t.Day() == 1
			if hour, minute, second := t.Clock(); second > 0 {
				c.Step = 1
			} else if hour+minute > 0 {
				c.Step = min(c.Step, 60)
			}
		}
		return float64(t.Unix()), ok
	})
	usual, step := unpadded(spellings), c.Step
	monthly := firsts && step == day
	if monthly {
		c.Step *= 30
	}
	c.spell = func(x float64) string {
		t := time.Unix(int64(math.Round((x+float64(offset))/step)*step)-int64(offset), 0).In(zone)
		if monthly {
			t = t.AddDate(0, 0, 15)
			t = t.AddDate(0, 0, 1-t.Day())
		}
		if usual == serialLayout {
			return strconv.FormatFloat(math.Round((serialOf1970+float64(t.Unix())/day)*1e6)/1e6, 'f', -1, 64)
		}
		return t.Format(usual)
	}
}

// unpadded returns the commonest layout. A date such as 12/25/2020 suits one that has no leading zeros just as well,
// and May is a whole name, so that layout is taken if any other date needs it.
func unpadded(spellings map[string]int) string {
	best := commonest(spellings)
	for _, looser := range []string{strings.NewReplacer("2006", "2006", "01", "1", "02", "2").Replace(best), strings.Replace(best, "Jan ", "January ", 1)} {
		if looser != best && spellings[looser] > 0 {
			return looser
		}
	}
	return best
}
