package vm

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hunch/hunch/internal/core"
)

const (
	// maxNameParts is the number of parts past which calls add no more to a name, so that a recursion's names stay short.
	maxNameParts = 12
	// maxArgumentsText is the length past which a name leaves out the rest of a memoised call's arguments.
	maxArgumentsText = 80
	// maxLabels is how many a namer keeps from one run to the next, unless one run needs more.
	maxLabels = 1 << 18
)

// label is the name of a value, or the beginning of the names of what that is made from.
type label struct {
	text    string
	kept    bool   // the value is that of the name, and is not just used for it
	indexes string // of the loops since the text; they follow its next part
	parts   int
	use     *nameUse // once it has named a choice
}

// nameUse counts the choices of a run that would have one name.
type nameUse struct {
	name       string
	run, count int
	repeats    []*nameUse // that the second and later ones take
}

// namer names the choices of one execution. Each label is made once, when a run first comes to it.
type namer struct {
	run      int
	root     label
	next     map[transition]*label
	recalled map[uint64]recollection // by the address of the frame that keeps the result
	uses     map[string]*nameUse
	entered  map[uint64]*label // by the address of a frame of this run
	longest  int               // the most choices and frames in any run

	made  int
	calls []activation
	keys  []core.Value
}

type transition struct {
	from  *label
	route *route
	keys  uint64 // a hash
}

type recollection struct{ function, call *label }

// begin readies the namer for a run, and reports whether it has forgotten the earlier ones.
func (n *namer) begin() (forgot bool) {
	n.longest = max(n.longest, n.made+len(n.entered))
	if forgot = n.run == 0 || len(n.next)+len(n.recalled) > maxLabels+4*n.longest; forgot {
		n.root, n.entered = label{kept: true}, map[uint64]*label{}
		n.next, n.recalled, n.uses = map[transition]*label{}, map[uint64]recollection{}, map[string]*nameUse{}
	}
	clear(n.entered)
	n.run, n.made = n.run+1, 0
	return forgot
}

// name names the choice at which x stands. One whose value is not kept is called by a noun.
func (n *namer) name(x *execution, byPosition bool) string {
	var use *nameUse
	if name := x.Name(); name != "" && !byPosition {
		use = n.use(name)
	} else if l := n.here(x); byPosition {
		use = n.use(l.field("index").text)
	} else {
		if l.use == nil && l.kept && l.text != "" {
			l.use = n.use(l.text)
		} else if l.use == nil {
			l.use = n.use(l.field(noun(x.current())).text)
		}
		use = l.use
	}
	n.made++
	return n.take(use)
}

// take returns a name that no choice of this run has yet.
func (n *namer) take(use *nameUse) string {
	if use.run != n.run {
		use.run, use.count = n.run, 1
		return use.name
	}
	if use.count++; use.count-1 > len(use.repeats) {
		use.repeats = append(use.repeats, n.use(use.name+"#"+strconv.Itoa(use.count)))
	}
	return n.take(use.repeats[use.count-2])
}

func (n *namer) use(name string) *nameUse {
	if n.uses[name] == nil {
		n.uses[name] = &nameUse{name: name}
	}
	return n.uses[name]
}

// noun is the name of the function that a draw was written with, as near as can be told.
func noun(in *instruction) string {
	name := "sample"
	switch {
	case in.op == opNoise:
		name = "seed"
	case in.law != nil && in.law.boolean:
		name = "flip"
	case in.law != nil && in.law.spelling != nil:
		name = in.law.spelling.Name
	default:
		if call, ok := in.node.(*core.Sample).Dist.(*core.Call); ok && constantHost(call.Func) != nil {
			name = cmp.Or(strings.TrimPrefix(constantHost(call.Func).Name, "$"), name)
		}
	}
	return strings.ToLower(name[:1]) + name[1:]
}

// here returns the label of the instruction at which x stands.
func (n *namer) here(x *execution) *label {
	a, caller, frozen := activation{x.frame, x.window}, len(x.callers), x.frozen
	var l *label
	for n.calls = n.calls[:0]; l == nil; {
		n.calls = append(n.calls, a)
		if l = n.entered[a.address]; l == nil && a.closure == nil {
			l = n.recalled[a.address].call
		}
		switch caller--; {
		case l != nil:
		case caller >= 0:
			a = activation{x.callers[caller], x.registers[x.callers[caller].base:]}
		case frozen != nil:
			a = activation{frozen.frame, make([]core.Value, frozen.code.registers)}
			frozen.fill(a.window)
			frozen = frozen.under
		default:
			l = &n.root
			n.entered[a.address] = l
		}
	}
	for i := len(n.calls) - 1; i > 0; i-- {
		if next := n.follow(x, l, n.calls[i]); l.parts < maxNameParts || next.parts < l.parts {
			l = next
		}
		n.entered[n.calls[i-1].address] = l
	}
	return n.follow(x, l, n.calls[0])
}

// follow returns the label of the instruction at which a frame stands, given that of its result.
func (n *namer) follow(x *execution, from *label, a activation) *label {
	in := a.current()
	if in.named { // its distribution is a program
		name := keyText(*a.code.at(a.window, in.nameOperand()))
		t := transition{keys: core.TextDigest(name).A}
		if n.next[t] == nil {
			n.next[t] = &label{text: name, kept: true, parts: 1}
		}
		return n.next[t]
	} else if in.route == nil {
		return from
	}
	t := transition{from: from, route: in.route}
	n.keys = n.keys[:0]
	for _, read := range in.route.readers {
		key := read(x, a)
		word := math.Float64bits(key.Number)
		if !key.Scalar {
			word = core.TextDigest(keyText(key)).A
		}
		n.keys, t.keys = append(n.keys, key), core.Mix(t.keys, word)
	}
	next := n.next[t]
	if next == nil {
		l := *from
		for _, way := range in.route.ways {
			l = n.along(l, way, in.route)
		}
		next, l.use = &l, nil
		n.next[t] = next
	}
	return next
}

func (n *namer) along(start label, s *step, r *route) label {
	if s == nil {
		return start
	}
	if s.kind == either {
		if l := n.along(start, s.instead, r); l.kept {
			return l
		}
	}
	l, key := n.along(start, s.from, r), core.Value{}
	if constant, ok := s.key.(*core.Const); ok {
		key = constant.Value
	} else if i := slices.Index(r.keyed, s); i >= 0 {
		key = n.keys[i]
	}
	_, isText := key.Object.(core.String)
	switch {
	case s.kind == given && isText:
		return label{}.field(keyText(key))
	case s.kind == outside:
		return label{}.field(s.text)
	case s.kind == holder:
		l.indexes = ""
		return l.field(s.text)
	case s.kind == callee && !l.kept && l.indexes == "" && strings.HasSuffix("."+l.text, "."+s.text): // it calls itself
		l.kept = true
	case s.kind == variable, s.kind == callee && !l.kept:
		return l.field(s.text)
	case s.kind == part && l.kept && isText:
		return l.field(keyText(key))
	case s.kind == part && l.kept && key.Scalar:
		l.text, l.parts = l.text+"["+keyText(key)+"]", l.parts+1
	case s.kind == turn && !key.IsNil():
		l.kept, l.indexes, l.parts = false, l.indexes+"["+keyText(key)+"]", l.parts+1
	case s.kind == aside || s.kind == part || s.kind == turn:
		l.kept = false
	}
	return l
}

func (l label) field(name string) label {
	if l.text != "" {
		name = l.text + "." + name
	}
	return label{text: name + l.indexes, kept: true, parts: l.parts + 1}
}

// recall names the result of a memoised call after its function and its arguments.
func (n *namer) recall(x *execution, m *memo, args []core.Value, address uint64) {
	if known := n.recalled[address]; known.call != nil && known.function == m.label {
		return
	}
	function := label{text: "mem"}
	if m.label != nil {
		if function = *m.label; !function.kept {
			function = function.field("mem")
		}
	}
	text := x.appendArguments(nil, args)
	if len(text) > maxArgumentsText {
		text = append(text[:maxArgumentsText], "..."...)
	}
	n.recalled[address] = recollection{m.label, &label{text: function.text + "(" + strings.ToValidUTF8(string(text), "") + ")", kept: true, parts: function.parts}}
}

func (x *execution) appendArguments(text []byte, args []core.Value) []byte {
	for i := 0; i < len(args) && len(text) <= maxArgumentsText; i++ {
		if i > 0 {
			text = append(text, ',')
		}
		switch object := args[i].Object.(type) {
		case *core.List, *core.Pair, *core.Tensor, core.Empty:
			text = append(x.appendArguments(append(text, '['), core.Elements(x, args[i])), ']')
		case *core.Record:
			text = append(x.appendArguments(append(text, '{'), x.Fields(object).Items), '}')
		default:
			text = append(text, keyText(args[i])...)
		}
	}
	return text
}
