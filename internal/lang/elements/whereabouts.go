package elements

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hunch/hunch/internal/lang/native"
	"github.com/hunch/hunch/internal/source"
)

// whereabouts tell an element from the others that its line made.
type whereabouts struct {
	name      string
	row, rows int   // of a Go loop
	indexes   []int // in collections, from the outermost
}

// errorAt returns an error that begins with the whereabouts, and then any cause.
func (w whereabouts) errorAt(places *native.Places, site native.Site, message string, cause error) *source.Error {
	var parts []string
	if w.name != "" {
		parts = append(parts, fmt.Sprintf("element %q", w.name))
	}
	if w.rows > 1 {
		parts = append(parts, fmt.Sprintf("row %d (of 0 to %d)", w.row, w.rows-1))
	}
	for _, i := range w.indexes {
		parts = append(parts, fmt.Sprint("index ", i))
	}
	if cause != nil {
		message = cause.Error() + ": " + message
	}
	if parts != nil {
		message = strings.Join(parts, ", ") + ": " + message
	}
	err := places.Errorf(site, "%s", message)
	err.Cause = cause
	return err
}

// rowAmong counts the nodes that one call in the code made, in the order of the evidence, and finds one of them. A node
// with no site is counted by that of its evidence.
func rowAmong(evidence []Evidence, wanted []*Node, n *Node, observedAt native.Site) (row, rows int) {
	var roots []*Node
	for _, e := range evidence {
		if n.Site() != 0 || e.Site == observedAt {
			roots = append(roots, e.about())
		}
	}
	if n.Site() != 0 {
		roots = slices.DeleteFunc(Reachable(append(roots, wanted...), false, nil), func(other *Node) bool {
			return other.Site() != n.Site() || other.Operation != n.Operation
		})
	}
	if row = slices.Index(roots, n); row < 0 {
		return 0, 0
	}
	return row, len(roots)
}
