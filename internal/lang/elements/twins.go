package elements

import (
	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/lang/native"
)

// twins compares the results of two calls of one function. The nodes that both hold were there before, or are kept
// somewhere, and each call has made the others.
type twins struct {
	twin   map[*Node]*Node // of each node that the first call made
	made   []*Node         // those nodes, in the order in which they are met
	shared []*Node         // the others that they refer to
}

func newTwins() *twins { return &twins{} }

// match reports whether two graphs are alike.
func (t *twins) match(a, b *Node) bool {
	switch {
	case a == b:
		t.shared = append(t.shared, a)
		return true
	case a.Operation != b.Operation || a.Op != b.Op || a.Form != b.Form || len(a.Args()) != len(b.Args()):
		return false
	case a.Operation == Constant && a.Value().Scalar:
		return new(a.Value()).Identical(b.Value())
	case t.twin[a] != nil:
		return t.twin[a] == b
	case t.twin == nil:
		t.twin = map[*Node]*Node{}
	}
	t.twin[a], t.made = b, append(t.made, a)
	for i := range a.Args() {
		if !t.match(a.Args()[i], b.Args()[i]) {
			return false
		}
	}
	return a.Operation != Constant || t.matchValues(a.Value(), b.Value())
}

func (t *twins) matchValues(a, b core.Value) bool {
	first, _ := a.Object.(*Node)
	second, _ := b.Object.(*Node)
	if first != nil || second != nil {
		return first != nil && second != nil && t.match(first, second)
	}
	as, bs := native.Parts(a), native.Parts(b)
	if as == nil && bs == nil {
		return native.Shape(a) == native.Shape(b)
	}
	for i := range as {
		if len(as) != len(bs) || !t.matchValues(as[i], bs[i]) {
			return false
		}
	}
	return len(as) == len(bs)
}
