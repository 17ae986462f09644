package expr

import "slices"

// Loop describes a loop. All lanes make the same iterations, and a lane that should stop early skips
// them with a branch in the body.
type Loop struct {
	// Count bounds the iterations. It is an Int that is the same in every lane.
	Count *Node
	// While, if not nil, is a Bool cell. The loop ends before an iteration when the cell is false in
	// every lane that reached the loop and has not failed.
	While *Buffer
	// Writes reports whether the body may write a buffer. If it is nil, the body may write any.
	Writes func(*Buffer) bool
}

func (l *Loop) mayWrite(buffer *Buffer) bool { return l.Writes == nil || l.Writes(buffer) }

// Repeat runs body count times, with the iteration counted from 0.
func (b *Builder) Repeat(count *Node, body func(index *Node)) { b.Loop(Loop{Count: count}, body) }

// Loop writes a loop.
func (b *Builder) Loop(loop Loop, body func(index *Node)) {
	if loop.Count = b.Sharpen(loop.Count); loop.Count.Range.Hi < 1 {
		return
	}
	if loop.Count.Is(1) && loop.While == nil {
		body(b.Int(0))
		return
	}
	n := b.newNode(OpLoop, Bool, loop.Count)
	n.Buffer = loop.While
	n.Index = b.newNode(OpIndex, Int)
	n.Index.Fixed, n.Index.Range = true, Between(0, loop.Count.Range.Hi-1)
	n.Body = b.nest(n, &loop, func() {
		n.Index.Block = b.Block()
		body(n.Index)
	})
	if len(n.Body.Nodes) > 0 {
		place(n, b.Block())
	}
}

// If runs then in the lanes where the condition holds, and otherwise (which may be nil) in the rest.
func (b *Builder) If(condition *Node, then, otherwise func()) {
	if otherwise == nil {
		otherwise = func() {}
	}
	condition = b.settle(b.Convert(condition, Bool))
	switch {
	case condition.Is(1):
		then()
		return
	case condition.Is(0):
		otherwise()
		return
	}
	n := b.newNode(OpIf, Bool, condition)
	n.Body, n.Else = b.nest(n, nil, then), b.nest(n, nil, otherwise)
	// An arm that only fails is a check, which needs no branch.
	if site := onlyFails(n.Body); site != 0 {
		b.Check(condition.Not(), site)
		n.Body.Nodes = nil
	}
	if site := onlyFails(n.Else); site != 0 {
		b.Check(condition, site)
		n.Else.Nodes = nil
	}
	if len(n.Body.Nodes)+len(n.Else.Nodes) > 0 {
		place(n, b.Block())
	}
}

func onlyFails(block *Block) (site int) {
	if len(block.Nodes) == 1 && block.Nodes[0].Op == OpCheck && block.Nodes[0].Args[0].Is(0) {
		return block.Nodes[0].Site
	}
	return 0
}

// nest builds a block inside the current one.
func (b *Builder) nest(owner *Node, loop *Loop, fill func()) *Block {
	outer := b.Block()
	b.clock++
	s := &scope{block: &Block{Parent: outer, Owner: owner, Depth: outer.Depth + 1}, opened: b.clock, loop: loop}
	b.scopes = append(b.scopes, s)
	fill()
	b.scopes = slices.Delete(b.scopes, len(b.scopes)-1, len(b.scopes)) // nodes outlive what a loop's Writes refers to
	end := b.clock
	for _, buffer := range s.written {
		if b.memories[buffer].changed <= end {
			b.touch(buffer)
		}
	}
	return s.block
}

// Check fails the lanes where the condition is false. The first failure of a lane is the one it keeps.
func (b *Builder) Check(condition *Node, site int) {
	condition = b.Decide(b.Convert(condition, Bool))
	if b.guard != nil {
		condition = b.guard.Not().Or(condition)
	}
	b.check(condition, site)
}

func (b *Builder) check(condition *Node, site int) {
	if condition = b.Decide(condition); condition.Is(1) {
		return
	}
	if condition.Op == OpAnd {
		b.check(condition.Args[0], site)
		b.check(condition.Args[1], site)
		return
	}
	k := key{op: OpCheck, args: [3]int32{int32(condition.ID)}}
	if n := b.shared[k]; n != nil && b.Visible(n) {
		return
	}
	// A check leaves only those loops that are sure to reach it.
	depth := len(b.scopes) - 1
	for ; depth > condition.Depth(); depth-- {
		if loop := b.scopes[depth].loop; loop == nil || loop.While != nil || loop.Count.Range.Lo < 1 {
			break
		}
	}
	n := place(b.newNode(OpCheck, Bool, condition), b.scopes[depth].block)
	n.Site = site
	b.shared[k] = n
}

// Guarded is If with no branch, for code that has only values, stores, additions and checks. All lanes
// compute the values, and the rest take effect by selection.
func (b *Builder) Guarded(condition *Node, write func()) {
	b.guard = condition
	write()
	b.guard = nil
}

// IsGuarded reports whether Guarded is running.
func (b *Builder) IsGuarded() bool { return b.guard != nil }

// Within runs write as if it came just before the branch or loop now open inside an outer block.
// What it writes must not change memory that the inner blocks have used.
func (b *Builder) Within(block *Block, write func()) {
	open := b.scopes
	b.scopes = open[: block.Depth+1 : block.Depth+1]
	write()
	b.scopes = open
}
