package elements

import (
	"fmt"
	"math"
	"strings"

	"github.com/hunch/hunch/internal/core"
	"github.com/hunch/hunch/internal/families/builtin"
	"github.com/hunch/hunch/internal/lang/native"
	"github.com/hunch/hunch/internal/view"
)

// auditedLaw is the distribution of a draw in one run.
type auditedLaw struct {
	builtin.Member
	footing footing
	known   builtin.Member // in which the parameters that the data do not fix are NaN
}

// law notes an invalid parameter. The draw must have a Form.
func (a *audit) law(s scope, n *Node) auditedLaw {
	s.user = n
	args, on := a.all(s, n.Args())
	var p, known [3]float64
	for i, arg := range args {
		if p[i], known[i] = arg.Number, arg.Number; arg.footing != onData {
			known[i] = math.NaN()
		}
	}
	l := auditedLaw{n.Form.With(p[0], p[1], p[2]), on, n.Form.With(known[0], known[1], known[2])}
	if l.Valid() {
		return l
	}
	if bad := args[n.Form.Family.Unmet(p[:len(args)]).Param]; bad.footing != onGuess {
		certain := on == onData || bad.footing == onData && math.IsNaN(bad.Number)
		a.note(flaw{scope: s, node: n, message: l.Err().Error(), origin: bad.origin, certain: certain})
	}
	l.footing = onGuess
	return l
}

func (a *audit) draw(s scope, n *Node) audited {
	if n.Form == nil {
		a.all(s, n.Args())
		return guess()
	}
	l := a.law(s, n)
	if l.footing == onGuess {
		return guess()
	} else if n.Form.Spelling.Boolean {
		return datum(core.Bool(l.Draw(a.random) != 0), onDraws)
	}
	return datum(core.Real(l.Draw(a.random)), onDraws)
}

// observe passes an observed value on to the draws that must give it.
func (a *audit) observe(s scope, n *Node, v core.Value) {
	items := native.Parts(v)
	switch {
	case n == nil || a.spent() != nil:
	case math.IsNaN(v.Number):
		a.note(flaw{scope: s, node: n, message: observedNaN, certain: true})
	case n.Form != nil:
		a.score(s, n, v)
	case n.Operation == If || n.Operation == Chain:
		inner, taken, _ := a.branch(s, n)
		a.observe(inner, taken, v)
	case n.Operation == List && len(items) == len(n.Args()):
		for i, item := range items {
			a.observe(s, n.Args()[i], item)
		}
	case n.Operation == Repeat:
		if count := a.value(s, n.Args()[0]); count.footing == onData && int(count.Number) != len(items) {
			return
		}
		for i, item := range items {
			inner, row := a.row(s, n, i)
			a.observe(inner, row, item)
		}
	case n.Operation == Arith && !finite(v.Number) && n.continuous():
		a.note(flaw{scope: s, node: n, message: "the observed value " + core.Describe(v) + " is not finite", cause: view.ErrImpossible, certain: true})
	case n.Operation != Constant:
		a.compute(s, n)
	}
}

func (a *audit) score(s scope, n *Node, v core.Value) {
	l, x := a.law(s, n), v.Number
	f, name := flaw{scope: s, node: n, cause: view.ErrImpossible, certain: true}, n.Form.Spelling.Name
	switch lo, hi := l.known.Ends(); {
	case !finite(x):
		f.message = "is not finite"
	case x < lo:
		f.message = fmt.Sprintf("is below %v, the least that this %s can give", lo, name)
	case x > hi:
		f.message = fmt.Sprintf("is above %v, the most that this %s can give", hi, name)
	case l.footing == onGuess || finite(l.Score(x)):
		return
	default:
		params := make([]string, len(n.Args()))
		for i := range params {
			params[i] = fmt.Sprintf("%.6g", l.Params()[i])
		}
		f.message = fmt.Sprintf("has the log density %v under %s(%s)", l.Score(x), name, strings.Join(params, ", "))
		if f.certain = l.footing == onData && l.Score(x) < 0; !f.certain {
			f.cause = nil
		}
	}
	if s.optional { // another case may give it
		f.cause = nil
	}
	f.message = "the observed value " + core.Describe(v) + " " + f.message
	a.note(f)
}
