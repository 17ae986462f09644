package script

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/data"
)

const (
	// OtherValues stands, in a likelihood, for all the values that it does not list.
	OtherValues = "*"
	// UnweighedValue is the format of the error for a variable and a value that its likelihood leaves out.
	UnweighedValue = "the likelihood of %s has no weight for %s; give one, or one for all other values, as in *:1"
	// NotString is that for a variable of Booleans or numbers, and a Go string.
	NotString = "%s is never a string, but is given %q; give a Boolean, a number or a Literal"
)

// weigh adds the evidence about a variable, or a part of one. It is about the last value. If that is also the
// first, the evidence goes where it is declared, where a draw can be observed and a run can fail early.
func (r *Reading) weigh(s *Scopes, name string, known []string) {
	whole, path := splitPath(name, known)
	b := s.Use(whole)
	if holders := r.declarations[name]; len(holders) == 1 && !b.assigned && len(b.lets) == 1 {
		holders[0].Body[0] = r.weighed(At(holders[0].At), name, holders[0].Body[0])
		return
	}
	var at At
	if len(b.lets) > 0 {
		at = At(b.lets[0].At)
	}
	var value core.Expr = &core.Use{Var: b.Var}
	part := r.Seek(name, "")
	for i, key := range path {
		value = at.seeing(core.Spine, part.step(key, i == len(path)-1), value)
	}
	s.Emit(r.weighed(at, name, value))
}

func (r *Reading) weighed(at At, name string, value core.Expr) core.Expr {
	if given, observed := r.Evidence[name]; observed {
		drawn := value
		value = at.Once(r.literal(at, given), func(v Atom) core.Expr { return at.Observed(drawn, v) })
	}
	weights := r.Likelihoods[name]
	if weights == nil {
		return value
	}
	return at.Once(value, func(v Atom) core.Expr {
		factor := func(text string) core.Expr {
			logWeight := func(core.Machine, core.Args) core.Value { return core.Real(math.Log(weights[text])) }
			return &core.Factor{At: core.At(at), Value: at.Host("", logWeight)}
		}
		chain := at.Fail(fmt.Sprintf(UnweighedValue, name, "one of its values"))
		_, hasOthers := weights[OtherValues]
		if hasOthers {
			chain = factor(OtherValues)
		}
		for _, text := range slices.Sorted(maps.Keys(weights)) {
			if text == OtherValues {
				continue
			}
			arm := factor(text)
			if hasOthers { // which would take the place of a misspelt value
				arm = &core.Block{Body: []core.Expr{at.Host("", r.Seek(name, text).meet), arm}}
			}
			chain = at.If(at.seeing(core.Compared, Equal, v(), r.literal(at, &Given{Text: text})), arm, chain)
		}
		return &core.Block{Body: []core.Expr{chain, v()}}
	})
}

// literal gives a value as it is when the program runs.
func (r *Reading) literal(at At, given *Given) core.Expr {
	var text string
	var parsed data.Tree = text
	return at.Host("", func(m core.Machine, _ core.Args) core.Value {
		var v core.Value
		switch {
		case given.ofFlip:
			v = core.Bool(given.Text == "true" || given.Text == "1")
		case given.Go != nil:
			v = FromTree(m, data.Snapshot(given.Go))
		default:
			if text != given.Text {
				text, parsed = given.Text, parseOrText(given.Text)
			}
			v = FromTree(m, parsed)
		}
		if r.adapt != nil {
			v = r.adapt(m, core.Args{v})
		}
		return v
	})
}

func parseOrText(text string) data.Tree {
	if tree, err := data.ParseTree(text); err == nil {
		return tree
	}
	return text
}

// splitPath takes xs[0].left apart into xs, and 0 and left, unless it is the name of a variable.
func splitPath(name string, known []string) (whole string, path []string) {
	start := strings.IndexAny(name, ".[")
	if start <= 0 || slices.Contains(known, name) {
		return name, nil
	}
	return name[:start], strings.FieldsFunc(name[start:], func(r rune) bool { return r == '.' || r == '[' || r == ']' })
}
