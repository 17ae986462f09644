package elements

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/script"
)

// Traces speak of choices by name. A name passes from a node to the cases and the items that only it uses.

// checkNames refuses a name that two nodes have.
func (g *Graph) checkNames() error {
	taken := map[string]bool{}
	for _, n := range Reachable(g.Roots(), false, nil) {
		if taken[n.Name()] {
			return g.places.Errorf(n.Site(), "two elements have the name %q", n.Name())
		}
		taken[n.Name()] = n.Name() != ""
	}
	return nil
}

// suffix returns what a node adds to its name for one of its arguments, and whether that one gets a name from it.
func (n *Node) suffix(arg int) (string, bool) {
	if n.Operation == List {
		return "[" + strconv.Itoa(arg) + "]", true
	}
	return "", n.Operation == alias || n.Operation == If && arg > 0
}

// spread names some nodes, each of which comes before its arguments.
func spread(nodes []*Node, names map[*Node]string) {
	uses := make(map[*Node]int, len(nodes))
	for _, n := range nodes {
		for _, arg := range n.Args() {
			uses[arg]++
		}
	}
	for _, n := range nodes {
		for i, arg := range n.Args() {
			if suffix, passes := n.suffix(i); passes && names[n] != "" && names[arg] == "" && uses[arg] == 1 {
				names[arg] = names[n] + suffix
			}
		}
	}
}

// nameRoots names the nodes of an open graph that are known beforehand.
func nameRoots(roots []*Node) map[*Node]string {
	nodes, names := Reachable(roots, false, nil), map[*Node]string{}
	for _, n := range nodes {
		names[n] = n.Name()
	}
	slices.Reverse(nodes)
	spread(nodes, names)
	return names
}

// nameMade names the nodes that a function has just made, the first of which is its result.
func nameMade(made []*Node, name string) {
	names := map[*Node]string{made[0]: name}
	spread(made, names)
	for _, n := range made {
		if names[n] != "" {
			n.detailed().label = names[n]
		}
	}
}

// label is a name in straight code: a format, and the counters of the rows that it is in.
type label struct {
	format   string
	counters []*term
}

func (l label) inRowOf(repeat *term) label {
	return label{l.format + "[%v]", append(slices.Clip(l.counters), repeat.index)}
}

func labelIn(r *region, name string) label {
	if r.loop == nil {
		return label{format: strings.ReplaceAll(name, "%", "%%")}
	}
	return labelIn(r.loop.outer, name).inRowOf(r.loop.owner)
}

func labelTerms(order []*term) map[*term]label {
	labels, taken := map[*term]label{}, map[string]int{}
	for _, t := range slices.Backward(order) {
		if t.Name() != "" {
			own := labelIn(t.home, t.Name())
			if taken[own.format]++; taken[own.format] > 1 { // a function may have made it again
				own.format += "#" + strconv.Itoa(taken[own.format])
			}
			labels[t] = own
		}
		own, named := labels[t]
		for i, arg := range t.args {
			switch suffix, passes := t.suffix(i); {
			case !named || arg.uses != 1 || arg.home != t.regionOf(i):
			case passes:
				labels[arg] = label{own.format + suffix, own.counters}
			case t.Operation == Repeat && i > 0:
				labels[arg] = own.inRowOf(t)
			}
		}
	}
	return labels
}

func (s *straight) nameOf(l label) core.Expr {
	if l.counters == nil {
		return script.Text(strings.ReplaceAll(l.format, "%%", "%"))
	}
	return script.At(0).Host("", func(_ core.Machine, args core.Args) core.Value {
		indexes := make([]any, len(args))
		for i := range args {
			indexes[i] = int(args[i].Number)
		}
		return core.Text(fmt.Sprintf(l.format, indexes...))
	}, s.values(l.counters)...)
}
