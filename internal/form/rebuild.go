package form

// With returns a term like another, but with other Args.
func (b *Builder) With(t Term, args ...Term) Term {
	switch n := b.nodes[t]; n.kind {
	case Operation:
		return b.Apply(b.Op(t), args...)
	case Pick:
		return b.Pick(args[0], args[1])
	default:
		return b.intern(n.kind, n.code, 0, args...)
	}
}
