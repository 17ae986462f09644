package page

import (
	"maps"
	"slices"

	"github.com/hunch/hunch/monitor"
)

const (
	mostNotices = 50 // of each sort
	noticeBytes = 1000
)

// notices are the latest warnings and lines that were set aside, oldest first.
type notices struct {
	Warnings []warning      `json:"warnings"`
	Aside    []aside        `json:"aside"`
	Counts   map[string]int `json:"aside_counts"` // of all lines, by cause
}

type warning struct {
	Text  string `json:"text"`
	Count int    `json:"count"`
}

type aside struct {
	Cause  string `json:"cause"`
	Reason string `json:"reason"`
	Line   string `json:"line"`
}

func (n *notices) add(r *monitor.Report) {
	for _, text := range r.Warnings {
		text = beginning(text, noticeBytes)
		if i := slices.IndexFunc(n.Warnings, func(w warning) bool { return w.Text == text }); i >= 0 {
			n.Warnings[i].Count++
		} else {
			n.Warnings = appendNotice(n.Warnings, warning{text, 1})
		}
	}
	if r.SetAside == "" {
		return
	} else if n.Counts == nil {
		n.Counts = map[string]int{}
	}
	n.Counts[r.SetAside]++
	n.Aside = appendNotice(n.Aside, aside{r.SetAside, beginning(r.Reason, noticeBytes), beginning(r.Line, noticeBytes)})
}

func appendNotice[T warning | aside](list []T, notice T) []T {
	return append(list[max(len(list)+1-mostNotices, 0):], notice)
}

func (n *notices) clone() notices {
	return notices{slices.Clone(n.Warnings), slices.Clone(n.Aside), maps.Clone(n.Counts)}
}
